"""The Enhanced Convolutional Transformer, from "A Deep Neural Network Framework for Dynamic Two-Handed Indian Sign
Language Recognition in Hearing and Speech-Impaired Communities"."""

import torch
from torch import Tensor, nn

from slr.models import filters
from slr.models.transformer import Encoder, to_tokens


class Ect(nn.Module):
    """Takes (batch, frames, size, size, 3) RGB from 0 to 255, or stills. It scores each frame, and averages."""

    def __init__(
        self,
        outputs: int,
        size: int,
        channels: int = 16,
        width: int = 64,
        layers: int = 1,
        heads: int = 4,
        dropout: float = 0.3,
        grain: bool = True,
        cnn: bool = True,
        irffn: bool = True,
        median: bool = True,
    ) -> None:
        """`grain`, `cnn` and `irffn` switch off the modules of the paper's ablation, and `median` its filter."""
        super().__init__()
        self.median = median
        blocks = [
            filters.conv_block(*pair) for pair in ((1, channels), (channels, 2 * channels), (2 * channels, width))
        ]
        self.grain = nn.Sequential(*blocks) if grain else nn.Conv2d(1, width, 8, 8)
        self.cnn = nn.Sequential(filters.conv_block(width, width), *_convolve(width, width, 3)) if cnn else None
        self.patches = nn.Conv2d(width, width, 2, 2)
        self.encoder = Encoder(width, layers, heads, 2 * width, dropout / 3, (size // 16) ** 2)
        joined = width * (1 + cnn)
        wide = 2 * joined
        inverted = [*_convolve(joined, wide, 1), *_convolve(wide, wide, 3, wide), nn.Conv2d(wide, joined, 1)]
        self.irffn = nn.Sequential(*inverted, nn.BatchNorm2d(joined)) if irffn else None
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(joined, outputs))

    def forward(self, pixels: Tensor) -> Tensor:
        shades = filters.grey(filters.channels_first(pixels.flatten(0, -4)))
        picture = filters.z_score(filters.median(shades.contiguous()) if self.median else shades)
        if not self.training:  # so that either hand may lead
            picture = torch.stack([picture, picture.flip(3)], 1).flatten(0, 1)
        grained = self.grain(picture)
        patches = self.patches(grained)
        features = self.encoder(to_tokens(patches)).transpose(1, 2).reshape(patches.shape)
        if self.cnn:
            features = torch.cat([self.cnn(grained), features], 1)
        if self.irffn:
            features = features + self.irffn(features)
        scores = self.head(features.mean((2, 3)))
        return scores.reshape(pixels.shape[0], -1, scores.shape[1]).mean(1)


def _convolve(inputs: int, outputs: int, kernel: int, groups: int = 1) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, kernel, 1, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.GELU(),
    ]
