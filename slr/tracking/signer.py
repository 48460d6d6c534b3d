"""Tells the signer from other people in view: it is whoever's raised hands have moved most of late."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from slr.landmarks.types import MAX_HANDS, PALMS_A_FACE, Face, Hand
from slr.tracking.networks import Networks
from slr.tracking.region import Region

_FACE_EVERY, _OTHERS_EVERY = 0.3, 2.0  # seconds between looks at the signer's face, and for other faces
_FACE_MEMORY = 3.0  # hands cover the face in many signs
_MOST_PEOPLE = 4
_REACH = 4.0  # face widths to the side
_TREMOR = 0.22  # palms that a still hand's joints may seem to move
_EFFORT_MEMORY = 2.0  # seconds
_BUSY = 0.15  # palms of effort


@dataclass(eq=False)
class _Person:
    face: Face | None  # None for the owner of hands that are near no face
    sightings: deque[tuple[float, Face]] = field(default_factory=lambda: deque(maxlen=5))
    missed: bool = False  # at the last look
    effort: float = 0.0


@dataclass
class _Activity:
    anchor: Hand  # where the hand last was, tremor aside
    owner: _Person | None = None
    effort: float = 0.0


class Signer:
    def __init__(self, networks: Networks, *, faces: bool) -> None:
        self._networks, self._faces = networks, faces
        self._people: list[_Person] = []
        self._signer = self._faceless = _Person(None)
        self._activity: dict[int, _Activity] = {}
        self._looked = self._looked_around = self._time = -math.inf

    def afresh(self) -> Signer:
        return Signer(self._networks, faces=self._faces)

    @property
    def face(self) -> Face | None:
        return self._signer.face

    @property
    def others(self) -> list[Face]:
        return [person.face for person in self._people if person.face and person is not self._signer]

    def is_busy(self, hands: Sequence[Hand]) -> bool:
        return any(self._activity[hand.id].effort > _BUSY for hand in hands if hand.id in self._activity)

    def look(self, pixels: np.ndarray, time: float, hands: Sequence[Hand]) -> None:
        """Finds the faces, a few times a second."""
        if not self._faces or time - self._looked < _FACE_EVERY:
            return
        self._looked = time
        if self.face:
            self._signer.missed = True
            self._look_closely(pixels, time, self.face, hands, self._signer)
        if not self.face or self._signer.missed or time - self._looked_around >= _OTHERS_EVERY:
            self._looked_around = time
            # A face that is too small for a look at the whole picture shows in a look above its hand.
            strays = [hand for hand in hands if self.is_busy([hand]) and self._is_far(hand)]
            above = [Region(hand.centre[0], hand.centre[1] - 2 * hand.size, 10 * hand.size) for hand in strays[:1]]
            for region in (Region.whole(pixels), *above):
                for rough in self._networks.detect_faces(pixels, region, _MOST_PEOPLE):
                    if not any(_same(rough, each.face) and each.sightings[-1][0] == time for each in self._people):
                        self._look_closely(pixels, time, rough, hands)
        self._people = [person for person in self._people if time - person.sightings[-1][0] < _FACE_MEMORY]
        if self._signer not in self._people and not (self._signer is self._faceless and self.is_busy(hands)):
            self._signer = max(self._people, key=lambda each: each.sightings[-1][1].width, default=self._faceless)

    def _is_far(self, hand: Hand) -> bool:
        return all(_distance(hand, person.face) > _REACH / 2 for person in self._people)

    def _look_closely(
        self, pixels: np.ndarray, time: float, rough: Face, hands: Sequence[Hand], expected: _Person | None = None
    ) -> None:
        """A close look gives the same measure whatever the framing. `expected` may have moved a little."""
        found = self._networks.detect_faces(
            pixels, Region(rough.centre[0], rough.centre[1], 5 * max(rough.width, 4)), 3
        )
        if not found:
            return
        face = min(found, key=lambda each: float(np.linalg.norm(each.centre - rough.centre)))
        if (person := next((each for each in self._people if _same(face, each.face)), None)) is None:
            if any(_is_part_of(face, hand) for hand in hands):
                return
            if (person := expected) is None:
                self._people.append(person := _Person(None))
            person.sightings.clear()
        elif time - person.sightings[-1][0] > 1.5 * _FACE_EVERY and not any(_is_part_of(face, hand) for hand in hands):
            person.sightings.clear()  # back from out of view, and so maybe not where it was
        person.sightings.append((time, face))
        recent = [seen for when, seen in person.sightings if time - when < _FACE_MEMORY]
        centre, width = np.median([seen.centre for seen in recent], axis=0), np.median([seen.width for seen in recent])
        person.face, person.missed = Face(centre, float(width)), False

    def choose(self, hands: Sequence[Hand], time: float) -> tuple[Hand, ...]:
        """The signer's among everyone's hands."""
        fading, self._time = math.exp((self._time - time) / _EFFORT_MEMORY), time
        everyone = [*self._people, self._faceless]
        for person in everyone:
            person.effort *= fading
        self._activity = {hand.id: self._activity.get(hand.id) or _Activity(hand) for hand in hands}
        raised = set()
        for hand in hands:
            activity = self._activity[hand.id]
            owner = self._owner(hand, activity.owner)
            if activity.owner is self._faceless is self._signer:  # its face has been found since
                self._signer = owner
                owner.effort = max(owner.effort, self._faceless.effort)
            moved = np.sort(np.linalg.norm((hand.points - activity.anchor.points)[:, :2], axis=1))[-4] / hand.size
            if moved := float(moved) * (moved > _TREMOR):
                activity.anchor = hand
            activity.owner, activity.effort = owner, activity.effort * fading + moved
            if hand.is_raised(owner.face):
                owner.effort += moved
                raised.add(owner)
        rival = max(raised, key=lambda person: person.effort, default=self._signer)
        vacant = self._signer not in raised and (self._signer.effort < _BUSY or self._signer.missed or not self.face)
        if vacant or rival.effort > 1.5 * self._signer.effort + _TREMOR:
            self._signer = rival
        own = [hand for hand in hands if self._activity[hand.id].owner is self._signer]
        busiest = sorted(own, key=lambda hand: (not self.is_busy([hand]), -hand.id))[:MAX_HANDS]
        return tuple(hand for hand in own if any(hand is each for each in busiest))

    def _owner(self, hand: Hand, before: _Person | None) -> _Person:
        def cost(person: _Person) -> float:
            assert person.face
            misfit = abs(math.log(PALMS_A_FACE * hand.size / max(person.face.width, 1)))
            stale = person.missed and any(each.sightings[0][0] > person.sightings[-1][0] for each in self._people)
            loyalty = 0.7 * (person is before) + 0.3 * (person is self._signer)
            return _distance(hand, person.face) + misfit + 3 * stale - loyalty

        near = [person for person in self._people if person is before or _distance(hand, person.face) < _REACH]
        return min(near, key=cost, default=self._faceless)


def _distance(hand: Hand, face: Face | None) -> float:
    """From its wrist to the middle of that person's body, in face widths. A hand near the camera swings further."""
    assert face
    return abs(float(hand.points[0, 0] - face.centre[0])) / max(face.width, PALMS_A_FACE * hand.size)


def _same(one: Face, other: Face | None) -> bool:
    assert other
    return bool(np.linalg.norm(one.centre - other.centre) < 0.9 * other.width and 0.6 < one.width / other.width < 1.6)


def _is_part_of(face: Face, hand: Hand) -> bool:
    """With no face in view, the detector may take a fist, or even a fingertip, for one."""
    return bool(np.linalg.norm(hand.centre - face.centre) < hand.size or face.width < 0.4 * hand.size)
