"""Follows hands from frame to frame, running each network only when it can find something new."""

import math
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from slr.runtime import HAS_FAST_INT8
from slr.tracking.networks import networks_in, region_around, same_hand
from slr.tracking.region import Region
from slr.tracking.stillness import HandPrint, Snapshot
from slr.tracking.types import Face, Hand, Scene

MAX_HANDS = 2
_MIN_PRESENCE = 0.5
_SEARCH_FIRST_EVERY, _SEARCH_EVERY = 0.06, 0.19  # seconds between looks for a first hand, and for a second
_FIRST_HAND, _SECOND_HAND = 0.004, 0.006  # the share of the picture that changes when one may have come
_SEARCH_AFTER_LOSS = 0.1  # seconds of looking in every frame for a hand just lost
_KEEP, _KEEP_SETTLED = 0.09, 0.23  # seconds for which a reading may be carried along
_SETTLED = 0.05  # palms between two readings that agree
_REMEMBER = 0.6  # seconds in which a hand found again gets its old id
_SIGNING_SPACE = 8  # face widths
_FACE_EVERY = 0.3
_FACE_MEMORY = 3.0  # hands cover the face in many signs
_SKIN_TINT = ((np.arange(256)[:, None] / 255) ** 0.7 * (255, 208, 178)).astype(np.uint8)


class Tracker:
    """One camera's or clip's hands. With `faces`, it also follows the signer's face and looks for hands near it."""

    def __init__(self, folder: Path | None = None, *, faces: bool = False) -> None:
        self._networks = networks_in(folder, int8=HAS_FAST_INT8)
        self._networks.warm_up(faces=faces)
        self._faces = faces
        self._hands: list[Hand] = []
        self._prints: dict[int, HandPrint] = {}
        self._last_search: Snapshot | None = None
        self._lost: list[tuple[float, Hand]] = []
        self._recent_faces: deque[tuple[float, Face]] = deque(maxlen=5)
        self._face: Face | None = None
        self._searched = self._looked_for_face = -math.inf
        self._searches = self._idle_searches = self._next_id = 0

    def update(self, pixels: np.ndarray, time: float) -> Scene:
        if not np.ptp(pixels[::16, ::16], axis=2).any():
            pixels = _SKIN_TINT[pixels[..., 1]]  # the networks find more hands in grey video once it is tinted
        if self._faces and time - self._looked_for_face >= _FACE_EVERY:
            self._update_face(pixels, time)
        self._lost = [(when, hand) for when, hand in self._lost if time - when < _REMEMBER]
        before, self._hands = self._hands, []
        prints, self._prints = self._prints, {}
        for old in before:
            if (last := prints.get(old.id)) and (hand := last.carry(pixels, time)):
                self._hands.append(hand)
                self._prints[old.id] = last
            elif self._is_new(hand := self._networks.read_hand(pixels, region_around(old))):
                self._hands.append(hand := replace(hand, id=old.id))
                settled = np.linalg.norm(hand.points[:, :2] - old.points[:, :2], axis=1).mean() < _SETTLED * hand.size
                self._prints[old.id] = HandPrint(pixels, hand, time + (_KEEP_SETTLED if settled else _KEEP))
            else:
                self._lost.append((time, old))
        if len(self._hands) < MAX_HANDS and self._search_is_due(pixels, time):
            self._search(pixels, time)
        return Scene(time, tuple(self._hands), self._face)

    def _is_new(self, hand: Hand) -> bool:
        return hand.score >= _MIN_PRESENCE and not any(same_hand(hand, other) for other in self._hands)

    def _search_is_due(self, pixels: np.ndarray, time: float) -> bool:
        waited = time - self._searched
        if self._last_search is None or any(time - when < _SEARCH_AFTER_LOSS for when, _ in self._lost):
            self._idle_searches = 0
            return True
        # A small signer's hands change little of the picture, and the detector often misses them.
        if self._face and _SIGNING_SPACE * self._face.width < max(pixels.shape[:2]):
            return not self._hands or waited >= _SEARCH_EVERY
        if waited < (_SEARCH_EVERY if self._hands else _SEARCH_FIRST_EVERY):
            return False
        if self._last_search.change(pixels, self._hands) >= (_SECOND_HAND if self._hands else _FIRST_HAND):
            self._idle_searches = 0
        elif waited >= _SEARCH_EVERY * 2**self._idle_searches:  # a hand may have been missed, so look ever less often
            self._idle_searches = min(self._idle_searches + 1, 2)
        else:
            return False
        return True

    def _search(self, pixels: np.ndarray, time: float) -> None:
        self._last_search, self._searched = Snapshot(pixels), time
        self._searches += 1
        for region in self._networks.detect_palms(pixels, self._search_region(pixels), threshold=0.4):
            if len(self._hands) < MAX_HANDS and all(region.overlap(region_around(h)) < 0.5 for h in self._hands):
                hand = self._networks.read_hand(pixels, region)
                if self._is_new(hand):
                    self._hands.append(replace(hand, id=self._identify(hand)))

    def _search_region(self, pixels: np.ndarray) -> Region:
        whole = Region.whole(pixels)
        if self._face and (side := _SIGNING_SPACE * self._face.width) < whole.side and self._searches % 4:
            # The space that people sign in, so that a small signer's hands are as large to the detector.
            x, y = self._face.centre
            return Region(x, y + 1.8 * self._face.width, side)
        if not self._hands and self._searches % 3 == 0:
            return Region.whole(pixels, margin=1.6)  # the detector misses a hand that fills the frame
        return whole

    def _identify(self, hand: Hand) -> int:
        distances = [float(np.linalg.norm(old.centre - hand.centre)) for _, old in self._lost]
        if distances and min(distances) < 2.5 * hand.size:
            return self._lost.pop(int(np.argmin(distances)))[1].id
        self._next_id += 1
        return self._next_id

    def _update_face(self, pixels: np.ndarray, time: float) -> None:
        self._looked_for_face = time
        # A close look gives the same measure whatever the framing.
        rough = self._face or self._networks.detect_face(pixels, Region.whole(pixels))
        face = rough and self._networks.detect_face(
            pixels, Region(rough.centre[0], rough.centre[1], 5 * max(rough.width, 4))
        )
        if face and not self._face and any(_is_part_of(face, hand) for hand in self._hands):
            face = None
        if face:
            self._recent_faces.append((time, face))
        recent = [seen for when, seen in self._recent_faces if time - when < _FACE_MEMORY]
        self._face = None
        if recent:
            centre = np.median([seen.centre for seen in recent], axis=0)
            self._face = Face(centre, float(np.median([seen.width for seen in recent])))


def _is_part_of(face: Face, hand: Hand) -> bool:
    """With no face in view, the detector may take a fist, or even a fingertip, for one."""
    return bool(np.linalg.norm(hand.centre - face.centre) < hand.size or face.width < 0.4 * hand.size)
