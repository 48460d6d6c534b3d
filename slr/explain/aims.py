"""What a question asks of one sign: a score to explain, and the same in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from slr.errors import SlrError
from slr.explain.passages import Passage
from slr.explain.probe import Goal, margin
from slr.explain.results import Question
from slr.labels import folded


@dataclass(frozen=True)
class Aim:
    label: str
    words: str
    goal: Goal | None  # None for a label that a rule reads, and no network
    remark: str = ""  # why the rival was left out


def with_known_labels(question: Question, labels: Sequence[str], model: str) -> Question:
    """Spelled as the model spells them. Case counts only where it tells two labels apart."""
    spelled = {folded(label): label for label in reversed(labels)} | {label: label for label in labels}

    def known(name: str | None) -> str | None:
        if name and name not in spelled and folded(name) not in spelled:
            raise SlrError(f"{model} has no label {name!r} for such a file")
        return spelled.get(name) or spelled[folded(name)] if name else None

    label, versus = known(question.label), known(question.versus)
    if label and label == versus:
        raise SlrError(f"it is {label} that is being explained; choose another label to set against it")
    return replace(question, label=label, versus=versus)


def aim_at(passage: Passage, question: Question) -> Aim:
    """A rival that does not apply to this sign is left out, since it may to the clip's other signs."""
    sign, labels = passage.sign, passage.classifier.labels
    label, versus, remark = question.label or sign.label, question.versus, ""
    names = [sign.label, *sign.synonyms]
    same = names if label in names else [label]
    if versus in same:
        versus, remark = None, f"This sign is {versus}, so it is set against all others."
    elif versus and versus not in labels:
        versus, remark = None, f"The network that reads {label} does not score {versus}."
    shares = dict(zip(labels, passage.probabilities.tolist(), strict=False))
    shares |= sign.guesses | dict.fromkeys(names, sign.confidence)

    def scored(name: str) -> str:
        return f"{name} ({shares.get(name, 0):.0%})"

    words = ", not ".join(map(scored, filter(None, (label, versus))))
    if label in names:
        words = words if passage.typed else f"perhaps {words}"
    elif passage.typed and versus not in names:  # a question never hides the answer
        words += f", in place of {scored(sign.label)}"
    if label not in labels:
        return Aim(label, words, None)
    own, *synonyms = map(labels.index, same)
    return Aim(label, words, margin(own, labels.index(versus) if versus else None, synonyms), remark)
