"""Where the files of MediaPipe's networks are."""

import shutil
from pathlib import Path

from slr.errors import CheckpointError
from slr.tracking.download import FOLDER, NETWORKS, TERMS


def network_names(faces: bool) -> list[str]:
    return [name for name in NETWORKS if faces or name != "face"]


def network_file(name: str, folder: Path | None = None) -> Path:
    """In a bundle's folder, or else as installed."""
    path = (folder or FOLDER) / NETWORKS[name][0].name
    if not folder and not path.is_file():
        raise CheckpointError(f"{path}: missing. Installing fetches it; in the project's folder: pip install -e .")
    return path


def installed_files(*, faces: bool = True) -> list[Path]:
    """The networks, and the terms that must travel with them."""
    return [*map(network_file, network_names(faces)), *(FOLDER / name for name in TERMS)]


def copy_networks(folder: Path, *, faces: bool) -> None:
    folder.mkdir()
    for path in installed_files(faces=faces):
        shutil.copyfile(path, folder / path.name)
