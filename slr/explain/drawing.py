"""An explanation as pictures."""

import math

import numpy as np
from PIL import Image, ImageDraw

from slr.explain.results import Explanation, Moment
from slr.landmarks.drawing import draw_bones
from slr.lettering import width_of, write

_SIDE, _TILE, _COLUMNS = 560, 320, 4
_RAMP = np.array([(20, 20, 90), (120, 30, 140), (230, 80, 70), (255, 200, 40), (255, 255, 210)])  # even in lightness


def _colour(weights: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(weights, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T], -1)


def draw(moment: Moment, side: int = _SIDE) -> Image.Image:
    """The frame, dimmed, with what mattered lit up."""
    scale = side / max(moment.pixels.shape)
    size = max(1, round(moment.pixels.shape[1] * scale)), max(1, round(moment.pixels.shape[0] * scale))
    pixels = np.asarray(Image.fromarray(moment.pixels).resize(size)) * 0.7
    if moment.heat is not None:
        heat = np.asarray(Image.fromarray(moment.heat).resize(size, Image.Resampling.BILINEAR)).clip(0, 1)
        pixels += (_colour(heat) - pixels) * (0.7 * heat**0.6)[..., None]
    image = Image.fromarray(pixels.astype(np.uint8))
    pen = ImageDraw.Draw(image)
    for points, weights in moment.joints:
        places, reach = points * scale, max(4.0, float(np.ptp(points, axis=0).max()) * scale / 18)
        draw_bones(pen, places, ["white"], 2)
        for at in np.argsort(weights):
            pen.circle(
                places[at].tolist(),
                reach * (0.35 + float(weights[at])),
                tuple(_colour(weights[at]).astype(int).tolist()),
                "white",
            )
    if moment.path is not None:
        line, tip = (part * scale for part in moment.path)
        pen.line(line.flatten().tolist(), (255, 200, 40), max(2, side // 110), "curve")
        pen.circle(tip.tolist(), side / 60, (230, 80, 70), "white", 2)
    return image


def sheet(explanation: Explanation) -> Image.Image:
    """A photo's picture, or a clip's frames in rows, each over a bar for its importance."""
    if len(explanation.moments) == 1:
        return draw(explanation.moments[0])
    tiles = [draw(moment, _TILE) for moment in explanation.moments]
    width, height = tiles[0].width, tiles[0].height + 28
    page = Image.new("RGB", (width * min(len(tiles), _COLUMNS), height * math.ceil(len(tiles) / _COLUMNS)))
    pen = ImageDraw.Draw(page)
    for at, (tile, moment) in enumerate(zip(tiles, explanation.moments, strict=True)):
        left, top = at % _COLUMNS * width, at // _COLUMNS * height
        page.paste(tile, (left, top))
        pen.rectangle(
            (left, top + tile.height, left + (width - 4) * moment.importance, top + tile.height + 5), (255, 200, 40)
        )
        time, baseline = f"{moment.time:.2f} s", top + tile.height + 22
        write(pen, (left + 4, baseline), time, 14, "white")
        write(pen, (left + 12 + width_of(time, 14), baseline), moment.label, 14, "white")
    return page
