"""Clips as upright RGB frames with timestamps, decoded one at a time."""

import contextlib
import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from slr.errors import MediaError

MAX_SIDE, MAX_PIXELS = 960, 8192 * 4352
_AHEAD = 8  # frames
# Containers that hold their own pictures: a playlist could make FFmpeg open other files or the network.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,apng,yuv4mpegpipe,wav,mp3,flac,aac"


@dataclass(frozen=True)
class Frame:
    pixels: np.ndarray  # (height, width, 3) RGB bytes
    time: float  # seconds since the first frame


class Pacer:
    """Thins a stream to `rate` frames a second, by timestamp."""

    def __init__(self, rate: float | None) -> None:
        self._rate = rate
        self._last_slot = -math.inf

    def is_due(self, time: float) -> bool:
        if self._rate is None:
            return True
        slot = _slot(time, self._rate)
        due, self._last_slot = slot > self._last_slot, max(slot, self._last_slot)
        return due


def _slot(time: float, rate: float) -> int:
    return math.floor(time * rate + 0.25)  # the offset keeps rounded timestamps off a slot's edge


class Clip:
    """A video file. `duration` is the container's claim, good only for progress bars, and may be None."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as container:
            self.duration = container.duration / av.time_base if container.duration else None
            if (stream := _picture_streams(container)[0]).width * stream.height > MAX_PIXELS:
                raise MediaError(f"{path}: the clip's frames are larger than 8K")

    def timestamps(self) -> Iterator[float]:
        """Of each frame, in seconds from the first. It is quick, since nothing is decoded."""
        with self._open() as container, contextlib.suppress(av.FFmpegError):  # `frames` reports damage
            origin = None
            for packet in container.demux(_picture_streams(container)[0]):
                time = float((packet.pts or packet.dts or 0) * packet.time_base)
                origin = time if origin is None else origin
                yield time - origin

    def frames(self, rate: float | None = None) -> Iterator[Frame]:
        """Every frame, or at most `rate` of them a second."""
        pacer, reformatters = Pacer(rate), (VideoReformatter(), VideoReformatter())
        with self._open() as container:
            stream = _picture_streams(container)[0]
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}  # a clip may change its size midway
            step = 1 / float(stream.guessed_rate or 25)
            origin, time = None, -step
            try:
                for frame in _decode(container, stream, rate):
                    stamp = time + step if frame.time is None else frame.time
                    origin = stamp if origin is None else origin
                    time = max(time, stamp - origin)
                    if pacer.is_due(time):
                        yield Frame(_upright(frame, reformatters, float(stream.sample_aspect_ratio or 1)), time)
            except av.FFmpegError as error:
                raise MediaError(f"{self.path}: the clip is damaged or cut short ({error.strerror})") from error
            if origin is None or _ends_early(stream, self.path, origin + time):
                raise MediaError(f"{self.path}: the clip is damaged or cut short")

    def _open(self) -> av.container.InputContainer:
        try:
            container = av.open(f"file:{self.path}", options={"format_whitelist": _CONTAINERS})
        except av.FFmpegError as error:
            raise MediaError(f"{self.path}: not a photo or clip that can be read; it may be cut short") from error
        if not _picture_streams(container):
            cause = "has sound but no picture" if container.streams.audio else "is cut short, or has no picture"
            container.close()
            raise MediaError(f"{self.path}: the file {cause}")
        return container


def _decode(
    container: av.container.InputContainer, stream: av.VideoStream, rate: float | None
) -> Iterator[av.VideoFrame]:
    """In a large clip, a frame that no other depends on is skipped once its moment has one: often half."""
    thinning, origin, taken = max(stream.width, stream.height) > MAX_SIDE, None, deque[int](maxlen=32)
    for packet in container.demux(stream):
        if rate and thinning and packet.pts is not None and not packet.is_discard:
            origin = packet.pts if origin is None else origin
            slot = _slot(float((packet.pts - origin) * packet.time_base), rate)
            stream.codec_context.skip_frame = "NONREF" if slot in taken else "DEFAULT"
            taken.append(slot)
        yield from packet.decode()


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decodes the next frames on another core while the caller works on this one. Both have slow and quick frames."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, frames, None) for _ in range(_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, frames, None))
            yield frame


def _picture_streams(container: av.container.InputContainer) -> list[av.VideoStream]:
    cover_art = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if not stream.disposition & cover_art]


def _ends_early(stream: av.VideoStream, path: Path, last_time: float) -> bool:
    """Whether the file promises pictures that it does not hold. Decoders stop quietly at a clean cut."""
    if len(index := stream.index_entries) and index[-1].pos + index[-1].size > path.stat().st_size:
        return True
    if promised := stream.metadata.get("DURATION"):  # Matroska
        hours, minutes, seconds = map(float, promised.split(":"))
        return last_time < hours * 3600 + minutes * 60 + seconds - 1
    return False


def _upright(frame: av.VideoFrame, reformatters: tuple[VideoReformatter, ...], pixel_aspect: float) -> np.ndarray:
    width = frame.width * pixel_aspect
    shrink = min(1, MAX_SIDE / max(width, frame.height))
    size = max(1, round(width * shrink)), max(1, round(frame.height * shrink))
    # Shrinking before the change of colours takes a third of the time.
    small = reformatters[0].reformat(frame, *size, threads=1) if frame.format.name.startswith("yuv") else frame
    pixels = reformatters[1].reformat(small, *size, format="rgb24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
