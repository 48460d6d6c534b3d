"""A camera on the network, or a clip at an address. Only `slr live` opens one, and only the one that it is given."""

import re
import time
from collections.abc import Iterator

import av

from slr.errors import MediaError
from slr.media.clips import Frame
from slr.media.timing import Clock, Pacer
from slr.media.upright import Upright

_TIMEOUT = 15  # seconds
_PROTOCOLS = "http,https,tls,tcp,udp,rtp,rtsp,rtsps,rtmp,rtmps,srt,crypto"  # so that a playlist can name no local file
_WITHOUT_TIMES = ("mpjpeg", "mjpeg")


def network_frames(address: str, rate: float) -> Iterator[Frame]:
    name, pacer = re.sub(r"//[^/]*@", "//", address), Pacer(rate)  # messages leave out the password
    try:
        with av.open(address, options={"protocol_whitelist": _PROTOCOLS}, timeout=_TIMEOUT) as container:
            if not container.streams.video:
                raise MediaError(f"{name}: the stream has no picture")
            stream = container.streams.video[0]
            clock = Clock(1 / float(stream.guessed_rate or 25), spliced=True)
            upright, untimed = Upright(float(stream.sample_aspect_ratio or 1)), container.format.name in _WITHOUT_TIMES
            for packet in container.demux(stream):
                try:
                    pictures = packet.decode()
                except av.InvalidDataError:  # a lost packet, or a stream that is joined between key frames
                    continue
                for picture in pictures:
                    if pacer.is_due(moment := clock.tell(time.monotonic() if untimed else picture.time)):
                        yield Frame(upright(picture), moment)
    except av.FFmpegError as error:
        raise MediaError(f"{name}: the stream could not be read ({error.strerror})") from error
