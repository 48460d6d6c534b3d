"""Makes new hands out of tracked ones, by moving them as a jointed hand in front of another camera would."""

import math

import torch
from torch import Tensor


def uniform(*shape: int, reach: float) -> Tensor:
    return (torch.rand(*shape) * 2 - 1) * reach


def rotations(vectors: Tensor) -> Tensor:
    """(..., 3) rotation vectors to matrices for row vectors."""
    angle = vectors.norm(dim=-1)[..., None, None] + 1e-8
    x, y, z = vectors.unbind(-1)
    zero = torch.zeros_like(x)
    cross = torch.stack([zero, z, -y, -z, zero, x, y, -x, zero], -1).unflatten(-1, (3, 3)) / angle
    return torch.eye(3) + angle.sin() * cross + (1 - angle.cos()) * cross @ cross


def bend(points: Tensor, angle: float, length: float) -> Tensor:
    """Turns every joint of (batch, 21, 3) hands by about `angle` radians and resizes each bone."""
    batch = len(points)
    wrist = points[..., :1, :]
    chains = torch.cat([wrist[..., None, :, :].expand(-1, 5, 1, 3), points[..., 1:, :].unflatten(-2, (5, 4))], -2)
    bones = chains.diff(dim=-2)
    play = torch.tensor([0.3, 1, 1, 1])[:, None]  # the bones inside the palm hardly move
    turns = (torch.randn(batch, 5, 4, 3) * angle * play).cumsum(-2)
    bones = bones + torch.linalg.cross(turns, bones)
    bones = bones * (1 + length * (torch.randn(batch, 5, 4, 1) * play + torch.randn(batch, 1, 4, 1)))
    return torch.cat([wrist, wrist + bones.cumsum(-2).flatten(-3, -2)], -2)


def hanging_angles(count: int) -> Tensor:
    """Turns in the picture that leave an upright hand pointing down or level."""
    return math.pi + uniform(count, reach=1.5)


def viewed(joints: Tensor, roll: Tensor, turn: float, stretch: float) -> Tensor:
    """(batch, 21, 3) joints seen from another side, mirrored half the time, and stretched as photos often are."""
    batch = len(joints)
    sideways = torch.randn(batch, 3) * torch.tensor([0.7 * turn, turn, 0])
    matrix = rotations(sideways) @ rotations(roll[:, None] * torch.tensor([0.0, 0, 1]))
    scale = (torch.randn(batch, 3) * stretch).exp()
    scale[:, 0] *= torch.randint(2, (batch,)) * 2 - 1
    return joints @ matrix * scale[:, None]
