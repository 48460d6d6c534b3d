"""The model card that goes into a checkpoint."""

from slr.checkpoints import Config
from slr.training.recipe import Recipe


def model_card(config: Config, recipe: Recipe, curves: dict[str, list[dict[str, float]]]) -> str:
    networks = [
        f"| `{member.file}` | {_cell(str(member.settings.get('backbone', 'none')))} "
        f"| {network.steps:,} steps of {network.batch} | {curves[member.file][-1]['seconds'] / 60:.0f} |"
        for member, network in zip(config.members, recipe.networks, strict=True)
    ]
    sources = [f"| {_cell(s.name)} | {s.samples:,} | {_cell(s.terms or 'not stated')} |" for s in config.trained_on]
    lines = [
        "---",
        "library_name: slr",
        "tags: [sign-language, onnx]",
        "---",
        f"# {_cell(config.name)}",
        "",
        config.description,
        "",
        f"Labels: {', '.join(map(_cell, config.labels))}.",
        "",
        "Run it with `slr predict FILE --model FOLDER`, or `slr.load(FOLDER)`.",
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
        "## Training data",
        "",
        "| Source | Samples | Credit and terms |",
        "|---|---|---|",
        *sources,
        "",
        "## Limits",
        "",
        "It knows only these labels, as the people in its training data signed them.",
        *(["", recipe.limits.strip()] if recipe.limits else []),
    ]
    return "\n".join(lines) + "\n"


def _cell(text: str) -> str:
    """Keeps a user's label from being read as Markdown or HTML."""
    return "".join(f"\\{letter}" if letter in "\\`*|<>[]" else letter for letter in " ".join(text.split()))
