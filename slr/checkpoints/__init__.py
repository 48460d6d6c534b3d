"""Checkpoints and bundles: their formats, and how they are found."""

from slr.checkpoints.formats import (
    BUNDLE_FILE,
    CONFIG_FILE,
    DYNAMIC_INPUTS,
    EXTERNAL_WEIGHTS,
    TRACKER_FOLDER,
    TRAINING_FILE,
    Bundle,
    Checkpoint,
    Config,
    Design,
    Format,
    Input,
    Member,
    Routed,
    Source,
    file_hash,
)
from slr.checkpoints.opening import AUTO, AUTO_PARTS, SHIPPED, open_checkpoints, shipped_names, weights_hash
from slr.checkpoints.strict import Strict, describe_faults

__all__ = [
    "AUTO",
    "AUTO_PARTS",
    "BUNDLE_FILE",
    "CONFIG_FILE",
    "DYNAMIC_INPUTS",
    "EXTERNAL_WEIGHTS",
    "SHIPPED",
    "TRACKER_FOLDER",
    "TRAINING_FILE",
    "Bundle",
    "Checkpoint",
    "Config",
    "Design",
    "Format",
    "Input",
    "Member",
    "Routed",
    "Source",
    "Strict",
    "describe_faults",
    "file_hash",
    "open_checkpoints",
    "shipped_names",
    "weights_hash",
]
