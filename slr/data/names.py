"""What the names of files and folders say: a split, a signer or a label."""

import re
from functools import lru_cache
from pathlib import Path

from slr.labels import normal

_SPLITS = {
    "train": ("train", "training", "trainval"),
    "val": ("val", "valid", "validation", "validate", "dev", "eval", "evaluation"),
    "test": ("test", "testing"),
}
_SPLIT_WORDS = {word: split for split, words in _SPLITS.items() for word in words}
_HOLDERS = r"(?:data ?sets?|data|sets?|splits?|images?|imgs?|photos?|pictures?|pics|videos?|clips?|files?|samples?|dir)"
_SIGNER = r"(?:signer|user|person|subject|participant|volunteer|speaker)[ _-]?(?:\d+|(?<=[ _-])[a-z]\b)"
_FROM_A_CAMERA = re.compile(
    r"img|vid|dsc[nf]?|mvi|mov|pxl|gopr|untitled|(?:whatsapp|screen ?shot|screen recording|photo on|movie on)\b.*"
    r"|.*\d{6}.*|(?=.*\d)[0-9a-f]{12,}",  # a date or a hash
    re.IGNORECASE,
)
_UNTITLED = re.compile(rf"{_HOLDERS}|pic|frame|take|unknown|unlabell?ed|capture|recording", re.IGNORECASE)
_ADDITIONS = re.compile(
    r"(?:_(?:jpe?g|png|webp|bmp|mp4|mov))?\.rf\.\w+$"  # Roboflow's
    r"|[ ._-]?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?: -)? copy\b|[_-](?:train|val|test)(?=[ _\d-]*$)",
    re.IGNORECASE,
)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower())


@lru_cache
def split_named(name: str) -> str:
    """The split that a name such as Train_Data, asl_test or valset mentions, if it mentions just one."""
    words = [re.sub(rf"{_HOLDERS}$", "", word) for word in _words(name)]
    splits = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    return splits.pop() if len(splits) == 1 else ""


def is_only_a_split(name: str) -> bool:
    """Whether it could not be a sign's name, as "test" and "train station" could."""
    return bool(split_named(name) and re.search(rf"{_HOLDERS}$", " ".join(_words(name))))


def is_signer(name: str) -> bool:
    return bool(re.fullmatch(_SIGNER, name, re.IGNORECASE))


def is_untitled(name: str) -> bool:
    """Whether it more likely says what kind of file this is than what is signed."""
    return bool(_UNTITLED.fullmatch(name))


def label_and_signer(file: Path) -> tuple[str, str]:
    """From hello_01.mp4, A (3).jpg, 7-02.png or tea_signer2_1.mov. Either is empty if the name does not give it."""
    name = _ADDITIONS.sub("", normal(file.stem))
    signer = re.search(rf"(?<![a-z]){_SIGNER}", name, re.IGNORECASE)
    name = (name.replace(signer[0], "") if signer else name).strip(" ._-")
    if numbered := re.fullmatch(r"(\d{1,3})[ ._(-][\d ._()-]+", name):
        label = numbered[1]
    else:
        label = re.sub(r"^\d+[ ._-]+|(?:[\d ._-]|\(\d+\))+$", "", name)
    return "" if _FROM_A_CAMERA.fullmatch(label) else label, signer[0].casefold() if signer else ""
