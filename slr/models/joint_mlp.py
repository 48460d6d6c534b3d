"""A residual MLP on one hand's joints, bones and joint-to-joint distances."""

import torch
from torch import Tensor, nn

from slr.landmarks.types import BONES, PALM


class JointMlp(nn.Module):
    """Takes (batch, 21, 3) joints. It averages over a hand and its mirror image, so both score the same."""

    def __init__(self, outputs: int, width: int = 192, dropout: float = 0.3, depth: bool = True) -> None:
        """Without `depth`, z is ignored."""
        super().__init__()
        self.dimensions = 3 if depth else 2
        self.shape = HandShape(self.dimensions, pairs=torch.triu_indices(21, 21, 1).T.tolist())
        features = self.shape.features
        self.stem = nn.Sequential(nn.BatchNorm1d(features), nn.Linear(features, width))
        # One block: a graph with two crashes OpenVINO 2026.5.
        self.block = nn.Sequential(
            nn.BatchNorm1d(width), nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Dropout(dropout),
            nn.Linear(width, width),
        )  # fmt: skip
        self.head = nn.Sequential(nn.BatchNorm1d(width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, outputs))

    def forward(self, joints: Tensor) -> Tensor:
        if self.training:
            return self._score(joints)
        both = self._score(torch.cat([joints, joints * joints.new_tensor([-1, 1, 1])]))
        return both.reshape(2, joints.shape[0], -1).mean(0)

    def _score(self, joints: Tensor) -> Tensor:
        hidden = self.stem(self.shape(joints[..., : self.dimensions]))
        return self.head(hidden + self.block(hidden))


class HandShape(nn.Module):
    """(..., 21, dimensions) points to features that do not depend on the hand's place or size."""

    differences: Tensor

    def __init__(self, dimensions: int, pairs: list[list[int]]) -> None:
        super().__init__()
        one_hot = torch.eye(21)
        rows = [one_hot - one_hot[PALM].mean(0), torch.stack([one_hot[b] - one_hot[a] for a, b in [*BONES, *pairs]])]
        self.register_buffer("differences", torch.cat(rows).T.contiguous(), persistent=False)
        self.sizes = [21, len(BONES), len(pairs)]
        self.features = (21 + len(BONES)) * dimensions + len(pairs)

    def forward(self, points: Tensor) -> Tensor:
        with torch.autocast(points.device.type, enabled=False):  # bf16 is too coarse for positions
            centred, bones, spans = (points.transpose(-1, -2) @ self.differences).split(self.sizes, dim=-1)
        lengths = _length(bones)
        size = lengths.mean(-1, keepdim=True) * 3
        parts = [centred / size, bones / (lengths + 0.03 * size), _length(spans) / size]
        return torch.cat([part.flatten(-2) for part in parts], dim=-1)


def _length(vectors: Tensor) -> Tensor:
    return (vectors * vectors).sum(-2, keepdim=True).sqrt() + 1e-6
