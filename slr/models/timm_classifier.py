"""Any timm model by name, as a baseline."""

from typing import Any

import timm
from torch import Tensor, nn


class TimmClassifier(nn.Module):
    """Takes (batch, size, size, 3) RGB from 0 to 255. With no outputs, it gives pooled features."""

    def __init__(self, outputs: int, size: int, backbone: str = "resnet18.a1_in1k", pretrained: bool = True) -> None:
        super().__init__()
        # Models with a position embedding have to be told the size; the others refuse to be.
        settings = timm.models.get_pretrained_cfg(backbone, allow_unregistered=True)
        sized: dict[str, Any] = {"img_size": size} if settings and settings.fixed_input_size else {}
        self.trunk: Any = timm.create_model(backbone, pretrained=pretrained, num_classes=outputs, **sized)

    def forward(self, pixels: Tensor) -> Tensor:
        mean, deviation = (pixels.new_tensor(self.trunk.pretrained_cfg[key]) for key in ("mean", "std"))
        return self.trunk(((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2))
