"""What a user may give as a vocabulary, to a model's own labels."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from slr.errors import SlrError
from slr.labels import folded, normal

Wanted = str | os.PathLike[str] | Iterable[str]


def choose_labels(wanted: Wanted, labels: Sequence[str], subsets: Mapping[str, Sequence[str]], model: str) -> list[str]:
    """`wanted` is labels, a text of them with commas or lines between, a file of such text, or a subset's name."""
    if isinstance(wanted, os.PathLike):
        try:
            wanted = Path(wanted).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise SlrError(f"{wanted}: not a readable text file of labels in UTF-8") from error
    names = re.split(r"[,;\t\r\n]", wanted) if isinstance(wanted, str) else map(str, wanted)
    exact, loose = {normal(label): label for label in labels}, {_loosely(label): label for label in reversed(labels)}
    chosen, unknown = [], []
    for name in filter(None, (normal(name).strip('"') for name in names)):
        if label := exact.get(name) or loose.get(_loosely(name)):
            chosen.append(label)
        elif name in subsets:
            chosen += subsets[name]
        else:
            unknown.append(name)
    if unknown:
        near = [difflib.get_close_matches(_loosely(name), loose, 1) for name in unknown[:5]]
        named = [
            f"{name[:40]!r}" + (f" ({loose[like[0]]}?)" if like else "")
            for name, like in zip(unknown, near, strict=False)
        ]
        more = f", and {len(unknown) - 5} more" * (len(unknown) > 5)
        raise SlrError(f"{model} does not know {', '.join(named)}{more}")
    if not chosen:
        raise SlrError("the vocabulary has no labels")
    return list(dict.fromkeys(chosen))


def _loosely(label: str) -> str:
    """Glosses are often written as THANK-YOU."""
    return re.sub(r"(?<=.)[-_ ]+", " ", folded(label))
