"""How many cores this process may keep busy. A container sees all of its host's, whatever its quota."""

import math
import os

import loky


def _count() -> int:
    try:
        stated = math.ceil(float(os.environ["CPU_CORES"]))  # by a Space
    except KeyError, ValueError, OverflowError:
        stated = 0
    allowed: int = loky.cpu_count()  # honours affinity and cgroups
    return min(allowed, stated) if stated > 0 else allowed


CORES = _count()
