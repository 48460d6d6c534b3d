"""Size, work, memory and latency of several models, timed in turns so that they share the machine's moods."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode
from tqdm import tqdm

import slr
from slr.benchmark.provenance import identify
from slr.benchmark.speed.processes import time_predict
from slr.checkpoints import Checkpoint, Member
from slr.data.samples import Sample, spaced
from slr.errors import DataError
from slr.leaderboard.records import Cost, Latency
from slr.models import ARCHITECTURES, build, restore
from slr.models.two_stage import TwoStage
from slr.recognition.classifier import Classifier
from slr.recognition.external import ExternalClassifier
from slr.runtime import HAS_FAST_INT8, Network
from slr.runtime.head import Head

_PHOTOS, _CLIPS, _CALLS = 20, 6, 2  # samples timed, and calls of the bare networks for each


@dataclass
class _Entrant:
    source: str
    recognizer: slr.Recognizer
    classifier: Classifier
    modules: list[tuple[nn.Module, torch.Tensor]]  # in torch, with an input each
    calls: list[Callable[[], object]]  # as deployed
    model_ms: list[float] = field(default_factory=list)
    pipeline_ms: list[float] = field(default_factory=list)
    eager_ms: list[float] = field(default_factory=list)


def measure(models: Sequence[str], samples: Sequence[Sample]) -> list[Cost]:
    """The model is each of its networks run once. The pipeline is `predict`, from a file to text."""
    if not samples[0].has_pixels:
        raise DataError("cost is measured on photos or clips, and this set holds only landmarks")
    torch.set_num_threads(1)  # as the other runtime has
    chosen = spaced(list(samples), _PHOTOS if samples[0].is_still else _CLIPS)
    entrants = [_enter(model, samples[0].is_still) for model in models]
    for turn, sample in enumerate(tqdm([chosen[0], *chosen], "Timing", disable=None)):
        for entrant in entrants:
            whole = _milliseconds(partial(entrant.recognizer.predict, sample.path))
            bare = [sum(map(_milliseconds, entrant.calls)) for _ in range(_CALLS)]
            with torch.inference_mode():
                eager = [sum(_milliseconds(partial(net, x)) for net, x in entrant.modules) for _ in range(_CALLS)]
            if turn:  # the first turn warms up
                entrant.eager_ms += eager
                entrant.pipeline_ms.append(whole)
                entrant.model_ms += bare
    return [_cost(entrant, chosen[0]) for entrant in tqdm(entrants, "Memory", disable=None)]


def _enter(source: str, photos: bool) -> _Entrant:
    recognizer = slr.load(source)
    if (classifier := recognizer.static if photos else recognizer.dynamic) is None:
        raise DataError(f"{source} is not timed on {'photos' if photos else 'clips of one sign'}")
    if isinstance(classifier, ExternalClassifier):
        example = classifier.example()
        return _Entrant(
            source, recognizer, classifier, [(classifier.model, example)], [partial(classifier.model, example)]
        )
    members = classifier.config.members
    inputs = [torch.rand(1, *member.shape) * 255 for member in members]
    modules = [(_in_torch(classifier.checkpoint, member), x) for member, x in zip(members, inputs, strict=True)]
    return _Entrant(
        source,
        recognizer,
        classifier,
        modules,
        [partial(_score, *compiled, x[0].numpy()) for compiled, x in zip(classifier.networks, inputs, strict=True)],
    )


def _score(network: Network, head: Head | None, example: np.ndarray) -> np.ndarray:
    return head.logits(network(example)[0]) if head else network(example)[0]


def _in_torch(checkpoint: Checkpoint, member: Member) -> nn.Module:
    """A bundle has no weights for torch. Only an SVM's or a forest's cost depends on them."""
    if checkpoint.bundle and not issubclass(ARCHITECTURES[member.architecture].module, TwoStage):
        return build(member, len(checkpoint.config.labels) + 1, pretrained=False).eval()
    return restore(checkpoint, member)


def _cost(entrant: _Entrant, sample: Sample) -> Cost:
    counter, checkpoint = FlopCounterMode(display=False), entrant.classifier.checkpoint
    # Fused kernels hide their products from the counter.
    with (
        torch.no_grad(),
        torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
        nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH),
        counter,
    ):
        for module, example in entrant.modules:
            module(example)
    return Cost(
        model=identify(entrant.source),
        runtime=_runtime(checkpoint),
        parameters=sum(weight.numel() for module, _ in entrant.modules for weight in module.parameters()),
        flops=counter.get_total_flops(),
        megabytes=round(sum(file.stat().st_size for file in checkpoint.files) / 1e6, 2),
        peak_memory_mb=time_predict(entrant.source, sample.path)["megabytes"],
        model_ms=_latency(entrant.model_ms),
        pipeline_ms=_latency(entrant.pipeline_ms),
        eager_ms=_latency(entrant.eager_ms),
    )


def _runtime(checkpoint: Checkpoint) -> str:
    bundle = checkpoint.bundle
    engine = "PyTorch" if checkpoint.external else "LiteRT" if bundle and bundle.format == "litert" else "OpenVINO"
    int8 = bundle.int8 if bundle else HAS_FAST_INT8 and any(member.int8 for member in checkpoint.config.members)
    return f"{engine}, {'int8' if int8 else 'float32'}"


def _milliseconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


def _latency(times: list[float]) -> Latency:
    p50, p95 = np.percentile(times, (50, 95)).round(2).tolist()
    return Latency(p50=p50, p95=p95)
