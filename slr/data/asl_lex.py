"""Facts from ASL-LEX 2.0, by Sehyr, Caselli, Cohen-Goldberg and Emmorey (2021), under CC BY-NC 4.0."""

import csv
import lzma
from pathlib import Path


def _rows() -> list[dict[str, str]]:
    with lzma.open(Path(__file__).with_name("asl_lex.csv.xz"), "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def sign_frequencies() -> dict[str, float]:
    """How often deaf signers say that they meet a sign, from 1 to 7. A gloss of several signs has the highest."""
    return {row["gloss"]: float(row["frequency"]) for row in _rows()}


def steady_handshapes() -> dict[str, list[str]]:
    """Of each gloss's signs that keep one handshape throughout."""
    return {row["gloss"]: row["handshapes"].split() for row in _rows()}


def descriptions() -> dict[str, tuple[str, str, str]]:
    """Each gloss's first handshape, its location and its topic, in ASL-LEX's codes. Empty where its signs differ."""
    return {row["gloss"]: (row["handshape"], row["location"], row["topic"]) for row in _rows()}
