"""Ready-made lessons. Signs are in lower case, and what is to be spelled in capitals."""

import re
import string
from functools import cache

from slr.labels import folded
from slr.learning import dictionary
from slr.learning.descriptions import topic_of

_LENGTH, MOST_PROMPTS = 10, 50
_FIRST_SIGNS = "hello,thank you,please,sorry,yes,no,name,help,love,friend"
_TOPICS = {  # ASL-LEX's
    "People": "People",
    "Food and drink": "Food and Drink",
    "Animals": "Animals",
    "Actions": "Action Signs",
    "Describing": "Descriptive Signs",
    "Thoughts and feelings": "Mental State Terms",
    "Time": "Signs About Time",
    "Questions": "Question Signs",
    "Clothes": "Clothing",
    "At home": "Furniture and Rooms",
    "Outside": "Outside Things and Places to Go",
}
_DRILLS = {
    "The alphabet": string.ascii_uppercase,
    "Digits": string.digits,
    "Look-alike letters": "ASTNMEURVK",
    "Spell short words": ["CAB", "OWL", "SKY", "FIX", "HUG", "WEB", "LIP", "VAN"],
    "Spell doubles": ["ALL", "EGG", "BOOK", "OFF", "BEE", "JAZZ"],
}


@cache
def lessons() -> dict[str, list[str]]:
    signs = dictionary.signs()
    first = {"First signs": [sign for sign in _FIRST_SIGNS.split(",") if sign in signs]}
    topics = {name: [sign for sign in signs if topic_of(sign) == topic][:_LENGTH] for name, topic in _TOPICS.items()}
    return first | {name: list(prompts) for name, prompts in _DRILLS.items()} | topics


def lesson(wanted: str) -> tuple[str, list[str]]:
    """By its name, or from prompts with commas between. What cannot be shown is left out."""
    for name, prompts in lessons().items():
        if folded(name) == folded(wanted):
            return name, prompts
    entries = (dictionary.entry(text[:60].strip()) for text in re.split("[,\n]", wanted)[:MOST_PROMPTS])
    return "Your lesson", [entry.label for entry in entries if entry]
