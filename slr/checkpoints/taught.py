"""Signs that a user has taught: a few examples of each, as landmarks, on top of a base model.

It is one JSON file, and holds no code. Landmarks outlive a base model's weights, which embeddings would not.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from slr.checkpoints.strict import Strict, describe_faults
from slr.errors import CheckpointError
from slr.labels import normal

TAUGHT_FILE = "taught.json"  # inside a checkpoint or bundle, which is then the base
MOST_EXAMPLES, MOST_BYTES = 2000, 30_000_000
STEPS = 24  # of a dynamic example
UNIT = 100  # to a face's width in a dynamic example, or to a palm in a static one


def _label(given: str) -> str:
    if not (label := normal(given)) or any(ord(each) < 32 or each == "\x7f" for each in label):
        raise ValueError("a sign needs a name of ordinary text")
    return label


Label = Annotated[str, Field(max_length=60), AfterValidator(_label)]
Coordinate = Annotated[int, Field(ge=-30_000, le=30_000)]
Joints = Annotated[list[Coordinate], Field(min_length=63, max_length=63)]  # x, y and z of each
Hands = Annotated[list[Joints | None], Field(max_length=2)]


class Example(Strict):
    label: Label
    frames: list[Hands] = Field(min_length=1, max_length=STEPS)  # one, for a static sign
    seconds: float = Field(default=0, ge=0, le=3600)
    has_face: bool = False  # at the origin

    @property
    def is_static(self) -> bool:
        return len(self.frames) == 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (any(self.frames[0]) and any(self.frames[-1])) or self.is_static != (self.seconds == 0):
            raise ValueError("an example must start and end with a hand, and last some seconds unless it is one frame")
        return self


class Taught(Strict):
    format_version: Literal[1] = 1
    name: Label = "my-signs"
    base: str = Field(default="", max_length=60)  # a shipped model; empty inside its base's folder
    alone: bool = False  # the base's own labels type nothing
    terms: list[Annotated[str, Field(max_length=1000)]] = Field(default=[], max_length=100)  # the base's
    examples: list[Example] = Field(min_length=1, max_length=MOST_EXAMPLES)

    @classmethod
    def parse(cls, text: str | bytes, source: str) -> Taught:
        if len(text) > MOST_BYTES:
            raise CheckpointError(f"{source}: taught signs may take at most {MOST_BYTES // 10**6} MB")
        try:
            return cls.model_validate_json(text if isinstance(text, str) else text.decode("utf-8-sig", "replace"))
        except ValidationError as error:
            if any(fault["loc"] == ("format_version",) for fault in error.errors()):
                raise CheckpointError(f"{source}: not taught signs, or those of a newer slr") from error
            raise CheckpointError(f"{source}: not a file of taught signs ({describe_faults(error)})") from error

    def of_kind(self, *, static: bool) -> list[Example]:
        return [example for example in self.examples if example.is_static == static]
