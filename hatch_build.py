"""Puts the tracker's networks, which are not in git, into every build."""

import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NetworksHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        download = runpy.run_path(str(Path(self.root, "slr/tracking/download.py")))  # importing slr needs NumPy
        folder = download["FOLDER"]  # in the checkout, for an editable install and for the next build
        place = folder.relative_to(self.root).as_posix()
        if not download["is_complete"](folder) and not os.access(folder.parent, os.W_OK):
            self._spare = tempfile.TemporaryDirectory()
            folder = Path(self._spare.name)
        download["download_networks"](folder)
        if version != "editable":
            build_data["force_include"][str(folder)] = place
