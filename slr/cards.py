"""The model card that goes into a checkpoint or a bundle.

The Hub client writes its front matter. The text is ours: that client's templates need Jinja, which the core lacks.
"""

from collections.abc import Sequence
from typing import Any

from huggingface_hub import ModelCardData

from slr.checkpoints import Bundle, Config, Routed
from slr.checkpoints.taught import Taught

_FRONT_MATTER = ["---", ModelCardData(library_name="slr", tags=["sign-language", "onnx"]).to_yaml(), "---"]
_ASL_LEX = "Its prior is from ASL-LEX 2.0, by Sehyr, Caselli, Cohen-Goldberg and Emmorey (2021); CC BY-NC 4.0."
_VOCABULARY = (
    "Before the softmax, add `prior` from `config.json` to the labels' logits, and append `unknown` as one more."
)


def routed_card(routed: Routed, place: str = "FOLDER") -> str:
    about = "A router gives [held shapes](held/README.md) and [moving signs](moving/README.md) each to its own model."
    return (
        "\n".join([*_FRONT_MATTER, f"# {_cell(routed.name)}", "", routed.description, "", about, "", _usage(place)])
        + "\n"
    )


def taught_card(taught: Taught, place: str = "FOLDER") -> str:
    labels = ", ".join(map(_cell, sorted({example.label for example in taught.examples})))
    about = f"Signs taught to {_cell(taught.base or 'the model in this folder')}, as hand landmarks: {labels}."
    terms = ["## Terms", "", "Those of its base's training data apply.", "", *(f"- {_cell(t)}" for t in taught.terms)]
    return "\n".join([*_FRONT_MATTER, f"# {_cell(taught.name)}", "", about, "", _usage(place), "", *terms]) + "\n"


def model_card(config: Config, training: dict[str, Any], place: str = "FOLDER") -> str:
    """`training` is the content of training.json."""
    recipe, ends = training["recipe"], [training["curves"][member.file][-1] for member in config.members]
    networks = [
        f"| `{member.file}` | {_cell(str(member.settings.get('backbone', 'none')))} "
        f"| {end['step']:,} steps of {network['batch']} | {end['seconds'] / 60:.0f} |"
        for member, network, end in zip(config.members, recipe["networks"], ends, strict=True)
    ]
    lines = [
        *_FRONT_MATTER,
        f"# {_cell(config.name)}",
        "",
        config.description,
        "",
        f"Labels: {', '.join(map(_cell, config.labels))}."
        if len(config.labels) <= 200
        else f"`config.json` lists its {len(config.labels):,} labels.",
        "",
        _usage(place),
        "",
        "## Networks",
        "",
        "Their logits are added, with weights fitted on the val split to calibrate the confidence.",
        "`training.json` holds the recipe and the training curves.",
        "",
        "| File | Pretrained backbone | Budget | Minutes |",
        "|---|---|---|---|",
        *networks,
        "",
        *_training_data([config]),
        *["", _ASL_LEX] * bool(config.prior),
        "",
        "## Limits",
        "",
        "It knows only these labels, as the people in its training data signed them.",
        *(["", recipe["limits"].strip()] if recipe["limits"] else []),
    ]
    return "\n".join(lines) + "\n"


def bundle_card(bundle: Bundle, parts: Sequence[Config], files: Sequence[str]) -> str:
    """`files` are all that the bundle holds."""
    folders = {part.kind: f"{part.kind}/" * (len(parts) > 1) for part in parts}
    networks = [
        f"| `{folders[part.kind]}{member.file}` | {member.input} | "
        f"{' × '.join(map(str, (1, *member.shape)))} | {member.weight} |"
        for part in parts
        for member in part.members
    ]
    lines = [
        f"# {_cell(bundle.name)}",
        "",
        " ".join(part.description for part in parts),
        "",
        f"{_usage('FOLDER')} It needs slr and the packages in `requirements.txt`.",
        "",
        "Each network takes float32, with pictures as RGB from 0 to 255. It gives a logit for each label in",
        '`config.json`, then one for "no sign". Add them with these weights, and take the softmax.',
        *[_VOCABULARY] * any(part.prior or part.unknown is not None for part in parts),
        "",
        "| File | Input | Shape | Weight |",
        "|---|---|---|---|",
        *networks,
        "",
        "`tracker/` holds MediaPipe's networks, with their licence.",
        "",
        "## Files",
        "",
        *(f"- `{name}`" for name in files),
        "",
        *_training_data(parts),
        *["", _ASL_LEX] * any(part.prior for part in parts),
    ]
    return "\n".join(lines) + "\n"


def _training_data(parts: Sequence[Config]) -> list[str]:
    sources = [source for part in parts for source in part.trained_on]
    rows = [f"| {_cell(s.name)} | {s.samples:,} | {_cell(s.terms or 'not stated')} |" for s in sources]
    return ["## Training data", "", "| Source | Samples | Credit and terms |", "|---|---|---|", *rows]


def _usage(place: str) -> str:
    return f'Run it with `slr predict FILE --model {place}`, or `slr.load("{place}")`.'


def _cell(text: str) -> str:
    """Keeps a user's label from being read as Markdown or HTML."""
    return "".join(f"\\{letter}" if letter in "\\`*|<>[]" else letter for letter in " ".join(text.split()))
