"""The network for held signs, from "Comparative Evaluation of LSTM and 3D CNN Models in a Hybrid System for
IoT-Enabled Sign-to-Text Translation in Deaf Communities"."""

import torch
from torch import Tensor, nn

from slr.landmarks.types import PALM


class LandmarkLstm(nn.Module):
    """Takes (batch, frames, 21, 3) joints of one hand."""

    def __init__(self, outputs: int, dropout: float = 0.2) -> None:
        super().__init__()
        self.first, self.second = nn.LSTM(63, 128, batch_first=True), nn.LSTM(128, 64, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.dense = nn.Sequential(nn.Dropout(dropout), nn.Linear(64, 64), nn.ReLU())
        self.head = nn.Linear(64, outputs)

    def forward(self, joints: Tensor) -> Tensor:
        centred = joints - joints[:, :, PALM].mean(2, keepdim=True)
        shapes = centred / ((centred * centred).mean((2, 3), keepdim=True).sqrt() + 1e-6)
        if not self.training:  # so that either hand works
            shapes = torch.cat([shapes, shapes * shapes.new_tensor([-1, 1, 1])])
        scores = self.head(self.dense(self.second(self.dropout(self.first(shapes.flatten(2))[0]))[0][:, -1]))
        return scores.reshape(-1, joints.shape[0], scores.shape[1]).mean(0)
