"""A whole photo or clip to its landmarks."""

from collections.abc import Callable, Iterator

import numpy as np

from slr.landmarks import Landmarks
from slr.media.clips import Clip, Frame, read_ahead
from slr.tracking.photo import track_photo
from slr.tracking.stream import CLIP_RATE, Tracker


def track_media(media: np.ndarray | Clip, advance: Callable[[float], None] = lambda _: None) -> Landmarks:
    """As a word model tracks it. `advance` hears what share of a clip is done."""
    if not isinstance(media, Clip):
        return track_photo(media)[0]

    def frames() -> Iterator[Frame]:
        for frame in read_ahead(media.frames(CLIP_RATE)):
            advance(media.share_at(frame.time))
            yield frame

    return Landmarks.of(Tracker(faces=True).follow(frames()))
