"""Follows hands from frame to frame, running each network only when it can find something new."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from slr.landmarks.identity import NEAR, REMEMBER
from slr.landmarks.types import MAX_HANDS, Face, FrameLandmarks, Hand
from slr.media.clips import Frame
from slr.runtime import HAS_FAST_INT8
from slr.tracking import colours
from slr.tracking.networks import networks_in, region_around, same_hand
from slr.tracking.photo import search_thoroughly
from slr.tracking.region import Region
from slr.tracking.signer import Signer
from slr.tracking.stillness import HandPrint, Snapshot

CLIP_RATE = 30  # frames a second that are tracked, at most
_MOST_FOLLOWED = 6  # with other people's
_MIN_PRESENCE = 0.5
_SEARCH_FIRST_EVERY, _SEARCH_EVERY = 0.06, 0.19  # seconds between looks for a first hand, and for another
_FIRST_HAND, _SECOND_HAND = 0.004, 0.006  # the share of the picture that changes when one may have come
_SEARCH_AFTER_LOSS = 0.1  # seconds of looking in every frame for a hand just lost
_THOROUGH_SOONEST, _THOROUGH_LATEST = 0.15, 1.2  # seconds between searches with a photo's effort
_KEEP, _KEEP_SETTLED = 0.09, 0.23  # seconds for which a reading may be carried along
_SETTLED = 0.05  # palms between two readings that agree
_SIGNING_SPACE = 8  # face widths


class Tracker:
    """The signer's hands in one camera or clip. With `faces`, it also follows their face, and looks near it."""

    def __init__(self, folder: Path | None = None, *, faces: bool = False) -> None:
        self._networks = networks_in(folder, int8=HAS_FAST_INT8)
        self._networks.warm_up(faces=faces)
        self._signer = Signer(self._networks, faces=faces)
        self._shape: tuple[int, ...] = ()
        self._swapped = self._lifted = False
        self._hands: list[Hand] = []
        self._chosen: tuple[Hand, ...] = ()
        self._prints: dict[int, HandPrint] = {}
        self._last_search: Snapshot | None = None
        self._last_thorough: Snapshot | None = None
        self._lost: list[tuple[float, Hand]] = []
        self._searched = self._thorough_due = -math.inf
        self._thorough_wait = _THOROUGH_SOONEST
        self._searches = self._idle_searches = self._next_id = 0

    def follow(self, frames: Iterable[Frame]) -> Iterator[FrameLandmarks]:
        return (self.update(frame.pixels, frame.time) for frame in frames)

    def update(self, pixels: np.ndarray, time: float) -> FrameLandmarks:
        given = self._fitted(pixels, time)
        known, pixels = {hand.id for hand in self._hands}, self._corrected(given)
        self._signer.look(pixels, time, self._hands)
        self._keep_up(pixels, time)
        # Two hands that stay still may be a bystander's.
        wanting = min(len(self._chosen), len(self._hands)) < MAX_HANDS or not self._signer.is_busy(self._chosen)
        if wanting and len(self._hands) < _MOST_FOLLOWED and self._search_is_due(pixels, time):
            self._search(pixels, time)
        if self._hands:
            self._thorough_wait, self._thorough_due = _THOROUGH_SOONEST, time + _THOROUGH_SOONEST
        elif time >= self._thorough_due and (not self._signer.face or self._lifted or colours.is_dim(pixels)):
            self._search_thoroughly(pixels, time)
        self._chosen = self._signer.choose(self._hands, time)
        if any(hand.id not in known for hand in self._chosen) and all(colours.is_blue(pixels, h) for h in self._chosen):
            self._swapped = not self._swapped
        given = colours.swap(given) if self._swapped else given
        return FrameLandmarks(time, self._chosen, self._signer.face, (given.shape[1], len(given)), given)

    def _fitted(self, pixels: np.ndarray, time: float) -> np.ndarray:
        """While hands are in view, the picture keeps its size, so that a call's changing resolution moves none."""
        if pixels.shape == self._shape:
            return pixels
        if self._hands or any(time - when < REMEMBER for when, _ in self._lost):
            height, width = self._shape[:2]
            scaled = max(1, round(pixels.shape[1] * height / len(pixels)))
            picture, left = Image.fromarray(pixels).resize((scaled, height)), (scaled - width) // 2
            return np.asarray(picture.crop((left, 0, left + width, height)))
        self._shape, self._signer = pixels.shape, self._signer.afresh()
        return pixels

    def _corrected(self, pixels: np.ndarray) -> np.ndarray:
        pixels = colours.lift(pixels) if self._lifted else pixels
        return colours.tint(pixels) if colours.is_grey(pixels) else colours.swap(pixels) if self._swapped else pixels

    def _keep_up(self, pixels: np.ndarray, time: float) -> None:
        self._lost = [(when, hand) for when, hand in self._lost if time - when < REMEMBER]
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

    def _is_new(self, hand: Hand) -> bool:
        return hand.score >= _MIN_PRESENCE and not any(same_hand(hand, other) for other in self._hands)

    def _search_is_due(self, pixels: np.ndarray, time: float) -> bool:
        waited, face = time - self._searched, self._signer.face
        if self._last_search is None or any(time - when < _SEARCH_AFTER_LOSS for when, _ in self._lost):
            self._idle_searches = 0
            return True
        # A bystander's hands must not slow the search for the signer's first.
        first = not self._hands or (bool(self._signer.others) and not self._signer.is_busy(self._chosen))
        # A small signer's hands change little of the picture, and the detector often misses them.
        if face and _SIGNING_SPACE * face.width < max(pixels.shape[:2]) and (first or len(self._chosen) < MAX_HANDS):
            return first or waited >= _SEARCH_EVERY
        if waited < (_SEARCH_FIRST_EVERY if first else _SEARCH_EVERY):
            return False
        if self._last_search.change(pixels, self._hands) >= (_FIRST_HAND if first else _SECOND_HAND):
            self._idle_searches = 0
        elif waited >= _SEARCH_EVERY * 2**self._idle_searches:  # a hand may have been missed, so look ever less often
            self._idle_searches = min(self._idle_searches + 1, 2)
        else:
            return False
        return True

    def _search(self, pixels: np.ndarray, time: float) -> None:
        self._last_search, self._searched = Snapshot(pixels), time
        self._searches += 1
        for area in self._areas(pixels):
            most = MAX_HANDS + sum(area.overlap(region_around(hand)) > 0 for hand in self._hands[1:])
            for region in self._networks.detect_palms(pixels, area, threshold=0.4, most=most):
                if all(region.overlap(region_around(hand)) < 0.5 for hand in self._hands):
                    self._add(self._networks.read_hand(pixels, region))

    def _areas(self, pixels: np.ndarray) -> list[Region]:
        whole, face = Region.whole(pixels), self._signer.face
        faces = [*[face] * bool(face), *self._signer.others * (not self._signer.is_busy(self._chosen))]
        spaces = [space for each in faces if each and (space := _signing_space(each)).side < whole.side]
        if spaces and self._searches % 4:
            return spaces + [whole] * (len(spaces) < len(faces))
        if not self._hands and self._searches % 3 == 0:
            return [Region.whole(pixels, margin=1.6)]  # the detector misses a hand that fills the frame
        return [whole]

    def _search_thoroughly(self, pixels: np.ndarray, time: float) -> None:
        """As in a photo, for a dim hand or one that fills the frame. It costs ten searches, so it comes ever later."""
        self._thorough_due = time + self._thorough_wait
        if self._last_thorough and self._last_thorough.change(pixels, []) < _FIRST_HAND:
            return
        self._last_thorough, self._thorough_wait = Snapshot(pixels), min(2 * self._thorough_wait, _THOROUGH_LATEST)
        for hand, _ in search_thoroughly(self._networks, pixels):
            # A hand that the next frame would lose again needs the lifted picture.
            if not self._lifted and self._networks.read_hand(pixels, region_around(hand)).score < 0.8:
                self._lifted = self._networks.read_hand(colours.lift(pixels), region_around(hand)).score >= 0.8
            self._add(hand)
        self._lifted &= bool(self._hands)

    def _add(self, hand: Hand) -> None:
        if len(self._hands) < _MOST_FOLLOWED and self._is_new(hand):
            self._hands.append(replace(hand, id=self._identify(hand)))

    def _identify(self, hand: Hand) -> int:
        distances = [float(np.linalg.norm(old.centre - hand.centre)) for _, old in self._lost]
        if distances and min(distances) < NEAR * hand.size:
            return self._lost.pop(int(np.argmin(distances)))[1].id
        self._next_id += 1
        return self._next_id


def _signing_space(face: Face) -> Region:
    """A look at just this makes a small signer's hands as large to the detector as anyone's."""
    return Region(face.centre[0], face.centre[1] + 1.8 * face.width, _SIGNING_SPACE * face.width)
