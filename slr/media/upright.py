"""Decoded video frames as upright RGB arrays."""

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from slr.media.photos import to_rgb

MAX_SIDE = 960
_YCGCO, _CONSTANT_LUMINANCE = 8, 10  # FFmpeg's numbers for the matrices; it converts none from the second on
_FROM_YCGCO = np.array([[1, 1, 1], [-1, 1, -1], [1, 0, -1]], np.float32)


class Upright:
    """For one clip: it keeps FFmpeg's scalers from frame to frame."""

    def __init__(self, pixel_aspect: float) -> None:
        self._pixel_aspect = pixel_aspect
        self._shrinker, self._converter = VideoReformatter(), VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        width = frame.width * self._pixel_aspect
        shrink = min(1, MAX_SIDE / max(width, frame.height))
        pixels = self._rgb(frame, max(1, round(width * shrink)), max(1, round(frame.height * shrink)))
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            # It sends (x, y) to (a x + c y, b x + d y), which may mirror as well as turn.
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
            if abs(b) > abs(a):
                pixels, a, d = pixels.swapaxes(0, 1), c, b
            pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
        return np.ascontiguousarray(pixels)

    def _rgb(self, frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
        matrix = frame.colorspace
        if matrix == _YCGCO or matrix >= _CONSTANT_LUMINANCE:
            frame.colorspace = Colorspace.BT2020
        if matrix == _YCGCO:
            planes = self._converter.reformat(frame, width, height, "yuv444p", dst_color_range="JPEG", threads=1)
            centred = planes.to_ndarray(channel_last=True) - np.array([0, 128, 128], np.float32)
            return (centred @ _FROM_YCGCO).clip(0, 255).astype(np.uint8)
        if any(component.is_alpha for component in frame.format.components):
            return to_rgb(self._converter.reformat(frame, width, height, "rgba", threads=1).to_ndarray())
        if frame.format.name.startswith("yuv"):  # shrinking before the change of colours takes a third of the time
            frame = self._shrinker.reformat(frame, width, height, threads=1)
        return self._converter.reformat(frame, width, height, "rgb24", threads=1).to_ndarray()
