"""A clip's prediction as a file for other programs: subtitles, ELAN's annotations, or a table."""

import csv
import html
import io
import math
import mimetypes
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from slr.errors import MediaError
from slr.labels import letters
from slr.recognition.results import Prediction, Sign, Word

_LINGER = 1.5  # seconds that a caption outlasts its sign
_LINE = 24  # letters
# SRT has no escapes, and players read these as markup.
_HARMLESS = str.maketrans({"<": "\u2039", ">": "\u203a", "{": "(", "}": ")", "\\": "\u2216"})


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


def cues(prediction: Prediction) -> list[Cue]:
    """One for each sign, showing the text up to it. None outlasts the clip."""
    found, written = [], 0
    starts = [sign.start for sign in prediction.signs[1:]] + [prediction.duration or math.inf]
    for sign, next_start in zip(prediction.signs, starts, strict=False):
        written = prediction.text.index(sign.label, written) + len(sign.label)
        recent = prediction.text[max(0, written - len(sign.label) - 16 * _LINE) : written]
        line = "".join(letters(recent)[-max(_LINE, len(letters(sign.label))) :])
        if written > len(line) and len(line) > len(sign.label):
            line = line.split(" ", 1)[-1]  # no half word at the front
        found.append(Cue(sign.start, min(sign.end + _LINGER, next_start), " ".join(line.split())))
    return found


def to_srt(prediction: Prediction) -> str:
    return "".join(
        f"{number}\n{_span(cue, ',')}\n{cue.text.translate(_HARMLESS)}\n\n"
        for number, cue in enumerate(cues(prediction), 1)
    )


def to_vtt(prediction: Prediction) -> str:
    return "WEBVTT\n\n" + "".join(f"{_span(cue, '.')}\n{html.escape(cue.text, False)}\n\n" for cue in cues(prediction))


def _span(cue: Cue, point: str) -> str:
    moments = (divmod(_milliseconds(time), 1000) for time in (cue.start, cue.end))
    return " --> ".join(f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}{point}{rest:03}" for s, rest in moments)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 1e-3)  # down, so that nothing ends after the clip


def to_eaf(prediction: Prediction) -> str:
    """With a tier of words, and a tier of the spelled words' letters."""
    from pympi.Elan import Eaf

    document = Eaf(author="slr")
    document.remove_tier("default")
    source = Path(prediction.source)
    if (kind := mimetypes.guess_type(source.name)[0]) and kind.startswith("video"):
        document.add_linked_file(source.resolve().as_uri(), f"./{source.name}", kind)
    spelled = [sign for word in prediction.words if word.is_spelled for sign in word.signs]
    tiers: dict[str, list[tuple[Word | Sign, str]]] = {
        "words": [(word, word.text) for word in prediction.words],
        "letters": [(sign, sign.label) for sign in spelled],
    }
    for tier, entries in tiers.items():
        document.add_tier(tier)
        free = 0  # ELAN allows no overlap on a tier, and nothing without length
        for entry, text in entries:
            start = max(free, _milliseconds(entry.start))
            document.add_annotation(tier, start, free := max(start + 1, _milliseconds(entry.end)), text)
    with tempfile.TemporaryDirectory() as folder:
        document.to_file(path := str(Path(folder, "annotations.eaf")))
        return Path(path).read_text(encoding="utf-8")


def to_csv(*predictions: Prediction) -> str:
    """A row for each sign."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["source", "start", "end", "label", "confidence", "word"])
    for prediction in predictions:
        for word in prediction.words:
            for sign in word.signs:
                source, label, whole = _as_text([prediction.source, sign.label, word.text])
                table.writerow([source, f"{sign.start:.3f}", f"{sign.end:.3f}", label, f"{sign.confidence:.4f}", whole])
    return text.getvalue()


def _as_text(cells: Sequence[str]) -> list[str]:
    """A spreadsheet would run a cell that starts as a formula does."""
    return ["'" * cell.startswith(("=", "+", "-", "@", "\t", "\r")) + cell for cell in cells]


_WRITERS: dict[str, Callable[[Prediction], str]] = {"srt": to_srt, "vtt": to_vtt, "eaf": to_eaf, "csv": to_csv}


def annotations(prediction: Prediction, format: str) -> str:
    """`format` is srt, vtt, eaf or csv."""
    if format != "csv" and prediction.duration is None:
        raise MediaError(f"{prediction.source}: {format} is for clips, and this is a still; use --format csv")
    return _WRITERS[format](prediction)
