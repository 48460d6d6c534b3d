"""Frames to an H.264 file that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from slr.media.clips import Frame

_TICK = Fraction(1, 1000)
_QUICK = {"preset": "ultrafast", "crf": "24"}


def write_clip(frames: Iterable[Frame], path: Path, quality: dict[str, str] = _QUICK) -> None:
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate=30, options=dict(quality))
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base = "yuv420p", _TICK
        tick = -1
        for frame in frames:
            if tick < 0:
                encoder.height, encoder.width = (max(2, side - side % 2) for side in frame.pixels.shape[:2])
            picture = av.VideoFrame.from_ndarray(frame.pixels, format="rgb24")
            tick = max(tick + 1, round(frame.time / _TICK))
            picture.pts, picture.time_base = tick, _TICK
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
