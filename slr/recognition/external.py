"""Image classifiers that were saved by transformers or timm, with their own labels and preprocessing.

Only the libraries' own model classes are built, and only safetensors are read, whatever a repository asks for.
"""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from slr.checkpoints import EXTERNAL_WEIGHTS
from slr.checkpoints.download import cause
from slr.errors import CheckpointError
from slr.landmarks import Hand
from slr.recognition.classifier import Classifier, Compiled, Embeddings
from slr.recognition.inputs.static import crop_region
from slr.runtime import CORES

_MARGIN = 3.0  # hands a side: a close-up photo stays whole, and a webcam's frame becomes a close-up

Prepare = Callable[[Image.Image], Tensor]


class ExternalClassifier(Classifier):
    def _load(self) -> Sequence[Compiled]:
        assert self.checkpoint.external
        torch.set_num_threads(min(torch.get_num_threads(), CORES))  # torch knows no quota
        folder, stored = self.checkpoint.folder, self.checkpoint.external
        try:
            if self.config.members[0].architecture == "timm":
                self.model, self.prepare = _load_timm(folder, stored, len(self.labels))
            else:
                self.model, self.prepare = _load_transformers(folder, stored)
            self.model.eval().requires_grad_(False)
            # Preprocessing that does not fit the network is found now, and not at the first hand.
            if (shape := self.model(self.example()).shape) != (1, len(self.labels)):
                raise ValueError(f"it has {len(self.labels)} labels, and gives scores of shape {tuple(shape)}")
        except ModuleNotFoundError:
            raise
        except Exception as error:  # a stranger's config can make these libraries raise anything
            raise CheckpointError(
                f"{self.config.name}: damaged, or not a model that slr can run ({cause(error)})"
            ) from error
        return []  # it runs in torch, and gives logits

    def example(self) -> Tensor:
        """A batch of one blank input."""
        return self.prepare(Image.new("RGB", (224, 224)))[None]

    def embed_static(
        self, pixels: np.ndarray | None, readings: Sequence[Hand], past: Sequence[np.ndarray] = ()
    ) -> Embeddings:
        assert pixels is not None
        left, top, right, bottom = close_up(pixels, readings[0])
        logits = self.model(self.prepare(Image.fromarray(pixels[top:bottom, left:right]))[None])
        return {0: np.append(logits[0].numpy(), -np.inf)}  # it cannot say "no sign"


def close_up(pixels: np.ndarray, hand: Hand) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of a square around the hand, slid and cut to stay inside the picture."""
    region, (height, width) = crop_region(hand, _MARGIN), pixels.shape[:2]
    wide, tall = min(round(region.side), width), min(round(region.side), height)
    left = min(max(round(region.x - wide / 2), 0), width - wide)
    top = min(max(round(region.y - tall / 2), 0), height - tall)
    return left, top, left + wide, top + tall


def _load_timm(folder: Path, stored: dict[str, Any], labels: int) -> tuple[nn.Module, Prepare]:
    import timm

    # Not `create_model`: given a name or arguments from the repository, it could fetch and unpickle other files.
    if not timm.is_model(name := stored.get("architecture") or ""):
        raise ValueError(f"timm {timm.__version__} has no architecture {name!r}")
    # transformers' wrapper adds the prefix.
    weights = {key.removeprefix("timm_model."): value for key, value in load_file(folder / EXTERNAL_WEIGHTS).items()}
    settings = (stored.get("model_args") or {}) | {"num_classes": labels, "pretrained": False}
    settings |= {"global_pool": stored["global_pool"]} if stored.get("global_pool") is not None else {}
    preprocessing = _timm_preprocessing(stored.get("pretrained_cfg") or stored, settings, weights)
    settings["pretrained_cfg_overlay"] = {"input_size": preprocessing["input_size"]}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the name is an old one
        model = timm.models.model_entrypoint(name)(**settings)
    model.load_state_dict(weights)
    transform, mode = timm.data.create_transform(**preprocessing), "L" if preprocessing["input_size"][0] == 1 else "RGB"
    return model, lambda image: transform(image.convert(mode))


def _timm_preprocessing(saved: dict[str, Any], settings: dict[str, Any], weights: dict[str, Tensor]) -> dict[str, Any]:
    """What is saved may describe the model that this one was tuned from, so its settings and weights come first."""
    import timm

    found = timm.data.resolve_data_config(pretrained_cfg=saved)
    channels, *size = found["input_size"]
    if saved.get("fixed_input_size") and settings.get("img_size"):
        size = timm.layers.to_2tuple(settings["img_size"])
    first = weights.get(f"{saved.get('first_conv')}.weight")
    if settings.get("in_chans", channels) == 1 or (first is not None and first.shape[1] == 1):
        channels, found["mean"], found["std"] = 1, _for_grey(found["mean"]), _for_grey(found["std"])
    return found | {"input_size": (channels, *size)}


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
    mode, settings = "RGB", {}
    if getattr(model.config, "num_channels", 3) == 1:
        mode, settings = "L", {"do_convert_rgb": False}
        for key in ("image_mean", "image_std"):
            if (values := getattr(processor, key, None)) is not None:
                settings[key] = _for_grey(values)
    return _Logits(model), lambda image: processor(image.convert(mode), return_tensors="pt", **settings)[
        "pixel_values"
    ][0]


def _for_grey(values: Any) -> Any:
    """Both libraries save the statistics of three colours with a model that has one, unless they are told otherwise."""
    return [float(np.mean(values))]
