"""What a rendered signer can show: signs, letters, digits, and any word spelled out.

Points are in face widths from the face, as someone sees a right-handed signer. `signs.npz` is averaged from WLASL, and
shares its terms: C-UDA 1.0, no commercial use.
"""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from slr.checkpoints import WORDS, Config, open_checkpoints
from slr.checkpoints.taught import UNIT, Example
from slr.data.asl_lex import sign_frequencies
from slr.labels import folded
from slr.landmarks import Face, FrameLandmarks, Hand, Landmarks
from slr.landmarks.types import PALMS_A_FACE
from slr.learning.descriptions import describe_letter, describe_sign
from slr.rendering import Poses, perform

SIGNS_FILE = Path(__file__).with_name("signs.npz")
_SPELLING_WRIST = (-1.25, 1.35, 0)
_SPELLING_RATE, _HOLD = 12, 0.8
LONGEST_SPELLED = 24  # letters


@dataclass(frozen=True)
class Entry:
    label: str
    points: np.ndarray  # (steps, 2, 21, 3), with NaN for a hand that is down
    seconds: float
    kind: str = "sign"  # or "letter", "digit", "spelled" or "taught"
    description: str = ""

    def landmarks(self) -> Landmarks:
        face, times = Face(np.zeros(2), UNIT), np.linspace(0, self.seconds, len(self.points)).tolist()
        return Landmarks.of(
            FrameLandmarks(
                time, tuple(Hand(h * UNIT, 1, at) for at, h in enumerate(hands) if np.isfinite(h).all()), face
            )
            for time, hands in zip(times, self.points, strict=True)
        )


def write_signs(entries: Sequence[Entry], path: Path) -> None:
    """As hundredths, and as changes from step to step and from the wrist, which compress well."""
    points = np.stack([entry.points for entry in entries])
    stored = np.nan_to_num(points * UNIT).round().astype(np.int16)
    stored[..., 1:, :] -= stored[..., :1, :]
    with path.open("xb") as file:
        np.savez_compressed(
            file,
            labels=[entry.label for entry in entries],
            seconds=np.round([entry.seconds for entry in entries], 2),
            present=np.isfinite(points[..., 0, 0]),
            changes=np.diff(stored, axis=1, prepend=np.int16(0)).T.copy(),
        )


@cache
def _stored() -> tuple[dict[str, int], dict[str, np.ndarray]]:
    with np.load(SIGNS_FILE) as file:
        arrays = dict(file)
    own = {label: at for at, label in enumerate(arrays["labels"].tolist()) if len(label) > 1}
    same = {name: own[other] for group in _config(WORDS).synonyms for other in group if other in own for name in group}
    return {name: at for name, at in same.items() if len(name) > 1} | own, arrays


@cache
def _config(name: str) -> Config:
    return open_checkpoints(name)[0].config


@cache
def signs() -> list[str]:
    """Those that can be shown, commonest first."""
    ratings = sign_frequencies()
    return sorted(_stored()[0], key=lambda label: (-ratings.get(label, 0), label))


def entry(text: str) -> Entry | None:
    """A word in capitals is spelled, and so is one that is not there. None, if there is nothing to spell."""
    numbers, arrays = _stored()
    if (label := folded(text)) in numbers and not text.isupper():
        at = numbers[label]
        points = arrays["changes"][..., at].T.cumsum(0) / UNIT
        points[..., 1:, :] += points[..., :1, :]
        points[~arrays["present"][at]] = np.nan
        return Entry(label, points, float(arrays["seconds"][at]), "sign", describe_sign(shown_as(label)))
    poses: Poses = _config("letters").poses | _config("digits").poses
    plain = unicodedata.normalize("NFKD", label.upper())
    spelled = " ".join("".join(each for each in plain if each in (*poses, *"JZ ")).split())[:LONGEST_SPELLED].strip()
    if not spelled:
        return None
    times, hands = zip(*perform(spelled, poses, _SPELLING_RATE, _HOLD), strict=True)
    points = np.array(hands)[:, None] / PALMS_A_FACE + _SPELLING_WRIST
    points = np.concatenate([points, points * np.nan], 1)
    kind = "spelled" if spelled[1:] else "digit" if spelled.isdigit() else "letter"
    return Entry(spelled, points, times[-1], kind, describe_letter(spelled))


def taught_entry(example: Example) -> Entry:
    steps, missing = [[*hands, None, None][:2] for hands in example.frames], np.full(63, np.nan)
    points = np.array([[hand or missing for hand in hands] for hands in steps]).reshape(-1, 2, 21, 3) / UNIT
    points = points / PALMS_A_FACE if example.is_static else points
    return Entry(example.label, points + (0, 1.4, 0) * np.array(not example.has_face), example.seconds or 1, "taught")


def search(text: str, count: int = 40) -> list[str]:
    """Letters, digits and signs. The text itself comes too, in capitals, where it can only be spelled."""
    wanted, everything = folded(text)[:60], [*_config("letters").vocabulary, *_config("digits").labels, *signs()]
    everything += [label for label in _config(WORDS).labels if label[1:] and label not in _stored()[0]]
    if not wanted:
        return signs()[:count]
    found = [label for label in everything if wanted in label.lower()]
    found.sort(key=lambda label: (label.lower() != wanted, not label.lower().startswith(wanted)))
    if not (found and found[0].lower() == wanted) and (spelled := entry(wanted.upper())):
        found.insert(min(len(found), 3), spelled.label)
    near = difflib.get_close_matches(wanted, signs(), 5, 0.75) if len(found) < 3 else []
    return list(dict.fromkeys(found + near))[:count]


def shown_as(label: str) -> str:
    """The sign whose demonstration this one has: its own, or a synonym's."""
    numbers, arrays = _stored()
    return str(arrays["labels"][numbers[label]])
