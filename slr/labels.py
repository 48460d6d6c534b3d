"""Labels as text. One label has several encodings: macOS names a folder Ñ with N and a combining tilde."""

import re
import unicodedata

# Pasted text carries these unseen: NUL, zero-width space, byte order mark, marks of direction. Joiners are spelling.
_UNSEEN = dict.fromkeys([0, 0x200B, 0xFEFF, 0x200E, 0x200F, 0x061C, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def normal(label: str) -> str:
    """The one form in which labels are learned and compared."""
    return " ".join(unicodedata.normalize("NFC", label.translate(_UNSEEN)).split())


def folded(label: str) -> str:
    """For comparing without regard to case. `casefold` would also merge Maße with Masse."""
    return normal(label.lower())


def squeezed(label: str) -> str:
    """For matching a model's labels to a data set's, which may lack their spaces and marks: big/large is biglarge."""
    return "".join(letter for letter in folded(label) if letter not in " -_/()") or label


def printable(text: str) -> str:
    """Without the line breaks and control characters that a terminal would obey."""
    return "".join(
        " " if unicodedata.category(letter) in ("Cc", "Zl", "Zp") else letter for letter in text.translate(_UNSEEN)
    )


def printable_lines(text: str) -> str:
    """The same for text whose line breaks and tabs are our own."""
    return "".join(
        part if part in "\n\t" else printable(part) for part in re.split("([\n\t])", text.replace("\r\n", "\n"))
    )


def letters(text: str) -> list[str]:
    """What a reader takes for its letters, each of which may be several code points, as कि is."""
    if text.isascii():
        return list(text)
    import regex  # slow to import, and most models never need it

    return regex.findall(r"\X", text)
