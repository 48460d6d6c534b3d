"""Augments batches of pictures: (batch, 3, size, size) from 0 to 1, between `from_bytes` and `to_input`.

torchvision's transforms draw one change for a whole batch, or take a picture at a time, and would not carry the
joints' overlay through the same warp. These draw a change for each picture and apply them all at once.

Pictures may be on a GPU. What is drawn for each, and the joints, stay on the CPU, where small work is quicker.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slr.recognition.inputs.static import overlaid
from slr.training import posing
from slr.training.recipe import Jitter


def beside(pictures: Tensor, values: Tensor) -> Tensor:
    """On the pictures' device, without waiting for the work that is queued there."""
    return values.to(pictures.device, non_blocking=pictures.is_cuda)


def from_bytes(pixels: Tensor) -> Tensor:
    return pixels.permute(0, 3, 1, 2) / 255


def to_input(pictures: Tensor) -> Tensor:
    return (pictures * 255).permute(0, 2, 3, 1).contiguous()


def turns(angles: Tensor) -> Tensor:
    return posing.rotations(angles[:, None] * torch.tensor([0.0, 0, 1]))[:, :2, :2]


def warp(pictures: Tensor, to_source: Tensor, size: int) -> Tensor:
    """`to_source` is (batch, 2, 3), between squares that run from -1 to 1."""
    grid = functional.affine_grid(beside(pictures, to_source), [len(pictures), 3, size, size], align_corners=False)
    return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)


def carried(places: Tensor, to_source: Tensor) -> Tensor:
    """Fractions of a source, as fractions of its warped picture."""
    return ((places * 2 - 1 - to_source[:, None, :, 2]) @ to_source[:, :, :2].inverse().mT + 1) / 2


def with_joints(inputs: Tensor, places: Tensor) -> Tensor:
    """Draws a hand on each picture. `places` are fractions of it, or NaN for no hand."""
    blank = np.zeros(inputs.shape[1:], np.uint8)
    drawings = np.stack([blank if np.isnan(at).any() else overlaid(blank, at) for at in places.numpy()])
    bones = beside(inputs, torch.from_numpy(drawings))
    return torch.where(bones.amax(3, keepdim=True) > 0, bones, inputs.byte()).float()


def random_crops(jitter: Jitter, count: int, spare: float = 1.0) -> Tensor:
    """Matrices for `warp`, from sources that were cut `spare` times too wide."""
    area = torch.empty(count, 1).uniform_(jitter.smallest_area, jitter.largest_area)
    sides = area.sqrt() * (posing.uniform(count, 1, reach=math.log(jitter.aspect) / 2) * torch.tensor([1, -1])).exp()
    shift = posing.uniform(count, 2, reach=1) * ((1 - sides).abs() + 2 * jitter.shift)
    if jitter.flip:
        sides[:, 0] *= torch.randint(2, (count,)) * 2 - 1
    turn = turns(posing.uniform(count, reach=math.radians(jitter.degrees)))
    return torch.cat([turn * sides[:, None], shift[..., None]], dim=2) / spare


def relit(pictures: Tensor, jitter: Jitter) -> Tensor:
    count = len(pictures)
    pictures = pictures * beside(pictures, 1 + posing.uniform(count, 1, 1, 1, reach=jitter.brightness))
    mean = pictures.mean((1, 2, 3), keepdim=True)
    pictures = mean.lerp(pictures, beside(pictures, 1 + posing.uniform(count, 1, 1, 1, reach=jitter.contrast)))
    if jitter.noise:
        noise = torch.randn(pictures.shape[1:], device=pictures.device)
        pictures += noise * beside(pictures, torch.rand(count, 1, 1, 1) * jitter.noise)
    return degrade(pictures.clamp_(0, 1)) if jitter.degrade else pictures.clamp_(0, 1)


def jittered(inputs: Tensor, jitter: Jitter) -> Tensor:
    """Another view of a network's inputs."""
    return to_input(relit(warp(from_bytes(inputs), random_crops(jitter, len(inputs)), inputs.shape[1]), jitter))


def degrade(pixels: Tensor) -> Tensor:
    """Other light, other skin and worse cameras."""
    count, size = len(pixels), pixels.shape[-1]
    grey = pixels.mean(1, keepdim=True)
    pixels = grey.lerp(pixels, beside(pixels, (torch.rand(count, 1, 1, 1) * 1.6 - 0.2).clamp(min=0)))
    gamma = beside(pixels, (torch.randn(count, 1, 1, 1) * 0.4 + torch.randn(count, 3, 1, 1) * 0.08).exp())
    light = functional.interpolate(beside(pixels, (torch.randn(count, 1, 3, 3) * 0.25).exp()), size, mode="bilinear")
    pixels = pixels.clamp_(1e-3, 1).log_().mul_(gamma).exp_().mul_(light)
    pixels /= (0.85 * pixels.amax((1, 2, 3), keepdim=True)).clamp(min=1)
    for group in pixels[: count // 2].chunk(4) if count > 1 else ():
        coarse = int(torch.randint(min(32, size // 2), size * 2 // 3 + 1, ()))
        small = functional.interpolate(group, coarse, mode="bilinear", antialias=True)
        small = small + torch.randn_like(small) * beside(pixels, torch.rand(len(group), 1, 1, 1)) * 0.03
        group.copy_(functional.interpolate(small, size, mode="bilinear"))
    return pixels.clamp_(0, 1)
