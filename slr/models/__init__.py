"""The architectures, one to a file. Each takes the number of outputs, then its own settings."""

from dataclasses import dataclass

from torch import nn

from slr.checkpoints import Input
from slr.models.crop_cnn import CropCnn
from slr.models.joint_mlp import JointMlp
from slr.models.motion_net import MotionNet


@dataclass(frozen=True)
class Architecture:
    build: type[nn.Module]
    input: Input


ARCHITECTURES = {
    "joint-mlp": Architecture(JointMlp, "points"),
    "crop-cnn": Architecture(CropCnn, "crop"),
    "motion-net": Architecture(MotionNet, "motion"),
}
