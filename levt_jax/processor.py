"""What this machine's processor can do."""

import functools
import re
from pathlib import Path


@functools.cache
def instruction_sets() -> frozenset[str]:
    """Their names in Linux, such as `avx512_vnni`. On other systems none is known."""
    info = Path("/proc/cpuinfo")
    found = re.search(r"^(?:flags|Features)\s*:(.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    return frozenset(found[1].split() if found else ())
