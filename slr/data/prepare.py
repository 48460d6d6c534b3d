"""Rebuilds the data sets behind the project's results from their public sources, with git.

A manifest lists each sample with its origin, OWNER/REPOSITORY/COMMIT/PATH on GitHub. A path with * is a clip's frames.
"""

import csv
import json
import lzma
import os
import re
import shutil
import subprocess
from pathlib import Path, PurePosixPath

import numpy as np
from tqdm import tqdm

from slr.data.published import frames_to_clip
from slr.data.wlasl2000 import COORDINATES, HANDS_FILE
from slr.errors import DataError
from slr.outputs import building

MANIFESTS = Path(__file__).parent / "manifests"
_FRAMES_RATE = 5  # isl-emergency keeps every sixth frame of 30 a second

ManifestRow = dict[str, str]


def names() -> list[str]:
    return sorted(path.name.removesuffix(".csv.xz") for path in MANIFESTS.glob("*.csv.xz"))


def read_manifest(name: str) -> list[ManifestRow]:
    if name not in names():
        raise DataError(f"{name}: no such data set. Choose from: {', '.join(names())}")
    with lzma.open(MANIFESTS / f"{name}.csv.xz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def prepare(name: str, root: Path, host: str = "https://github.com") -> Path:
    """Returns the new folder or file in `root`. Running it again resumes an interrupted download."""
    rows = read_manifest(name)
    write = _write_folder if "file_name" in rows[0] else _write_hands if "hands_id" in rows[0] else _write_landmarks
    out = root / (f"{name}.parquet" if write is _write_landmarks else name)
    wanted: dict[tuple[str, ...], set[str]] = {}
    for row in rows:
        *commit, path = row["origin"].split("/", 3)
        wanted.setdefault(tuple(commit), set()).add(str(PurePosixPath(path).parent))
    if out.exists():
        raise DataError(f"{out}: already exists")
    with building(out, resumable=True) as work:
        sources = work.resolve() / "sources"
        for (owner, repository, commit_id), folders in tqdm(wanted.items(), "Downloading", unit="source", disable=None):
            _check_out(
                f"{host}/{owner}/{repository}", commit_id, sorted(folders), sources / owner / repository / commit_id
            )
        write(rows, sources, work / "result")
    return out


def _check_out(address: str, commit: str, folders: list[str], target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    commands = (
        ["init", "--quiet"],
        ["config", "remote.origin.url", address],
        ["sparse-checkout", "set", "--cone", "--", *folders],
        ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "--force", commit],
    )
    for command in commands:
        try:
            done = subprocess.run(
                ["git", *command],
                cwd=target,
                capture_output=True,
                text=True,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            )
        except FileNotFoundError as error:
            raise DataError("preparing a data set needs git; install it") from error
        if done.returncode:
            raise DataError(f"{address}: git could not fetch commit {commit[:8]} ({done.stderr.strip()})")


def _sources(row: ManifestRow, work: Path) -> list[Path]:
    origin = work / row["origin"]
    files = list(origin.parent.glob(origin.name)) if "*" in origin.name else [origin] * origin.is_file()
    if not files:
        raise DataError(f"{row['origin']}: its source does not hold this file")
    return files


def _write_folder(rows: list[ManifestRow], work: Path, folder: Path) -> None:
    for row in tqdm(rows, "Copying", unit="file", disable=None):
        files, frames = _sources(row, work), "*" in row["origin"]
        row["file_name"] = re.sub(r"\.\w+$", ".mp4" if frames else files[0].suffix.lower(), row["file_name"])
        (target := folder / row["file_name"]).parent.mkdir(parents=True, exist_ok=True)
        if frames:
            frames_to_clip(files, target, _FRAMES_RATE)
        else:
            shutil.copyfile(files[0], target)
    _write_metadata(rows, folder)


def _write_hands(rows: list[ManifestRow], work: Path, folder: Path) -> None:
    """From an array of (frames, 2, 21, 3) fractions for each recording, in which -1 is missing."""
    import pyarrow.parquet

    keys, points = [], []
    for recording, row in tqdm({int(row["hands_id"]): row for row in rows}.items(), "Copying", disable=None):
        hands = np.load(_sources(row, work)[0], allow_pickle=False)
        frames, slots = np.nonzero((hands != -1).any(axis=(2, 3)))
        keys.append(np.stack([np.full_like(frames, recording), slots, frames], 1))
        points.append(np.rint(hands[frames, slots].reshape(-1, len(COORDINATES)) * 1000).astype(np.int16))
    folder.mkdir(exist_ok=True)
    table = pyarrow.table(
        [*np.concatenate(keys).T, *np.concatenate(points).T], ["hands_id", "slot", "frame", *COORDINATES]
    )
    pyarrow.parquet.write_table(table, folder / HANDS_FILE)
    _write_metadata(rows, folder)


def _write_metadata(rows: list[ManifestRow], folder: Path) -> None:
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_landmarks(rows: list[ManifestRow], work: Path, path: Path) -> None:
    """From INCLUDE's key-point files, which hold a list of x and a list of y for each frame of each part."""
    import pyarrow.parquet

    def points(row: ManifestRow) -> np.ndarray:
        stored = json.loads(_sources(row, work)[0].read_bytes())
        parts = [np.stack([stored[f"{part}_x"], stored[f"{part}_y"]], -1) for part in ("pose", "hand1", "hand2")]
        return np.concatenate([parts[0][:, :25], *parts[1:]], 1).astype(np.float32).ravel()

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"points": points(row)} for row in rows]), path)
