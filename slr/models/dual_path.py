"""The dual-path hybrid, from "Recognizing American Sign Language gestures efficiently and accurately using a hybrid
transformer model"."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn

from slr.models import filters
from slr.models.transformer import Encoder, to_tokens

_PATCH = 16  # pixels, which is 4 × 4 cells after two poolings
_FUSIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "multiply": torch.mul,
    "add": torch.add,
    "subtract": torch.sub,
    "concatenate": lambda whole, hand: torch.cat([whole, hand], 1),
}


class DualPath(nn.Module):
    """Takes (batch, size, size, 3) RGB from 0 to 255."""

    def __init__(
        self,
        outputs: int,
        size: int,
        fusion: Literal["multiply", "add", "subtract", "concatenate"] = "multiply",
        parts: Literal["both", "cnn", "transformer"] = "both",
        enhance: bool = True,
        channels: int = 16,
        width: int = 96,
        layers: int = 2,
        heads: int = 4,
        dropout: float = 0.0,
    ) -> None:
        """`parts` leaves out the Transformer or the two paths. Without `enhance`, both paths see the plain picture."""
        super().__init__()
        self.fuse, self.enhance, self.convolves = _FUSIONS[fusion], enhance, parts != "transformer"
        if self.convolves:
            self.whole, self.hand = (
                nn.Sequential(filters.conv_block(3, channels), filters.conv_block(channels, 2 * channels))
                for _ in range(2)
            )
            self.patches = nn.Conv2d(channels * (4 if fusion == "concatenate" else 2), width, _PATCH // 4, _PATCH // 4)
        else:
            self.patches = nn.Conv2d(3, width, _PATCH, _PATCH)
        self.norm = nn.BatchNorm2d(width)
        tokens = (size // _PATCH) ** 2
        self.encoder = nn.ReLU() if parts == "cnn" else Encoder(width, layers, heads, 2 * width, dropout, tokens)
        self.dense = nn.Sequential(nn.Flatten(), nn.Linear(tokens * width, 256), nn.BatchNorm1d(256), nn.ReLU())
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(256, outputs))

    def forward(self, pixels: Tensor) -> Tensor:
        picture = filters.channels_first(pixels)
        features = filters.z_score(picture)
        if self.convolves:
            hand = _enhanced(picture.detach()) if self.enhance else features
            features = self.fuse(self.whole(features), self.hand(hand))
        return self.head(self.dense(self.encoder(to_tokens(self.norm(self.patches(features))))))


def _enhanced(picture: Tensor) -> Tensor:
    """The hand path's three channels: equalised shades, their adaptive threshold, and their edges."""
    shades = filters.equalise(filters.grey(picture).contiguous())
    channels = [4 * shades - 2, filters.adaptive_threshold(shades) - 0.5, filters.canny(shades)]
    return torch.stack([channel[:, 0] for channel in channels], -1).permute(0, 3, 1, 2)
