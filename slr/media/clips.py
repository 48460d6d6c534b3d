"""Clips as upright RGB frames with timestamps, decoded one at a time."""

import contextlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import av
import filetype
import numpy as np
from av.container import InputContainer

from slr.errors import MediaError
from slr.media.endings import ends_early
from slr.media.timing import Clock, Pacer, slot
from slr.media.upright import MAX_SIDE, Upright

MAX_PIXELS = 8192 * 4352
_AHEAD = 8  # frames
# Formats that hold their own pictures: a playlist could make FFmpeg open other files or the network.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,ivf,nut,h264,hevc,mpegvideo,yuv4mpegpipe"
_ANIMATIONS = "gif,apng,webp_anim"
_SOUNDS = "wav,mp3,flac,aac"
_PAUSE, _REPEAT_EVERY, _REPEAT_FOR = 0.26, 0.1, 3.0  # seconds


@dataclass(frozen=True)
class Frame:
    pixels: np.ndarray  # (height, width, 3) RGB bytes
    time: float  # seconds since the first frame


class Clip:
    """A video file or an animated picture. `duration` is the file's claim, good for progress bars, and may be None."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as (container, stream):
            self.duration = container.duration / av.time_base if container.duration else None
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise MediaError(f"{path}: the clip's frames are larger than 8K")

    def share_at(self, time: float) -> float:
        """How much of it is done by then."""
        return min(1.0, time / (self.duration or time + 60))

    def timestamps(self) -> Iterator[float]:
        """When each frame ends. It is quick, since nothing is decoded."""
        with self._open() as (container, stream), contextlib.suppress(av.FFmpegError):  # `frames` reports damage
            clock = _clock(container, stream)
            for packet in container.demux(stream):
                yield clock.tell(_seconds(packet.pts if packet.dts is None else packet.dts, stream)) + _length(packet)

    def frames(self, rate: float | None = None) -> Iterator[Frame]:
        """Every frame, or at most `rate` of them a second.

        Screen recorders and animations store a pause as one long frame. It is repeated, as a player keeps showing it.
        """
        with self._open() as (container, stream):
            pacer, clock = Pacer(rate), _clock(container, stream)
            upright = Upright(float(stream.sample_aspect_ratio or 1))

            def shown(picture: av.VideoFrame, start: float, end: float) -> Iterator[Frame]:
                pause = min(end - start - _REPEAT_EVERY / 2, _REPEAT_FOR) if end - start > _PAUSE else _REPEAT_EVERY
                if times := list(filter(pacer.is_due, (start + np.arange(0, pause, _REPEAT_EVERY)).tolist())):
                    pixels = upright(picture)
                    yield from (Frame(pixels, time) for time in times)

            last, since = None, 0.0
            try:
                for picture in self._decode(container, stream, rate):
                    time = clock.tell(_seconds(picture.best_effort_timestamp, stream))
                    if last is not None:
                        yield from shown(last, since, time)
                    last, since = picture, time
                if last is None:
                    raise self._damaged()
                yield from shown(last, since, since + (_seconds(last.duration, stream) or 0))
            except av.FFmpegError as error:
                raise self._damaged(f" ({error.strerror})") from error

    def _decode(self, container: InputContainer, stream: av.VideoStream, rate: float | None) -> Iterator[av.VideoFrame]:
        """In a large clip, a frame that no other depends on is skipped once its moment has one: often half."""
        decoder, origin, taken = stream.codec_context, None, deque[int](maxlen=32)
        decoder.options = {"max_pixels": str(MAX_PIXELS)}  # a clip may change its size midway
        thinning, reached = max(decoder.width, decoder.height) > MAX_SIDE, 0.0
        for packet in container.demux():
            stamp = _seconds(packet.pts, packet)
            reached = max(reached, (stamp or 0) + _length(packet))
            if packet.stream_index != stream.index or not packet.size:  # Theora's empty packets repeat a frame
                continue
            if rate and thinning and stamp is not None and not packet.is_discard:
                origin = stamp if origin is None else origin
                decoder.skip_frame = "NONREF" if (own := slot(stamp - origin, rate)) in taken else "DEFAULT"
                taken.append(own)
            yield from stream.decode(packet)
        yield from stream.decode(None)
        if ends_early(self.path, container, stream, reached):
            raise self._damaged()

    def _damaged(self, detail: str = "") -> MediaError:
        return MediaError(f"{self.path}: the clip is damaged or cut short{detail}")

    @contextlib.contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            container = av.open(self.path, options={"format_whitelist": f"{_CONTAINERS},{_ANIMATIONS},{_SOUNDS}"})
        except av.FFmpegError as error:
            kind = filetype.image_match(self.path) or filetype.video_match(self.path)
            cause = f"; it starts as {kind.extension.upper()}, but is cut short or of another kind" if kind else ""
            raise MediaError(f"{self.path}: not a photo or clip that can be read{cause}") from error
        with container:
            cover_art = av.stream.Disposition.attached_pic
            if not (streams := [each for each in container.streams.video if not each.disposition & cover_art]):
                cause = "has sound but no picture" if container.streams.audio else "is cut short, or has no picture"
                raise MediaError(f"{self.path}: the file {cause}")
            # An animated AVIF or HEIF starts with a still.
            stream = next((each for each in streams if each.frames != 1), streams[0])
            if stream.codec_context is None:
                raise MediaError(f"{self.path}: the clip's codec is not one that can be read; save it as H.264")
            yield container, stream


def _clock(container: InputContainer, stream: av.VideoStream) -> Clock:
    spliced = bool(container.format.flags & av.format.Flags.ts_discont.value)
    return Clock(1 / float(stream.guessed_rate or 25), spliced=spliced)


def _seconds(ticks: int | None, owner: av.VideoStream | av.Packet) -> float | None:
    return None if ticks is None else ticks * owner.time_base.numerator / owner.time_base.denominator


def _length(packet: av.Packet) -> float:
    return _seconds(packet.duration, packet) or 0


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decodes the next frames on another core while the caller works on this one. Both have slow and quick frames."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, frames, None) for _ in range(_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, frames, None))
            yield frame
