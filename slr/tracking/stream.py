"""Follows hands from frame to frame, running each network only when it can find something new."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from slr.tracking.networks import detect_face, detect_palms, read_hand, region_around, same_hand
from slr.tracking.region import Region
from slr.tracking.stillness import Snapshot
from slr.tracking.types import Face, Hand, Scene

MAX_HANDS = 2
_MIN_PRESENCE = 0.5
_SEARCH_EVERY = 0.19  # seconds between looks for a second hand
_SEARCH_AFTER_LOSS = 0.1  # seconds of looking in every frame for a hand just lost
_REREAD_EVERY = 0.09  # seconds for which a hand whose pixels have not changed keeps its points
_REMEMBER = 0.6  # seconds in which a hand found again gets its old id
_FACE_EVERY = 0.3
_FACE_MEMORY = 3.0  # hands cover the face in many signs
_SKIN_TINT = ((np.arange(256)[:, None] / 255) ** 0.7 * (255, 208, 178)).astype(np.uint8)


class Tracker:
    """One camera's or clip's hands. With `faces`, it also follows the signer's face and looks for hands near it."""

    def __init__(self, *, faces: bool = False) -> None:
        self._faces = faces
        self._hands: list[Hand] = []
        self._snapshots: dict[int, Snapshot] = {}
        self._last_search: Snapshot | None = None
        self._lost: list[tuple[float, Hand]] = []
        self._recent_faces: deque[tuple[float, Face]] = deque(maxlen=5)
        self._face: Face | None = None
        self._searched = self._looked_for_face = -math.inf
        self._searches = self._next_id = 0

    def update(self, pixels: np.ndarray, time: float) -> Scene:
        if not np.ptp(pixels[::16, ::16], axis=2).any():
            pixels = _SKIN_TINT[pixels[..., 1]]  # the networks find more hands in grey video once it is tinted
        if self._faces and time - self._looked_for_face >= _FACE_EVERY:
            self._update_face(pixels, time)
        self._lost = [(when, hand) for when, hand in self._lost if time - when < _REMEMBER]
        before, self._hands = self._hands, []
        snapshots, self._snapshots = self._snapshots, {}
        for old in before:
            snapshot = snapshots.get(old.id)
            if snapshot and snapshot.matches(pixels, time):
                self._hands.append(old)
                self._snapshots[old.id] = snapshot
            elif self._is_new(hand := read_hand(pixels, region_around(old))):
                self._hands.append(replace(hand, id=old.id))
                box = np.array([hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)])
                box += np.array([[-0.2], [0.2]]) * hand.size
                self._snapshots[old.id] = Snapshot(pixels, box, time, _REREAD_EVERY, tolerance=0.04)
            else:
                self._lost.append((time, old))
        just_lost = any(time - when < _SEARCH_AFTER_LOSS for when, _ in self._lost)
        due = not self._hands or just_lost or time - self._searched >= _SEARCH_EVERY
        if due and len(self._hands) < MAX_HANDS:
            self._search(pixels, time)
        return Scene(time, tuple(self._hands), self._face)

    def _is_new(self, hand: Hand) -> bool:
        return hand.score >= _MIN_PRESENCE and not any(same_hand(hand, other) for other in self._hands)

    def _search(self, pixels: np.ndarray, time: float) -> None:
        if self._last_search and self._last_search.matches(pixels, time):
            return
        everything = np.array([(0, 0), pixels.shape[1::-1]])
        self._last_search = Snapshot(pixels, everything, time, _SEARCH_EVERY, tolerance=0.004)
        self._searched = time
        self._searches += 1
        for region in detect_palms(pixels, self._search_region(pixels), threshold=0.4):
            if len(self._hands) < MAX_HANDS and all(region.overlap(region_around(h)) < 0.5 for h in self._hands):
                hand = read_hand(pixels, region)
                if self._is_new(hand):
                    self._hands.append(replace(hand, id=self._identify(hand)))

    def _search_region(self, pixels: np.ndarray) -> Region:
        whole = Region.whole(pixels)
        if self._face and (side := 8 * self._face.width) < whole.side and self._searches % 4:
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
        rough = self._face or detect_face(pixels, Region.whole(pixels))
        face = rough and detect_face(pixels, Region(rough.centre[0], rough.centre[1], 5 * max(rough.width, 4)))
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
