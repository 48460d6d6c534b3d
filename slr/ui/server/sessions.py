"""What one connection to the live socket does with its frames and commands."""

from typing import Annotated, Any, Literal, Protocol

import numpy as np
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from slr import Recognizer, SlrError
from slr.checkpoints import AUTO, WORDS, Strict
from slr.checkpoints.taught import Label
from slr.learning import exercises
from slr.recognition.results import SeenHand
from slr.ui.catalogue import Catalogue, narrowed, with_visitors_signs
from slr.ui.server import limits

Reply = dict[str, Any]

_PIECES = TypeAdapter(list[Annotated[str, StringConstraints(pattern=r"^ ?\S(.*\S)?$")]])
_READY = 0.8  # seconds after an exercise is set, in which the hand comes back from the button


class Session(Protocol):
    def see(self, pixels: np.ndarray, time: float) -> Reply: ...

    def obey(self, command: str) -> Reply: ...


class Reading:
    """The Live tab's. A reply has the text's `pieces` after a command or a change."""

    def __init__(self, recognizer: Recognizer) -> None:
        recognizer.tracker()  # compiled now, so that no frame waits for it
        self._recognizer, self._stream, self._sent = recognizer, recognizer.stream(), ""

    def see(self, pixels: np.ndarray, time: float) -> Reply:
        update = self._stream.push(pixels, time)
        changed, self._sent = update.text != self._sent, update.text
        return {
            "time": update.time,
            "text": update.text,
            "hands": list(map(_drawn, update.hands)),
            "guesses": [(label, round(probability, 3)) for label, probability in update.guesses.items()],
            "holding": update.holding,
            "progress": round(update.progress, 2),
            "status": update.status,
            "offered": update.offered,
        } | ({"pieces": self._stream.pieces} if changed else {})

    def obey(self, command: str) -> Reply:
        stream = self._stream
        match command.partition(" "):
            case ("backspace", "", _):
                stream.backspace()
            case ("clear", "", _):
                stream.clear()
            case ("finish", "", _):  # reads the sign under way
                stream.finish()
            case ("choose", " ", label):
                if label in stream.offered:  # or else a new sign has come since the click
                    stream.choose(label)
            case ("resume", " ", pieces):  # of an earlier connection's transcript
                stream.resume(_pieces(pieces))
            case ("taught", " ", settings):  # starts afresh: the visitor's signs, then a line of vocabulary
                signs, _, vocabulary = settings.partition("\n")
                self._stream = narrowed(with_visitors_signs(self._recognizer, signs), vocabulary).stream()
                return {"text": ""}
            case _:
                raise SlrError("A command must be one of: backspace, clear, finish, choose, resume, taught.")
        self._sent = stream.text
        return {"text": stream.text, "pieces": stream.pieces} | ({"finished": True} if command == "finish" else {})


class _Order(Strict):
    number: int = Field(ge=0, lt=2**31)  # which comes back with the outcome
    kind: Literal["look up", "practise", "record shape", "record sign", "rest"]
    label: Label = "?"


class Learning:
    """The Learn tab's. Its one command is an `_Order` in JSON."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._tracker = catalogue, catalogue.recognizer(AUTO).tracker()
        self._exercise: exercises.Exercise | None = None
        self._number, self._time = 0, -np.inf
        self._from: float | None = None

    def see(self, pixels: np.ndarray, time: float) -> Reply:
        if not self._time <= time < np.inf:
            raise SlrError("A frame's time must be a number that never goes back.")
        frame, self._time = self._tracker.update(pixels, time), time
        self._from = time + _READY if self._from is None else self._from
        reply: Reply = {"time": time, "hands": [_drawn(SeenHand.of(hand, frame)) for hand in frame.hands]}
        if self._exercise and time >= self._from and (outcome := self._exercise.update(frame)):
            self._exercise = None
            reply["outcome"] = vars(outcome) | {
                "number": self._number,
                "matches": [match.to_dict() for match in outcome.matches],
                "example": outcome.example and outcome.example.model_dump(),
            }
        return reply

    def obey(self, command: str) -> Reply:
        try:
            order, model = _Order.model_validate_json(command), self._catalogue.recognizer
        except ValidationError:
            raise SlrError("That is no exercise, or its name is blank or longer than 60 characters.") from None
        self._number, self._from, self._exercise = order.number, None, None
        if order.kind == "look up":
            self._exercise = exercises.Lookup(model(WORDS))
        elif order.kind == "practise":
            self._exercise = exercises.practice(order.label, model(WORDS), model("letters"), model("digits"))
        elif order.kind != "rest":
            self._exercise = exercises.Recording(order.label, static=order.kind == "record shape")
        return {}


def _pieces(listed: str) -> list[str]:
    if len(listed) > limits.TRANSCRIPT_CHARACTERS:
        raise SlrError("The transcript is too long to go on with. Copy it, clear it and start again.")
    try:
        return _PIECES.validate_json(listed)
    except ValidationError:
        raise SlrError("resume takes a JSON list of texts.") from None


def _drawn(hand: SeenHand) -> Reply:
    return {"points": hand.points.round(4).tolist(), "label": hand.label, "signing": hand.signing}
