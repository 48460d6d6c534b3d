"""Landmarks as the common MediaPipe tutorials save them: a CSV row for each still, or NPY files in folders."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from slr.data.metadata import split_of
from slr.data.names import label_and_signer, split_named
from slr.data.samples import Sample, Stored
from slr.data.tables import read_cells
from slr.errors import DataError
from slr.landmarks import Landmarks
from slr.landmarks.mediapipe import face_from_pose, to_frames

_SIZE, _RATE = (640, 480), 30  # OpenCV's usual camera; no tutorial stores either
# By the numbers in a frame: how many a hand's point has, and a pose point. The pose comes first, the hands last.
_LAYOUTS = {42: (2, 0), 63: (3, 0), 84: (2, 0), 126: (3, 0), 225: (3, 3), 258: (3, 4), 1629: (3, 3), 1662: (3, 4)}
_COUNTS = f"{', '.join(map(str, _LAYOUTS))} numbers a frame"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
_LABEL_COLUMNS = ("label", "class", "target", "sign", "gesture", "letter", "class_name", "y")
_COORDINATE = re.compile(r"(?:^|[^a-z])([xyz])(?:[^a-z]|$)")


def _to_landmarks(rows: np.ndarray) -> Landmarks:
    """(frames, numbers). A missing part is zeros or NaN."""
    axes, pose_axes = _LAYOUTS[rows.shape[1]]
    hands = rows[:, -2 * 21 * axes :].reshape(len(rows), -1, 21, axes)
    hands = np.pad(hands, ((0, 0), (0, 0), (0, 0), (0, 3 - axes)))
    scale, known = np.array([*_SIZE, _SIZE[0]], np.float32), np.nan_to_num(hands)
    if np.abs(known).max() > 4:  # pixels
        scale[:] = 1
    elif not known[..., 0, :2].any():  # measured from the wrist, on one scale for both axes
        scale[:] = _SIZE[1] / 4
        hands = hands + np.array([2, 2, 0]) * known.any(axis=(2, 3), keepdims=True)
    poses = rows[:, : 33 * pose_axes].reshape(len(rows), 33, pose_axes)
    faces = (face_from_pose(pose[:, :3] * scale) if pose_axes else None for pose in poses)
    return Landmarks.of(to_frames(zip((hands * scale).astype(np.float32), faces, strict=True), _SIZE, _RATE))


def is_landmark_row(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= min(_LAYOUTS)


def read_landmark_table(table: Path) -> list[Sample]:
    rows = list(read_cells(table, is_landmark_row))
    if (first := next((at for at, (_, cells) in enumerate(rows) if is_landmark_row(cells)), None)) is None:
        raise DataError(f"{table}: it has no rows of landmarks")
    above = rows[first - 1][1] if first else []
    if not first and set(map(str, range(40))) <= set(rows[0][1]):  # pandas numbers the columns
        first, above = 1, rows[0][1]
    header = ["_".join(cell.lower().split()) for cell in above] if len(list(filter(None, above))) > 40 else []
    label, columns = _columns(table, header, [cells for _, cells in rows[first:]])
    listed = table.with_name(f"{table.stem}_classifier_label.csv")
    names = {str(at): cells[0] for at, (_, cells) in enumerate(read_cells(listed, any))} if listed.is_file() else {}
    samples = []
    for number, (where, cells) in enumerate(rows[first:], 1):
        if len(cells) <= max(label, *columns):
            raise DataError(f"{where}: expected a label and {len(columns)} numbers")
        if not (name := cells[label]):
            raise DataError(f"{where}: label is empty")
        if number == len(rows) - first and name.lower() in ("total", "sum"):  # a spreadsheet's last row
            break
        if bad := next((cells[at] for at in columns if cells[at] and not _NUMBER.fullmatch(cells[at])), None):
            raise DataError(f"{where}: {bad!r} is not a number")
        values = np.array([[cells[at].replace(",", ".") or "nan" for at in columns]], np.float32)
        if _NUMBER.fullmatch(name):  # NumPy saves 1 as 1.000e+00
            name = f"{float(name.replace(',', '.')):g}"
        own = dict(zip(header, cells, strict=False))
        split, stored = split_of(own.get("split", ""), where), Stored(values.copy, _to_landmarks)
        samples.append(Sample(table / str(number), names.get(name, name), own.get("signer", ""), "", split, stored))
    return samples


def _columns(table: Path, header: list[str], rows: list[list[str]]) -> tuple[int, list[int]]:
    """The label's, and the coordinates' in the order x, y, z of each point."""
    width = max(at + 1 for cells in rows for at, cell in enumerate(cells) if cell)
    label = next((header.index(name) for name in _LABEL_COLUMNS if name in header), None)
    if label is None:  # the first or the last column: one of words, or else of few values
        ends = {at: {"".join(cells[at : at + 1]) for cells in rows} for at in (0, width - 1)}
        label = min(
            ends, key=lambda at: (all(map(_NUMBER.fullmatch, ends[at] - {""})), len(ends[at] - {"0", "0.0"}) or 1e9)
        )
    axes = {
        axis: [at for at, name in enumerate(header) if (m := _COORDINATE.search(name)) and m[1] == axis and at != label]
        for axis in "xyz"
    }
    if len(axes["x"]) == len(axes["y"]) >= 21:
        columns = [at for point in zip(*filter(None, axes.values()), strict=False) for at in point]
    else:
        named = {at for at, name in enumerate(header) if name in ("", "signer", "split")}
        columns = [at for at in range(width) if at != label and at not in named]
    if len(columns) not in _LAYOUTS:
        raise DataError(f"{table}: it has {len(columns)} coordinates a row, and MediaPipe's hands come with {_COUNTS}")
    return label, columns


def read_arrays(root: Path) -> list[Sample]:
    """[SPLIT/]LABEL/TAKE/FRAME.npy, [SPLIT/]LABEL/TAKE.npy, or files named for their labels."""
    files = [file for file in sorted(root.rglob("[!.]*")) if file.suffix.lower() == ".npy"]
    while len(tops := {file.relative_to(root).parts[0] for file in files}) == 1 and (root / min(tops)).is_dir():
        root /= min(tops)  # a wrapper: a set has several labels
    by_split = all(split_named(top) and (root / top).is_dir() for top in tops)
    takes = defaultdict(list)
    for file in files:
        parts = file.relative_to(root).parts
        is_frame = len(parts) > 2 + by_split and file.stem.isdecimal()
        takes[file.parent if is_frame else file].append(file)
    samples = []
    for take, own in takes.items():
        split, *inner = ["train"] * (not by_split) + [*take.relative_to(root).parts]
        label, signer = (inner[0], "") if inner[1:] else label_and_signer(take)
        if not inner[1:] and label.lower() in ("", "x", "y", "labels"):
            raise DataError(f"{take}: its name gives no label; save each take on its own, as LABEL/TAKE.npy")
        samples.append(Sample(take, label, signer, "", split_named(split), Stored(partial(_load, own), _to_landmarks)))
    return samples


def _load(files: list[Path]) -> np.ndarray:
    frames: list[np.ndarray] = []
    for file in sorted(files, key=lambda file: (len(file.stem), file.stem)):
        try:
            array = np.load(file, allow_pickle=False).astype(np.float32)
        except (OSError, ValueError, EOFError, TypeError, AttributeError) as error:
            raise DataError(f"{file}: not an array of numbers that can be read ({error})") from error
        # (21, 3) and (2, 21, 3) are one frame, and so is any flat array.
        is_frame = array.ndim < 2 or (array.size in _LAYOUTS and array.shape[-1] <= 3)
        rows = array.reshape(1 if is_frame or not array.size else len(array), -1)
        if rows.shape[1] not in _LAYOUTS or (frames and rows.shape[1] != frames[0].shape[1]):
            raise DataError(f"{file}: its shape is {array.shape}; expected {_COUNTS}, the same in every frame")
        frames.append(rows)
    return np.concatenate(frames)
