"""The loss of one batch: cross-entropy, with whichever additions the recipe asks for."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.transforms import v2

from slr.training.pictures import beside, jittered
from slr.training.recipe import Jitter, NetworkRecipe, Objective
from slr.training.samplers import Batch, BatchSampler
from slr.training.teacher import Teacher

_OTHER_VIEW = Jitter(smallest_area=0.8, aspect=1.15, degrees=12, brightness=0.4, contrast=0.4, noise=0.03)
_SURE = 0.7  # confidence at which an unlabelled photo is taught as its guess
_TEMPERATURE = 0.2


def batch_loss(
    model: nn.Module,
    bare: nn.Module,
    network: NetworkRecipe,
    batch: Batch,
    sampler: BatchSampler,
    teacher: Teacher | None,
) -> Tensor:
    """`model` shares gradients between processes and is called once; `bare` is the same network without that."""
    inputs, targets = batch.inputs, beside(batch.inputs, batch.targets)
    unlabelled, classes = sampler.unlabelled, sampler.classes
    extras, count, device = network.objective, len(inputs), next(bare.parameters()).device
    last = [module for module in bare.modules() if isinstance(module, nn.Linear)][-1]
    inputs, targets = _mixed(inputs, targets, extras, classes)
    if extras.adversarial:
        half = inputs[: count // 2].to(device, copy=True).requires_grad_()
        (gradient,) = torch.autograd.grad(functional.cross_entropy(bare(half), targets[: count // 2].to(device)), half)
        inputs[: count // 2] = (half.detach() + extras.adversarial * gradient.sign()).clamp(0, 255)
    parts = {"labelled": inputs}
    if extras.contrastive:
        parts["second"] = _other_view(inputs)
    if extras.adaptation:
        photos = unlabelled[torch.randint(len(unlabelled), (count // 2,))].to(inputs.device).float()
        with torch.no_grad():
            confidence, guesses = bare.eval()(photos.to(device)).softmax(1).max(1)
        bare.train()
        parts["unlabelled"] = _other_view(photos)

    features: list[Tensor] = []
    with last.register_forward_pre_hook(lambda _, given: features.append(given[0])):
        logits = model(torch.cat(list(parts.values())).to(device))

    loss = functional.cross_entropy(logits[:count], targets.to(device), label_smoothing=network.label_smoothing)
    if extras.contrastive:
        first, second = functional.normalize(features[0][: 2 * count]).chunk(2)
        matches = torch.arange(count, device=device)
        loss = loss + extras.contrastive * functional.cross_entropy(first @ second.T / _TEMPERATURE, matches)
    if extras.adaptation:
        each = functional.cross_entropy(logits[-len(guesses) :], guesses, reduction="none")
        loss = loss + extras.adaptation * (each * (confidence > _SURE)).mean()
    return teacher.blend(loss, logits[:count], batch) if teacher else loss


def _other_view(inputs: Tensor) -> Tensor:
    with torch.autocast(inputs.device.type, enabled=False):  # bf16 is too coarse for a warp's grid
        return jittered(inputs, _OTHER_VIEW)


def _mixed(inputs: Tensor, targets: Tensor, extras: Objective, classes: int) -> tuple[Tensor, Tensor]:
    """Each picture blended or patched with its neighbour, with each class's share as its target."""
    if (choice := torch.rand(())) >= extras.mixup + extras.cutmix:
        return inputs, targets
    mix = v2.MixUp if choice < extras.mixup else v2.CutMix
    pictures, shares = mix(num_classes=classes)(inputs.permute(0, 3, 1, 2), targets)
    return pictures.permute(0, 2, 3, 1), shares
