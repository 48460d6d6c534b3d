"""Where results that can be made again are kept."""

import os
from pathlib import Path


def cache_root() -> Path:
    return Path(os.environ.get("SLR_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "slr")
