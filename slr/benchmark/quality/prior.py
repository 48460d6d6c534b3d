"""Whether English harms what is not English: names and random letters, joined from one signer's real letters."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slr import Landmarks, Recognizer
from slr.data.samples import Sample
from slr.data.tracks import track
from slr.errors import DataError
from slr.landmarks import FrameLandmarks
from slr.leaderboard.scores import transcripts

_NAMES = """
AARAV ABEBE ADAEZE AILBHE AKIRA ALBERTO AMARA ARLO ASTRID BALTASAR BEATA BRUTUS CALLUM CARLOTA CATO CELESTE DARIUSZ
DESTA DORU ECATERINA ELODIE EMEKA ESRA FEMKE GAURAV GOSPA HALDOR HARUTO HOLGER IDRIS ILSE ISAURA KAVYA KWAME LARS LERATO
LUCA MALIK MARIT MATEUS MIRA NKECHI NOOR OLEG ORSOLYA OTYLA PETRU PRIYA QUIM RADU RASMUS RUTA SABELA SALMA SIOBHAN
TAMIRA TERHO TOBIAS ULRIKE URSULA VESNA WANGARI XIMENA YARA YUSRA
"""
_RANDOM, _TAKES = 50, 1  # strings for each signer, and takes of each name
_RATE = 30

Letters = dict[str, list[list[FrameLandmarks]]]  # each one's takes


def measure(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Character errors with the prior and without, from landmarks."""
    plain, rng = recognizer.without_prior(), random.Random(0)
    texts: dict[str, list[tuple[str, Landmarks]]] = {"names": [], "random": []}
    for letters in _cut(plain, samples).values():
        names = [name for name in _NAMES.split() if set(name) <= set(letters)] * _TAKES
        codes = ["".join(rng.choices(sorted(letters), k=rng.randint(3, 7))) for _ in range(_RANDOM)]
        for kind, own in (("names", names), ("random", codes)):
            texts[kind] += [(text, _joined(text, letters, rng)) for text in own]
    if not texts["random"]:
        raise DataError("no clip here could be cut into its letters")
    return {
        kind: {"words": len(own)}
        | {
            name: transcripts([(text, reader.predict(hands).text) for text, hands in own]).character_error_rate
            for name, reader in (("with_prior", recognizer), ("without_prior", plain))
        }
        for kind, own in texts.items()
        if own
    }


def _cut(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Letters]:
    """By signer. A clip is used if it is read as so many letters, rightly or not, which then say where to cut."""
    found = defaultdict[str, Letters](lambda: defaultdict(list))
    for sample, load in zip(samples, track(samples), strict=True):
        signs = recognizer.predict(landmarks := load()).signs
        for letter, sign in zip(sample.label, signs, strict=False):
            if len(signs) == len(sample.label) > 1 and letter not in "JZ":
                frames = [frame for frame in landmarks if frame.hands and sign.start < frame.time <= sign.end]
                found[sample.signer][letter].append(frames)
    return found


def _joined(text: str, letters: Letters, rng: random.Random) -> Landmarks:
    """Each take's higher hand is moved to one place and size, and slid aside for a double."""
    frames, slide = list[FrameLandmarks](), 0
    for before, letter in zip(" " + text, text, strict=False):
        slide = 1 - slide if letter == before else slide
        hands = [min(frame.hands, key=lambda hand: hand.centre[1]) for frame in rng.choice(letters[letter])]
        centre, size = np.median([hand.centre for hand in hands], 0), np.median([hand.size for hand in hands])
        for hand in hands:
            points = 100 * ((hand.points - (*centre, 0)) / size + (slide, 0, 0))
            frames.append(FrameLandmarks(len(frames) / _RATE, (replace(hand, points=points, id=1),)))
    return Landmarks.of(frames)
