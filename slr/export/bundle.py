"""Writes a bundle: a checkpoint in another format, with the tracker's networks. It appears checked, or not at all."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import requires
from pathlib import Path

import slr
from slr.cards import bundle_card
from slr.checkpoints import (
    AUTO,
    BUNDLE_FILE,
    CONFIG_FILE,
    TRACKER_FOLDER,
    TRAINING_FILE,
    Bundle,
    Checkpoint,
    Format,
    Member,
    Routed,
    file_hash,
    open_checkpoints,
    weights_hash,
)
from slr.checkpoints.taught import TAUGHT_FILE
from slr.errors import CheckpointError
from slr.export.check import compare
from slr.outputs import building, check_new
from slr.recognition.classifier import Classifier
from slr.tracking.files import copy_networks

_SUFFIXES = {"onnx": ".onnx", "openvino": ".xml", "litert": ".tflite"}
_PACKAGE = Path(__file__).parent.parent
_PINS = "constraints.txt"


def export(model: str, format: Format, out: Path, *, int8: bool = False) -> Bundle:
    check_new(out)
    parts = _exportable(model, format, int8)
    sources = [Classifier(_in_float(part)) for part in parts]
    bundle = Bundle(
        format=format, int8=int8, source=AUTO if model == AUTO else parts[0].name, source_sha256=weights_hash(model)
    )
    with building(out, resumable=False) as work:
        _write(parts, bundle, folder := work / "result")
        loaded = slr.load(folder)
        loaded.tracker()  # compiles the bundle's own tracker
        bundle = bundle.model_copy(update={"check": compare(sources, loaded.classifiers, int8=int8)})
        if taught := parts[0].taught:
            (folder / TAUGHT_FILE).write_text(
                taught.model_copy(update={"base": ""}).model_dump_json(), encoding="utf-8"
            )
        (folder / BUNDLE_FILE).write_text(bundle.model_dump_json(indent=1), encoding="utf-8")
    return bundle


def _exportable(model: str, format: Format, int8: bool) -> list[Checkpoint]:
    parts = open_checkpoints(model)
    if parts[0].bundle:
        raise CheckpointError(f"{model}: already a bundle; export its source, {parts[0].bundle.source}")
    if parts[0].external:
        raise CheckpointError(
            f"{model}: only slr's own checkpoints export; train its backbone with the timm architecture"
        )
    ranges = [part.folder / member.ranges_file for part in parts for member in part.config.members]
    if int8 and format != "litert" and not all(map(Path.exists, ranges)):
        raise CheckpointError(f"{model}: it has no ranges for int8; run `slr calibrate {model} --data DATA` first")
    return parts


def _in_float(part: Checkpoint) -> Checkpoint:
    members = [member.model_copy(update={"int8": False}) for member in part.config.members]
    return replace(part, config=part.config.model_copy(update={"members": members}))


def _write(parts: Sequence[Checkpoint], bundle: Bundle, folder: Path) -> None:
    folder.mkdir()
    for part in parts:
        (place := folder / part.config.kind if parts[1:] else folder).mkdir(exist_ok=True)
        members = [_convert(part, member, bundle, place) for member in part.config.members]
        config = part.config.model_copy(update={"name": bundle.name, "members": members})
        (place / CONFIG_FILE).write_text(config.model_dump_json(), encoding="utf-8")
        if (part.folder / TRAINING_FILE).exists():  # the benchmark needs to know what it was trained on
            shutil.copyfile(part.folder / TRAINING_FILE, place / TRAINING_FILE)
    if parts[1:]:
        routed = Routed(name=bundle.name, description=parts[0].about, parts=("held", "moving"))
        (folder / CONFIG_FILE).write_text(routed.model_dump_json(), encoding="utf-8")
    faces = any(not part.config.is_static for part in parts)
    copy_networks(folder / TRACKER_FOLDER, faces=faces)
    _write_requirements(folder, bundle.format)
    (folder / BUNDLE_FILE).write_text(bundle.model_dump_json(), encoding="utf-8")
    (card := folder / "README.md").touch()
    files = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    card.write_text(bundle_card(bundle, [part.config for part in parts], files), encoding="utf-8")


def _write_requirements(folder: Path, format: Format) -> None:
    """slr's own dependencies at the tested versions, with the pins for what those need in turn."""
    # A wheel carries the pins inside the package; a checkout has them beside it.
    pins = next(top / _PINS for top in (_PACKAGE, _PACKAGE.parent) if (top / _PINS).exists())
    names = {re.split(r"[^\w.-]", line)[0] for line in requires("slr") or [] if "extra ==" not in line}
    names |= {"ai-edge-litert"} if format == "litert" else set()
    lines = [line for line in pins.read_text(encoding="utf-8").splitlines() if line.partition("==")[0] in names]
    shutil.copyfile(pins, folder / _PINS)
    (folder / "requirements.txt").write_text("\n".join([f"-c {_PINS}", *lines, ""]), encoding="utf-8")


def _convert(part: Checkpoint, member: Member, bundle: Bundle, folder: Path) -> Member:
    path = (folder / member.file).with_suffix(_SUFFIXES[bundle.format])
    ranges = part.folder / member.ranges_file if bundle.int8 else None
    try:
        with part.network_file(member) as source:
            # Each needs packages of its own.
            if bundle.format == "litert":
                from slr.export import to_litert

                to_litert.write(part, member, path, int8=bundle.int8)
            elif bundle.format == "onnx":
                from slr.export import to_onnx

                to_onnx.write(source, ranges, path)
            else:
                from slr.export import to_openvino

                to_openvino.write(source, ranges, path)
    except (RuntimeError, ValueError) as error:
        raise CheckpointError(
            f"{member.architecture} does not convert to {bundle.format}; try another format ({error})"
        ) from error
    weights = file_hash(path.with_suffix(".bin")) if bundle.format == "openvino" else ""
    return member.model_copy(update={"file": path.name, "sha256": weights, "int8": False})
