"""The architectures, one to a file. Each takes the number of outputs, maybe its input's size, then settings."""

import inspect
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict, create_model
from safetensors.torch import load_file
from torch import nn

from slr.checkpoints import Checkpoint, Design, Input, Member
from slr.errors import CheckpointError
from slr.models.cnn_3d import Cnn3d
from slr.models.crop_cnn import CropCnn
from slr.models.ct_net import CtNet
from slr.models.dual_path import DualPath
from slr.models.ect import Ect
from slr.models.gwo_ctransnet import GwoCTransNet
from slr.models.joint_mlp import JointMlp
from slr.models.lstm import LandmarkLstm
from slr.models.motion_net import MotionNet
from slr.models.sign_net import SignNet
from slr.models.storage import unpack
from slr.models.timm_classifier import TimmClassifier
from slr.models.two_stage import FeaturesSvm, FeaturesXgboost

_GIVEN = ("outputs", "size", "frames")
_STILLS: tuple[Literal["crop"], Literal["frame"]] = ("crop", "frame")


@dataclass(frozen=True)
class Architecture:
    module: type[nn.Module]
    inputs: tuple[Input, ...]  # the first is the default

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.module).parameters)

    def check(self, settings: dict[str, Any]) -> None:
        """Raises a ValueError unless the settings have the names and types in the module's signature."""
        fields: dict[str, Any] = {n: (p.annotation, p.default) for n, p in self.parameters.items() if n not in _GIVEN}
        if unknown := sorted(set(settings) - set(fields)):
            raise ValueError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(fields)}")
        create_model("Settings", __config__=ConfigDict(strict=True), **fields)(**settings)


ARCHITECTURES = {
    "joint-mlp": Architecture(JointMlp, ("points",)),
    "crop-cnn": Architecture(CropCnn, _STILLS),
    "motion-net": Architecture(MotionNet, ("motion",)),
    "sign-net": Architecture(SignNet, ("motion",)),
    "ct-net": Architecture(CtNet, _STILLS),
    "dual-path": Architecture(DualPath, _STILLS),
    "gwo-ctransnet": Architecture(GwoCTransNet, (*_STILLS, "clip")),
    "ect": Architecture(Ect, ("clip", *_STILLS)),
    "lstm": Architecture(LandmarkLstm, ("trail",)),
    "3d-cnn": Architecture(Cnn3d, ("clip", "motion")),
    "timm": Architecture(TimmClassifier, _STILLS),
    "features-svm": Architecture(FeaturesSvm, _STILLS),
    "features-xgboost": Architecture(FeaturesXgboost, _STILLS),
}


def build(design: Design, outputs: int, **overrides: Any) -> nn.Module:
    """`overrides` apply only to architectures that have such a setting."""
    architecture = ARCHITECTURES[design.architecture]
    given = {"outputs": outputs, "size": design.size, "frames": design.frames, **overrides}
    return architecture.module(**design.settings | {n: v for n, v in given.items() if n in architecture.parameters})


def restore(checkpoint: Checkpoint, member: Member) -> nn.Module:
    """One of a checkpoint's networks in torch, with the weights that recognition runs."""
    if checkpoint.bundle:
        raise CheckpointError(
            f"{checkpoint.name}: a bundle only recognises; use its source, {checkpoint.bundle.source}"
        )
    model = build(member, len(checkpoint.config.labels) + 1, pretrained=False)
    model.load_state_dict(unpack(load_file(checkpoint.folder / member.weights_file)))
    return model.eval()
