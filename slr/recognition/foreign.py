"""Image classifiers that were saved by transformers or timm, with their own labels and preprocessing.

Only the libraries' own model classes are built, and only safetensors are read, whatever a repository asks for.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from slr.checkpoints import FOREIGN_WEIGHTS
from slr.checkpoints.download import cause
from slr.errors import CheckpointError
from slr.recognition.classifier import Classifier
from slr.recognition.shapes import crop_region
from slr.tracking import Hand

_MARGIN = 3.0  # hands a side: a close-up photo stays whole, and a webcam's frame becomes a close-up

Prepare = Callable[[Image.Image], Tensor]


class ForeignClassifier(Classifier):
    def _load(self) -> None:
        assert self.checkpoint.foreign
        load = _load_timm if self.config.members[0].architecture == "timm" else _load_transformers
        try:
            self.model, self.prepare = load(self.checkpoint.folder, self.checkpoint.foreign)
        except (OSError, ValueError, TypeError, KeyError, RuntimeError, SafetensorError) as error:
            raise CheckpointError(
                f"{self.config.name}: damaged, or not a model that slr can run ({cause(error)})"
            ) from error
        self.model.eval().requires_grad_(False)

    def example(self) -> Tensor:
        """A batch of one blank input."""
        return self.prepare(Image.new("RGB", (224, 224)))[None]

    def read_shape(self, pixels: np.ndarray, readings: Sequence[Hand], past: Sequence[np.ndarray] = ()) -> np.ndarray:
        left, top, right, bottom = close_up(pixels, readings[0])
        logits = self.model(self.prepare(Image.fromarray(pixels[top:bottom, left:right]))[None])
        return np.append(logits[0].softmax(0).numpy(), 0).astype(float)


def close_up(pixels: np.ndarray, hand: Hand) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of a square around the hand, slid and cut to stay inside the picture."""
    region, (height, width) = crop_region(hand, _MARGIN), pixels.shape[:2]
    wide, tall = min(round(region.side), width), min(round(region.side), height)
    left = min(max(round(region.x - wide / 2), 0), width - wide)
    top = min(max(round(region.y - tall / 2), 0), height - tall)
    return left, top, left + wide, top + tall


def _load_timm(folder: Path, stored: dict[str, Any]) -> tuple[nn.Module, Prepare]:
    import timm

    # Not `create_model`: given a name or arguments from the repository, it could fetch and unpickle other files.
    if stored["architecture"] not in timm.list_models():
        raise ValueError(f"timm {timm.__version__} has no architecture {stored['architecture']!r}")
    settings = stored.get("model_args", {}) | {
        key: stored[key] for key in ("num_classes", "global_pool") if key in stored
    }
    model = timm.models.model_entrypoint(stored["architecture"])(**settings | {"pretrained": False})
    model.load_state_dict(load_file(folder / FOREIGN_WEIGHTS))
    preprocessing = timm.data.resolve_data_config(pretrained_cfg=stored.get("pretrained_cfg", stored))
    transform = timm.data.create_transform(**preprocessing)
    return model, lambda image: transform(image.convert("L") if preprocessing["input_size"][0] == 1 else image)


class _Logits(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model(pixel_values=pixels).logits


def _load_transformers(folder: Path, stored: dict[str, Any]) -> tuple[nn.Module, Prepare]:
    import transformers

    transformers.logging.disable_progress_bar()
    if stored.get("model_type") not in transformers.CONFIG_MAPPING:
        raise ValueError("it needs the repository's own code, which slr never runs")
    # These would have transformers load other files, or fetch kernels.
    indirect = ("auto_map", "transformers_weights", "quantization_config")
    plain = {key: value for key, value in stored.items() if key not in indirect and "implementation" not in key}
    model, report = transformers.AutoModelForImageClassification.from_pretrained(
        folder,
        config=transformers.CONFIG_MAPPING[stored["model_type"]].from_dict(plain),
        attn_implementation="eager",
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        output_loading_info=True,
    )
    if report["missing_keys"]:
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    processor = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    return _Logits(model), lambda image: processor(image, return_tensors="pt")["pixel_values"][0]
