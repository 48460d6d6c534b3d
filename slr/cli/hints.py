"""Parts of the commands that slr suggests."""

import shlex
from pathlib import Path


def model_argument(folder: Path) -> str:
    """Bare, the name of a shipped model would mean that model, and not the folder."""
    from slr.checkpoints import AUTO, shipped_names

    return f"./{folder}" if str(folder) in (*shipped_names(), AUTO) else shlex.quote(str(folder))
