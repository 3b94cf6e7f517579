"""The machine that this process runs on: its cores, their instructions, and its memory."""

import ctypes
import functools
import os
import platform
import re
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def reuse_freed_memory() -> None:
    """Makes glibc keep large blocks. It affects the whole process: call it before JAX starts.

    XLA allocates a step's scratch memory anew each time. By default glibc maps such a block fresh from the
    kernel, and the page faults take a third of a training step.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**31 - 1)):
            libc.mallopt(option, value)


def is_short_of_mappings() -> bool:
    """Whether the process has three quarters of the memory mappings that Linux allows it.

    A compiled program takes up to 4,000 of the usual 65,530, and XLA crashes when it is refused one.
    """
    limit = Path("/proc/sys/vm/max_map_count")
    if not limit.exists():
        return False
    return Path("/proc/self/maps").read_bytes().count(b"\n") > 0.75 * int(limit.read_text())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def instruction_sets() -> frozenset[str]:
    """Their names in Linux, such as `avx512_vnni`. On other systems none is known."""
    info = Path("/proc/cpuinfo")
    found = re.search(r"^(?:flags|Features)\s*:(.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    return frozenset(found[1].split() if found else ())
