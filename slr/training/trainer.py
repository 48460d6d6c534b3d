"""The one training loop. It saves its whole state as it goes, so a killed run resumes where it was."""

import copy
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from slr.training.feeds import Feed
from slr.training.recipe import Network

_CHECKS = 12  # of val, in a run
_WARM_UP = 0.08


@dataclass(frozen=True)
class Trained:
    model: nn.Module
    val_logits: Tensor
    curve: list[dict[str, float]]


def fit(model: nn.Module, feed: Feed, network: Network, state_file: Path) -> Trained:
    """Trains, and returns the weights that had the lowest val loss."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([w for w in weights if w.ndim > 1], weight_decay=network.weight_decay, fused=True)
    optimizer.add_param_group({"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0})
    state: dict[str, Any] = {"step": 0, "curve": [], "seconds": 0.0}
    if state_file.exists():
        state = torch.load(state_file, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["random"])

    started, losses = time.monotonic() - state["seconds"], []
    steps = range(state["step"] + 1, network.steps + 1)
    progress = tqdm(steps, network.architecture, network.steps, initial=state["step"], unit="step", disable=None)
    model.train()
    for step in progress:
        done = step / network.steps
        for group in optimizer.param_groups:
            group["lr"] = network.learning_rate * min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        inputs, targets = feed.draw(network.batch)
        logits = model(inputs.to(device))
        loss = functional.cross_entropy(logits, targets.to(device), label_smoothing=network.label_smoothing)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        if step % math.ceil(network.steps / _CHECKS) == 0 or step == network.steps:
            logits, targets = _predict(model, feed.val[0], device), feed.val[1]
            point = {
                "step": step,
                "seconds": round(time.monotonic() - started, 1),
                "train_loss": round(sum(losses) / len(losses), 4),
                "val_loss": round(functional.cross_entropy(logits, targets).item(), 4),
                "val_accuracy": round((logits.argmax(1) == targets).float().mean().item(), 4),
            }
            # A flawless val set is too small to choose by, so the later weights win.
            if point["val_accuracy"] == 1 or all(point["val_loss"] <= old["val_loss"] for old in state["curve"]):
                state["best"] = copy.deepcopy(model.state_dict())
            state["curve"].append(point)
            state.update(step=step, seconds=point["seconds"], random=torch.get_rng_state())
            state.update(model=model.state_dict(), optimizer=optimizer.state_dict())
            torch.save(state, state_file.with_suffix(".tmp"))
            state_file.with_suffix(".tmp").replace(state_file)
            progress.set_postfix(val=f"{point['val_accuracy']:.1%}")
            losses = []
            model.train()
    model.load_state_dict(state["best"])
    logits = _predict(model, feed.val[0], device)
    return Trained(model.cpu(), logits, state["curve"])


@torch.no_grad()
def _predict(model: nn.Module, inputs: Tensor, device: torch.device) -> Tensor:
    model.eval()
    return torch.cat([model(batch.to(device)).cpu() for batch in inputs.split(64)])


def calibrate(logits: list[Tensor], targets: Tensor) -> list[float]:
    """A weight for each network, such that the weighted sum of their logits gives honest probabilities on val."""
    stacked = torch.stack(logits, dim=-1)
    logs = torch.full((len(logits),), -math.log(len(logits)), requires_grad=True)
    start = logs.detach().clone()
    optimizer = torch.optim.LBFGS([logs], line_search_fn="strong_wolfe", max_iter=50)

    def loss() -> Tensor:
        optimizer.zero_grad()
        # The pull towards a plain average keeps a small, flawless val set from making the model sure of everything.
        value = (
            functional.cross_entropy(stacked @ logs.exp(), targets, reduction="sum") + 8 * ((logs - start) ** 2).sum()
        )
        value.backward()
        return value

    optimizer.step(loss)
    return [round(weight, 4) for weight in logs.exp().tolist()]
