"""Tuning the C allocator for XLA on a CPU. It affects the whole process, so only commands do it."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def reuse_freed_memory() -> None:
    """Makes glibc keep large blocks. Call it before JAX starts its threads.

    XLA allocates a step's scratch memory anew each time. By default glibc maps such a block fresh from the
    kernel, and the page faults take a third of a training step.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**31 - 1)):
            libc.mallopt(option, value)
