"""CT-Net, from "CT-Net: A Hybrid ConvNeXt–Transformer Approach for ASL Alphabet Classification"."""

from typing import Any

import timm
from torch import Tensor, nn

from slr.models.filters import imagenet
from slr.models.transformer import Encoder, to_tokens


class CtNet(nn.Module):
    """Takes (batch, size, size, 3) RGB from 0 to 255. A token covers 32 × 32 pixels, so 224 gives 49."""

    def __init__(
        self,
        outputs: int,
        backbone: str = "convnext_tiny.fb_in1k",
        pretrained: bool = True,
        frozen: int = 0,
        layers: int = 2,
        heads: int = 8,
    ) -> None:
        """The first `frozen` of ConvNeXt's four stages keep their pretrained weights."""
        super().__init__()
        convnext: Any = timm.create_model(backbone, pretrained=pretrained)
        self.trunk = nn.Sequential(convnext.stem, *convnext.stages)
        self.trunk[: frozen + 1 if frozen else 0].requires_grad_(False)
        width = convnext.num_features
        self.encoder = Encoder(width, layers, heads, hidden=2048, dropout=0.1)
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(self.encoder(to_tokens(self.trunk(imagenet(pixels)))).mean(1))
