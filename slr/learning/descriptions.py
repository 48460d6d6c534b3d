"""Handshapes and locations in words."""

from functools import cache

from slr.data.asl_lex import descriptions

FISTS = (
    "Five fists differ by the thumb. S: across the front of the fingers. T: under one finger. N: under two. "
    "M: under three. E: across the palm, with the fingertips curled down onto it."
)
_LETTERS = {
    "A": "A fist, with the thumb straight up its side.",
    "B": "Four fingers up and together, the thumb across the palm.",
    "C": "Fingers and thumb curve into a C.",
    "D": "The index finger points up; the other fingertips meet the thumb.",
    "E": "The fingertips curl down onto the thumb, which lies across the palm.",
    "F": "Index finger and thumb touch; the other three are up and apart.",
    "G": "Index finger and thumb point sideways, a little apart.",
    "H": "Index and middle fingers point sideways, together.",
    "I": "The little finger points up from a fist.",
    "J": "Make an I, and draw a J with the little finger.",
    "K": "The index finger is up and the middle one forward, with the thumb between them.",
    "L": "The index finger is up and the thumb out.",
    "M": "A fist, with the thumb under three fingers.",
    "N": "A fist, with the thumb under two fingers.",
    "O": "All the fingertips meet the thumb in a ring.",
    "P": "A K, tipped so that the middle finger points down.",
    "Q": "A G, pointing down.",
    "R": "Index and middle fingers are up and crossed.",
    "S": "A fist, with the thumb across the front of the fingers.",
    "T": "A fist, with the thumb under the index finger.",
    "U": "Index and middle fingers are up and together.",
    "V": "Index and middle fingers are up and apart.",
    "W": "Three fingers are up and apart.",
    "X": "The index finger is a hook.",
    "Y": "Thumb and little finger are out.",
    "Z": "Draw a Z with the index finger.",
    "0": "All the fingertips meet the thumb in a ring.",
    "1": "The index finger is up.",
    "2": "Index and middle fingers are up and apart.",
    "3": "Thumb, index and middle fingers are out.",
    "4": "Four fingers are up and apart, the thumb across the palm.",
    "5": "All five are out and apart.",
    "6": "The thumb touches the little finger.",
    "7": "The thumb touches the ring finger.",
    "8": "The thumb touches the middle finger.",
    "9": "The thumb touches the index finger.",
}
_HANDSHAPES = {
    "1": "the index finger out",
    "5": "all fingers spread",
    "a": "a fist with the thumb beside it or up",
    "s": "a fist",
    "open_b": "a flat hand, thumb out",
    "closed_b": "a flat hand, thumb in",
    "flat_b": "a flat hand, bent at the knuckles",
    "curved_5": "a claw",
    "baby_o": "index finger and thumb pinched",
    "flat_o": "all fingertips pinched",
    "open_8": "fingers spread, the middle one bent in",
    "bent_1": "a hooked index finger",
    "bent_v": "two hooked fingers",
    "h": "two fingers together",
    "p": "as for the letter K",
    "horns": "index and little fingers out",
    "ily": "thumb, index and little fingers out",
}
_LOCATIONS = {
    "in front of the body": "Neutral BodyAway",
    "near the head": "HeadAway",
    "above the head": "HeadTop",
    "at the forehead": "Forehead",
    "by the eye": "Eye",
    "at the cheek or nose": "CheekNose",
    "at the mouth": "Mouth UpperLip",
    "at the chin": "Chin",
    "under the chin": "UnderChin",
    "at the neck": "Neck",
    "at the shoulder": "Shoulder",
    "at the chest": "TorsoTop Clavicle",
    "at the stomach": "TorsoMid TorsoBottom",
    "at the waist": "Waist Hips",
    "on the other palm": "Palm Heel",
    "on the back of the other hand": "PalmBack",
    "near the other hand": "HandAway",
    "at the other hand's fingers": "FingerRadial FingerTip FingerBack FingerFront FingerUlnar",
    "at the other wrist": "WristBack WristFront",
    "at the other arm": "ForearmUlnar ForearmBack ForearmFront UpperArm ElbowBack ArmAway",
}
_PLACES = {code: words for words, codes in _LOCATIONS.items() for code in codes.split()}
_described = cache(descriptions)


def describe_letter(text: str) -> str:
    return _LETTERS.get(text, "Spelled letter by letter. It may also have a sign.")


def describe_sign(gloss: str) -> str:
    handshape, location, _ = _described().get(gloss, ("", "", ""))
    *manner, name = handshape.split("_")
    usual = f"{' '.join(manner)} {name.upper()}" if manner else name and f"as for {name.upper()}"
    facts = {"Handshape": _HANDSHAPES.get(handshape, usual), "Place": _PLACES.get(location)}
    return " ".join(f"{what}: {words}." for what, words in facts.items() if words)


def topic_of(gloss: str) -> str:
    return _described().get(gloss, ("", "", ""))[2]
