"""A folder with `hands.parquet`, which has a row for each hand in each frame, and a `metadata.csv` of its clips."""

from functools import cached_property, partial
from pathlib import Path

import numpy as np

from slr.data.metadata import split_of
from slr.data.samples import Sample, Stored
from slr.data.tables import read_rows
from slr.errors import DataError
from slr.landmarks import Face, Landmarks
from slr.landmarks.mediapipe import to_frames

HANDS_FILE = "hands.parquet"
COORDINATES = [f"{axis}{joint}" for joint in range(21) for axis in "xyz"]  # in thousandths of the frame
_FRAMING = ("frames", "fps", "aspect", "face_x", "face_y", "face_width")
_HEIGHT = 1000


class _Hands:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        import pyarrow.parquet

        try:
            table = pyarrow.parquet.read_table(self._path, columns=["hands_id", "frame", "slot", *COORDINATES])
        except (OSError, ValueError) as error:
            raise DataError(f"{self._path}: not a Parquet file of hands ({str(error).splitlines()[0]})") from error
        table = table.sort_by([(name, "ascending") for name in table.column_names[:3]])
        return table[0].to_numpy(), np.stack([column.to_numpy().astype(np.int16) for column in table.columns[1:]], 1)

    def rows(self, recording: int) -> np.ndarray:
        recordings, rows = self._table
        return rows[slice(*np.searchsorted(recordings, [recording, recording + 1]))]


def read_wlasl2000(root: Path) -> list[Sample]:
    if not (root / HANDS_FILE).is_file():
        return []
    hands, samples = _Hands(root / HANDS_FILE), []
    for where, row in read_rows(root / "metadata.csv", "id", "label", "hands_id", *_FRAMING):
        try:
            framing, recording = [float(row[name]) for name in _FRAMING], int(row["hands_id"])
        except KeyError, ValueError:
            raise DataError(f"{where}: hands_id, {', '.join(_FRAMING)} must be numbers") from None
        stored, split = Stored(partial(hands.rows, recording), partial(_to_landmarks, framing)), row.get("split", "")
        signer, source = row.get("signer", ""), row.get("source", "")
        samples.append(
            Sample(root / row["id"], row["label"], signer, source, split_of(split, where), stored, row["hands_id"])
        )
    return samples


def _to_landmarks(framing: list[float], rows: np.ndarray) -> Landmarks:
    frames, fps, aspect, x, y, width = framing
    face = Face(np.array([x * aspect, y]) * _HEIGHT, width * _HEIGHT)
    points = rows[:, 2:].reshape(-1, 21, 3) * np.array([aspect, 1, aspect], np.float32)
    by_frame = np.split(points, np.searchsorted(rows[:, 0], np.arange(1, frames)))
    return Landmarks.of(to_frames(((hands, face) for hands in by_frame), (round(aspect * _HEIGHT), _HEIGHT), fps))
