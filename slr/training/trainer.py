"""The one training loop, on Accelerate. It saves its whole state as it goes, so a killed run resumes where it was."""

import copy
import io
import math
import os
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from slr.errors import DataError, SlrError
from slr.models.sign_net import SignNet
from slr.models.two_stage import TwoStage
from slr.outputs import replacing
from slr.runtime import CORES
from slr.runtime.engine import has_bfloat16
from slr.training.objective import batch_loss
from slr.training.pruning import prune, sparsity
from slr.training.recipe import NetworkRecipe
from slr.training.samplers import BatchSampler
from slr.training.samplers.motion import MotionSampler
from slr.training.teacher import Teacher

_WARM_UP = 0.08
_SAVE_EVERY = 120  # seconds, between checks of val that are further apart
# The others wait while the first process tracks the data. If it dies, the launcher stops them.
_LONGEST_WAIT = timedelta(days=14)

Point = dict[str, float]


@dataclass(frozen=True)
class Trained:
    model: nn.Module
    val_logits: Tensor
    curve: list[Point]


def accelerator() -> Accelerator:
    torch.set_num_threads(min(torch.get_num_threads(), CORES))  # torch knows no quota
    # Processes cannot join up on Apple's GPU: each would take itself for the only one.
    gpu = torch.cuda.is_available() or (torch.backends.mps.is_available() and int(os.environ.get("WORLD_SIZE", 1)) == 1)
    return Accelerator(cpu=not gpu, kwargs_handlers=[InitProcessGroupKwargs(timeout=_LONGEST_WAIT)])


def check_processes(count: int) -> None:
    most, kind = (torch.cuda.device_count(), "GPU") if torch.cuda.is_available() else (CORES, "core")
    if not 1 <= count <= most:
        raise SlrError(f"--processes must be from 1 to {most} here, since each needs a {kind} of its own")


def fit(
    model: nn.Module,
    sampler: BatchSampler,
    network: NetworkRecipe,
    steps: int,
    seed: int,
    state_file: Path | None,
    teacher: Teacher | None = None,
) -> Trained:
    """Trains, and returns the weights of the check that the recipe keeps."""
    if isinstance(model, TwoStage):
        return _solve(model, sampler, network, steps)
    team = accelerator()
    if all(weight.dim() < 5 for weight in model.parameters()):
        model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizers = _optimizers(model.to(team.device), network)
    state: dict[str, Any] = {"step": 0, "curve": [], "losses": [], "seconds": 0.0, "stale": 0}
    if state_file and state_file.exists():
        state = torch.load(state_file, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        for optimizer, saved_state in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved_state)
    shared, *optimizers = team.prepare(model, *optimizers)
    halved = _halved(network, team.device)
    if team.device.type == "cuda":  # Apple's GPU lacks some of the operations
        sampler.device = team.device

    started, saved = time.monotonic() - state["seconds"], time.monotonic()
    quiet = None if team.is_main_process and state_file else True
    remaining = range(state["step"] + 1, steps + 1)
    progress = tqdm(remaining, network.architecture, steps, initial=state["step"], unit="step", disable=quiet)
    for step in progress:
        if network.patience and state["stale"] >= network.patience:
            break
        # Seeding each step gives every process its own batches, and a resumed run the same ones.
        torch.manual_seed(hash((seed, step, team.process_index)))
        for group in (group for optimizer in optimizers for group in optimizer.param_groups):
            group["lr"] = network.learning_rate * _rate(network, step, steps)
        shared.train()
        batch = sampler.draw(max(2, network.batch // team.num_processes))
        with halved:
            loss = batch_loss(shared, model, network, batch, sampler, teacher)
        model.zero_grad()
        team.backward(loss)
        if network.clip_gradient:
            team.clip_grad_norm_(model.parameters(), network.clip_gradient)
        for optimizer in optimizers:
            optimizer.step()
        prune(model, sparsity(network.prune, step / steps))
        state["losses"].append(team.reduce(loss.detach(), "mean").item())
        if not math.isfinite(state["losses"][-1]):
            raise DataError(f"{network.architecture} diverged at step {step}; lower its learning_rate")
        state.update(step=step, seconds=time.monotonic() - started)
        if checking := step % math.ceil(steps / network.checks) == 0 or step == steps:
            # Averaged, so that all processes make the same choices.
            with halved:
                logits = team.reduce(_predict(model, sampler.val[0], team.device).to(team.device), "mean").cpu()
            point = _point(state, logits, sampler.val[1])
            # Weights that are still being pruned are no rivals.
            rivals = [old for old in state["curve"] if sparsity(network.prune, old["step"] / steps) == network.prune]
            state["stale"] = 0 if _is_best(point, rivals, network) else state["stale"] + 1
            if not state["stale"]:
                state.update(best=copy.deepcopy(model.state_dict()), logits=logits)
            state.update(curve=[*state["curve"], point], losses=[])
            progress.set_postfix(val=f"{point['val_accuracy']:.1%}")
        if state_file and team.is_main_process and (checking or time.monotonic() - saved > _SAVE_EVERY):
            whole = state | {"model": model.state_dict(), "optimizers": [each.state_dict() for each in optimizers]}
            torch.save(whole, packed := io.BytesIO())  # torch would not say that the disk is full
            with replacing(state_file) as unfinished:
                unfinished.write_bytes(packed.getbuffer())
            saved = time.monotonic()
    model.load_state_dict(state["best"])
    if isinstance(model, SignNet):
        assert isinstance(sampler, MotionSampler)
        inputs, targets = sampler.plain()
        with torch.no_grad():
            model.cpu().eval().add_variants(torch.cat([model.embedding(x.float()) for x in inputs.split(256)]), targets)
        state["logits"] = _predict(model, sampler.val[0], torch.device("cpu"))
    return Trained(model.cpu(), state["logits"], state["curve"])


def _optimizers(model: nn.Module, network: NetworkRecipe) -> list[torch.optim.Optimizer]:
    """Muon takes only the hidden layers' matrices, and leaves the rest to AdamW."""
    layers = [each for each in model.modules() if isinstance(each, nn.Linear) and network.optimizer == "muon"]
    hidden = {layer.weight: None for layer in layers if layer.weight.requires_grad and min(layer.weight.shape) > 32}
    weights = [weight for weight in model.parameters() if weight.requires_grad and weight not in hidden]
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": network.weight_decay},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0},
    ]
    adam = (torch.optim.Adam if network.optimizer == "adam" else torch.optim.AdamW)(groups, fused=True)
    if not hidden:
        return [adam]
    return [adam, torch.optim.Muon(list(hidden), weight_decay=network.weight_decay, adjust_lr_fn="match_rms_adamw")]


def _halved(network: NetworkRecipe, device: torch.device) -> torch.autocast:
    able = torch.cuda.is_bf16_supported() if device.type == "cuda" else device.type == "cpu" and has_bfloat16()
    return torch.autocast(device.type, torch.bfloat16, network.bfloat16 and able)


def _rate(network: NetworkRecipe, step: int, steps: int) -> float:
    if network.schedule == "constant":
        return 1
    return min(step / steps / _WARM_UP, (1 + math.cos(math.pi * (step - 1) / steps)) / 2)


def _point(state: dict[str, Any], logits: Tensor, targets: Tensor) -> Point:
    guesses = logits.argmax(1)
    return {
        "step": state["step"],
        "seconds": round(state["seconds"], 1),
        "train_loss": round(sum(state["losses"]) / len(state["losses"]), 4),
        "val_loss": round(functional.cross_entropy(logits, targets).item(), 4),
        "val_accuracy": round((guesses == targets).float().mean().item(), 4),
        "val_f1": round(float(f1_score(targets, guesses, labels=targets.unique(), average="macro")), 4),
    }


def _is_best(point: Point, earlier: list[Point], network: NetworkRecipe) -> bool:
    if network.keep == "accuracy":
        return all(point["val_accuracy"] > old["val_accuracy"] for old in earlier) or point["val_accuracy"] == 1
    # A flawless val set is too small to choose by, so the later weights win.
    return (
        network.keep == "last"
        or point["val_accuracy"] == 1
        or all(point["val_loss"] <= old["val_loss"] for old in earlier)
    )


def _solve(model: TwoStage, sampler: BatchSampler, network: NetworkRecipe, steps: int) -> Trained:
    """Features of as many pictures as the steps would have drawn, then one fit."""
    started, device = time.monotonic(), accelerator().device
    model.to(device)
    batches = (sampler.draw(network.batch) for _ in tqdm(range(steps), network.architecture, disable=None))
    pairs = (
        (_halved(network, device)(_predict)(model.features, each.inputs, device), each.targets) for each in batches
    )
    features, targets = map(torch.cat, zip(*pairs, strict=True))
    model.solve(features, targets)
    logits = _predict(model.to(device), sampler.val[0], device)
    loss = functional.cross_entropy(model.cpu().classify(features), targets).item()
    state = {"step": steps, "seconds": time.monotonic() - started, "losses": [loss]}
    return Trained(model, logits, [_point(state, logits, sampler.val[1])])


@torch.no_grad()
def _predict(model: nn.Module, inputs: Tensor, device: torch.device) -> Tensor:
    model.eval()
    return torch.cat([model(batch.to(device).float()).float() for batch in inputs.split(32)]).cpu()


def fit_ensemble_weights(logits: list[Tensor], targets: Tensor) -> list[float]:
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
