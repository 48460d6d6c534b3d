"""A data set's clips as a camera's frames, and as the files that users bring."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from slr.data.samples import Sample
from slr.media.clips import Clip, Frame
from slr.media.writing import write_clip

RATE = 30
_LOOP = 30  # seconds that are encoded; a longer clip repeats them
_AS_A_PHONE = {"preset": "veryfast", "b": "10M"}  # with B-frames and deblocking, which make decoding slow


def play(samples: Sequence[Sample], size: tuple[int, int]) -> Iterator[Frame]:
    """The clips' frames at 30 a second, padded to one size, for ever."""
    frames = (frame for sample in itertools.cycle(samples) for frame in Clip(sample.path).frames())
    for at, frame in enumerate(frames):
        yield Frame(padded(frame.pixels, size), at / RATE)


def padded(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(ImageOps.pad(Image.fromarray(pixels), size, Image.Resampling.BILINEAR, "gray"))


def write_photos(samples: Sequence[Sample], count: int, folder: Path) -> Path:
    folder.mkdir()
    for at, frame in enumerate(itertools.islice(play(samples, (640, 480)), RATE, RATE + 3 * count, 3)):
        Image.fromarray(frame.pixels).save(folder / f"{at}.jpg")
    return folder


def write_720p(samples: Sequence[Sample], path: Path) -> Path:
    """Half a minute, at a webcam's bit rate."""
    write_clip(itertools.islice(play(samples, (1280, 720)), _LOOP * RATE), path, _AS_A_PHONE | {"b": "4M"})
    return path


def write_1080p(samples: Sequence[Sample], seconds: int, path: Path) -> Path:
    loop = path.with_stem("loop")
    write_clip(itertools.islice(play(samples, (1920, 1080)), min(seconds, _LOOP) * RATE), loop, _AS_A_PHONE)
    with av.open(str(path), "w") as whole:
        for start in range(0, seconds, _LOOP):
            with av.open(str(loop)) as part:
                stream = whole.streams.video[0] if start else whole.add_stream_from_template(part.streams.video[0])
                for packet in part.demux(video=0):
                    if packet.pts is not None and packet.dts is not None:
                        shift = round(start / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        whole.mux(packet)
    return path
