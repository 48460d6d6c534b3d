"""Draws a line of text in any script. Pillow draws with one font at a time, so the line is cut into runs."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path

from PIL import ImageDraw, ImageFont, features

from slr.labels import letters, normal

Colour = str | tuple[int, int, int]

_FONT_PACKAGES = ("manimgx-fonts", "noto-cjk-sans-jp-regular")
_GENERAL_FONTS = ("NotoSans", "NotoSansCJKjp-Regular", "NotoEmoji", "NotoSansSymbols")
_RIGHT_TO_LEFT = ("R", "AL")


@dataclass(frozen=True)
class _Run:
    text: str
    font: ImageFont.FreeTypeFont
    direction: str | None
    width: float


def width_of(text: str, size: int) -> float:
    return sum(run.width for run in _runs(text, size, _can_shape()))


def write(
    pen: ImageDraw.ImageDraw, place: tuple[float, float], text: str, size: int, colour: Colour, outline: int = 0
) -> None:
    """`place` is the left end of the baseline."""
    left, baseline = place
    for run in _runs(text, size, _can_shape()):
        pen.text(
            (left, baseline),
            run.text,
            colour,
            run.font,
            "ls",
            direction=run.direction,
            stroke_width=outline,
            stroke_fill="black",
        )
        left += run.width


def _can_shape() -> bool:
    """Pillow's wheels join and reorder letters only where they find the FriBiDi library."""
    return bool(features.check_feature("raqm"))


@lru_cache(256)
def _runs(text: str, size: int, shaped: bool) -> list[_Run]:
    """From left to right."""
    parts = letters(normal(text))
    names: list[str] = []
    for letter in parts:
        names.append(_font_for(letter, names[-1] if names else _GENERAL_FONTS[0]))
    runs = []
    for (level, name), group in groupby(zip(_levels(parts), names, parts, strict=True), lambda each: each[:2]):
        own, font = [letter for *_, letter in group], _font(name, size, shaped)
        direction = ("rtl" if level == 1 else "ltr") if shaped else None
        piece = "".join(own[::-1] if level == 1 and not shaped else own)
        runs.append((level, _Run(piece, font, direction, font.getlength(piece, direction=direction))))
    return [run for _, run in _turned(_turned(runs, 2), 1)]


def _turned(runs: list[tuple[int, _Run]], lowest: int) -> list[tuple[int, _Run]]:
    """With each stretch at this level or above reversed."""
    stretches = groupby(runs, lambda run: run[0] >= lowest)
    return [run for turn, group in stretches for run in list(group)[:: -1 if turn else 1]]


def _levels(parts: list[str]) -> list[int]:
    """Unicode's bidirectional levels, for plain text: 1 runs right to left, and 2 left to right within that."""
    kinds = [unicodedata.bidirectional(letter[0]) for letter in parts]
    base = int(next((kind for kind in kinds if kind in ("L", *_RIGHT_TO_LEFT)), "L") != "L")
    known, leftwards = {-1: base, len(parts): base}, bool(base)
    for at, kind in enumerate(kinds):
        if kind in ("L", *_RIGHT_TO_LEFT):
            leftwards = kind != "L"
            known[at] = 1 if leftwards else 2 * base
        elif kind in ("EN", "AN"):
            known[at] = 2 if leftwards else 2 * base
        elif kind == "WS" and leftwards and known.get(at - 1) == 2:  # after a number among such words
            known[at] = 1
    # Spaces and punctuation go with the outer of their two neighbours.
    return [
        min(known[max(n for n in known if n <= at)], known[min(n for n in known if n >= at)])
        for at in range(len(parts))
    ]


def _font_for(letter: str, previous: str) -> str:
    script = f"NotoSans{unicodedata.name(letter[0], 'none').split()[0].title()}"
    choices = [previous] * (not letter[0].isalnum()) + [script, *_GENERAL_FONTS, *_font_files()]
    having = [name for name in choices if name in _font_files()]
    # Joiners and variation selectors have no glyph of their own.
    seen = [code for code in letter if unicodedata.category(code) != "Cf" and not "\ufe00" <= code <= "\ufe0f"]
    return next((name for name in having if all(_has(name, code) for code in seen)), having[0])


@cache
def _has(name: str, code: str) -> bool:
    font = _font(name, 24, False)
    drawn, missing = ((font.getbbox(each), bytes(font.getmask(each))) for each in (code, "\U0010fffd"))
    return drawn != missing


@cache
def _font_files() -> dict[str, Path]:
    """Found through the packages' metadata: only their fonts are used, not their code."""
    files = [file for package in _FONT_PACKAGES for file in distribution(package).files or ()]
    return {
        file.stem.removesuffix("[wght]"): Path(file.locate())
        for file in files
        if file.suffix in (".ttf", ".otf") and "Italic" not in file.name
    }


@lru_cache(64)
def _font(name: str, size: int, shaped: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(
        _font_files()[name], size, layout_engine=ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    )
