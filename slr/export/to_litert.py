"""A network as a LiteRT file, converted from torch. In int8 it measures each input's range as it runs."""

import contextlib
import io
import warnings
from pathlib import Path

import litert_torch
import torch
from ai_edge_quantizer import quantizer, recipe

from slr.checkpoints import Checkpoint, Member
from slr.models import restore


def write(checkpoint: Checkpoint, member: Member, path: Path, *, int8: bool) -> None:
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(chatter := io.StringIO()),
        contextlib.redirect_stderr(chatter),
    ):
        litert_torch.convert(restore(checkpoint, member), (torch.rand(1, *member.shape),)).export(str(path))
        if int8:
            rounded = quantizer.Quantizer(path.read_bytes(), recipe.dynamic_wi8_afp32()).quantize()
            path.write_bytes(rounded.quantized_model)
