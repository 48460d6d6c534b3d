"""The network for moving signs, from "Comparative Evaluation of LSTM and 3D CNN Models in a Hybrid System for
IoT-Enabled Sign-to-Text Translation in Deaf Communities"."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from slr.models.filters import z_score
from slr.recognition.inputs.motion import PRESENT

_SIDE = 32  # pixels of a drawn frame


class Cnn3d(nn.Module):
    """Takes (batch, frames, size, size, 3) RGB from 0 to 255, or (batch, size, 2, 21, 5) motion, which it draws."""

    def __init__(self, outputs: int, size: int, frames: int, dense: int = 448, batch_norm: bool = False) -> None:
        super().__init__()
        self.draws = not frames
        self.trunk = nn.Sequential()
        for inputs, filters in pairwise((3, 32, 64, 128)):
            norm = nn.BatchNorm3d(filters) if batch_norm else nn.Identity()
            self.trunk.append(nn.Sequential(nn.Conv3d(inputs, filters, 3, padding=1), nn.MaxPool3d(2), norm, nn.ReLU()))
        steps, side = (size, _SIDE) if self.draws else (frames, size)
        self.dense = nn.Sequential(nn.Flatten(), nn.Linear(128 * (steps // 8) * (side // 8) ** 2, dense), nn.ReLU())
        self.head = nn.Linear(dense, outputs)

    def forward(self, clip: Tensor) -> Tensor:
        frames = _draw(clip) if self.draws else z_score(clip.flatten(1, 2) / 255).reshape(clip.shape)
        return self.head(self.dense(self.trunk(frames.permute(0, 4, 1, 2, 3))))


def _draw(motion: Tensor) -> Tensor:
    """Three channels of dots: each hand at its place, and the leading hand enlarged. No skin or background is left."""
    places = (motion[..., :2] - motion.new_tensor([0, 1.2])) / 2.8
    lead = motion[:, :, :1, :, :2]
    spots = torch.cat([places, (lead - lead.mean(3, keepdim=True)) / 0.9], 2)
    present = motion[..., PRESENT, None]
    gaps = (spots[..., None] - torch.linspace(-1, 1, _SIDE, device=motion.device)) * (_SIDE / 2)
    glow = (-gaps * gaps).flatten(2).clamp(min=-20).exp().reshape(gaps.shape)  # LiteRT clamps five axes at most
    rows = glow[..., 1, :] * torch.cat([present, present[:, :, :1]], 2)
    return (rows.transpose(-1, -2) @ glow[..., 0, :]).tanh().permute(0, 1, 3, 4, 2) * 3
