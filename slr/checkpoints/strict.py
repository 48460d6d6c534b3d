"""Stored settings whose keys are checked."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def describe_faults(error: ValidationError) -> str:
    """Each fault, with the key that it is under."""
    plain = {"extra_forbidden": "unknown key", "missing": "missing"}
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {plain.get(fault['type'], fault['msg'])}" for fault in error.errors()
    )
