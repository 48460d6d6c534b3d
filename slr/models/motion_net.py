"""Depthwise convolutions and attention over time, on both hands' shape, place and movement."""

import itertools

import torch
from timm.layers import DropPath
from torch import Tensor, nn

from slr.models.joint_mlp import HandShape
from slr.models.transformer import Attention
from slr.recognition.inputs.motion import HAS_FACE, PRESENT

_LANDMARKS = [0, 4, 8, 12, 20, 9]  # wrist, four fingertips, and the middle of the knuckles
_PAIRS = [[*pair] for pair in itertools.combinations([0, 4, 8, 12, 16, 20], 2)] + [
    [4, joint] for joint in (5, 6, 10, 14)
]


class MotionEncoder(nn.Module):
    def __init__(self, width: int, blocks: str, depth: bool, dropout: float) -> None:
        """`blocks` spells out the layers: c for convolution, a for attention. Without `depth`, z is ignored."""
        super().__init__()
        self.dimensions = 3 if depth else 2
        self.shape = HandShape(self.dimensions, _PAIRS)
        self.hand = nn.Sequential(nn.Linear(self.shape.features, width), nn.GELU(), nn.Linear(width, width // 2))
        places = 2 * (2 * 2 * len(_LANDMARKS) + 2) + 3 * len(_LANDMARKS)
        self.place = nn.Sequential(nn.Linear(places, width), nn.GELU(), nn.Linear(width, width))
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width))
        self.blocks = nn.Sequential(
            *({"c": _Convolution, "a": _AttentionBlock}[kind](width, dropout) for kind in blocks)
        )
        self.top = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU())

    def encode(self, motion: Tensor) -> Tensor:
        """(batch, steps, 2, 21, 5) to (batch, 2 × width)."""
        present, has_face = motion[..., :1, PRESENT], motion[..., :1, HAS_FACE]
        shapes = self.hand(self.shape(motion[..., : self.dimensions]) * 2)
        shapes = shapes * present.to(shapes.dtype)
        marks = motion[..., _LANDMARKS, :2]
        places = marks.flatten(-2)
        moves = (places - _previous(places)) * present * _previous(present)
        apart = (marks[:, :, 0] - marks[:, :, 1]) * (present[:, :, :1] * present[:, :, 1:])
        gaps = (apart * apart).sum(-1).sqrt()
        own = torch.cat([places * 0.7, (moves * 4).tanh() * 2, present, has_face], -1).flatten(2)
        place = self.place(torch.cat([own, apart.flatten(2).tanh(), gaps.tanh()], -1))
        hidden = self.mix(torch.cat([shapes.flatten(2), place], -1))
        return self.top(self.blocks(hidden)).mean(1)


class MotionNet(MotionEncoder):
    """Takes (batch, steps, 2, 21, 5) motion. It averages over a sign and its mirror image, so either hand may lead."""

    def __init__(
        self, outputs: int, width: int = 128, blocks: str = "ccacc", depth: bool = True, dropout: float = 0.2
    ) -> None:
        super().__init__(width, blocks, depth, dropout)
        self.head = nn.Sequential(nn.BatchNorm1d(2 * width), nn.Dropout(2 * dropout), nn.Linear(2 * width, outputs))

    def forward(self, motion: Tensor) -> Tensor:
        if self.training:
            return self.head(self.encode(motion))
        both = self.head(self.encode(torch.cat([motion, motion * motion.new_tensor([-1, 1, 1, 1, 1])])))
        return both.reshape(2, motion.shape[0], -1).mean(0)


def _previous(steps: Tensor) -> Tensor:
    return torch.cat([steps[:, :1], steps[:, :-1]], 1)


class _Convolution(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.drop_path = nn.LayerNorm(width), DropPath(dropout)
        self.over_time = nn.Conv2d(width, width, (1, 7), padding=(0, 3), groups=width)  # 2-D has the faster kernel
        self.over_channels = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def forward(self, steps: Tensor) -> Tensor:
        hidden = self.norm(steps)
        hidden = hidden + self.over_time(hidden[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        return steps + self.drop_path(self.over_channels(hidden))


class _AttentionBlock(Attention):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, heads=4, dropout=0)
        self.norm, self.drop_path = nn.LayerNorm(width), DropPath(dropout)

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens + self.drop_path(super().forward(self.norm(tokens)))
