"""The convolutional trunk of a pretrained timm model, on a crop of the hand."""

import logging
from typing import Any

import timm
from torch import Tensor, nn


class CropCnn(nn.Module):
    """Takes (batch, size, size, 3) RGB from 0 to 255."""

    def __init__(
        self, outputs: int, backbone: str = "mobilenetv3_large_100.ra_in1k", pretrained: bool = True, frozen: int = 0
    ) -> None:
        """The first `frozen` stages keep their pretrained weights, which saves most of a step's time."""
        super().__init__()
        logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that the classifier's weights go unused
        trunk: Any = timm.create_model(backbone, pretrained=pretrained, features_only=True, out_indices=[-1])
        self.trunk = trunk
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(trunk.feature_info.channels()[-1], outputs))
        self._frozen = [trunk.conv_stem, trunk.bn1, *trunk.blocks[:frozen]] if frozen else []
        for stage in self._frozen:
            stage.requires_grad_(False)

    def train(self, mode: bool = True) -> CropCnn:
        super().train(mode)
        for stage in self._frozen:
            stage.eval()
        return self

    def forward(self, pixels: Tensor) -> Tensor:
        # Scaling each crop by its own statistics cancels exposure and colour cast.
        centred = pixels - pixels.mean((1, 2), keepdim=True)
        spread = (centred * centred).mean((1, 2, 3), keepdim=True).sqrt() + 4
        return self.head(self.trunk((centred / spread).permute(0, 3, 1, 2))[0].mean((2, 3)))
