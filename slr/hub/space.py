"""Deploys the app as a Hugging Face Space."""

import json
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

import slr
from slr.checkpoints import AUTO, SHIPPED, open_checkpoints, own_files, shipped_names
from slr.errors import SlrError
from slr.hub.publish import hub_errors, make_public
from slr.leaderboard.records import RECORDS
from slr.tracking.files import installed_files

_PACKAGE = Path(__file__).parent.parent
# A wheel carries these inside the package; a checkout has them beside it.
_TOP = _PACKAGE / "space" if (_PACKAGE / "space").is_dir() else _PACKAGE.parent
_TOP_FILES = ["README.md", "LICENSE", "app.py", "requirements.txt", "packages.txt", "docs/live.png"]
_NOT_SERVED = {"benchmark", "export", "search", "training", "space", "weights", "records"}
_OURS = ("slr/", "weights/", "leaderboard/")


def space_files(models: Sequence[str] = (), *, only: bool = False) -> dict[str, Path | bytes]:
    """What the app needs, by its path in the Space. Files are chosen by kind, so a stray one never goes up."""
    code = [
        path
        for pattern in (
            "**/*.py",
            "ui/static/*.*",
            "tracking/ranges/*.npz",
            "recognition/decoding/*.xz",
            "learning/*.npz",
            "data/**/*.xz",
        )
        for path in _PACKAGE.glob(pattern)
        if path.relative_to(_PACKAGE).parts[0] not in _NOT_SERVED
    ]
    code += installed_files()
    weights = [file for name in shipped_names() for file in _checkpoint(SHIPPED / name)]
    records = [file for kind in ("results", "costs", "searches") for file in RECORDS.glob(f"{kind}/*.json")]
    records += [RECORDS / "claims.toml", *_checkpoint(RECORDS / "checkpoints" / "dual-path-cnn")]
    files: dict[str, Path | bytes] = {name: _TOP / name for name in _TOP_FILES}
    for prefix, root, paths in zip(_OURS, (_PACKAGE, SHIPPED, RECORDS), (code, weights, records), strict=True):
        files |= {prefix + path.relative_to(root).as_posix(): path for path in sorted(paths)}
    return files | _carried(models, only)


def _carried(models: Sequence[str], only: bool) -> dict[str, Path | bytes]:
    """A user's models, and the arguments with which app.py serves them."""
    if only and not models:
        raise SlrError("--only needs a --model")
    files: dict[str, Path | bytes] = {}
    arguments = ["--only"] * only
    for number, model in enumerate(models, 1):
        if model not in (*shipped_names(), AUTO):
            slr.load(model)  # a damaged one is not deployed
            files |= {
                f"weights/carried/{number}/{name}": path for name, path in own_files(open_checkpoints(model)).items()
            }
            model = f"./weights/carried/{number}"
        arguments += ["--model", model]
    return files | ({"weights/carried/serve.json": json.dumps(arguments).encode()} if models else {})


def _checkpoint(folder: Path) -> set[Path]:
    """With its card, which credits the training data, and the weights that the Attention tab reads."""
    files = {folder / "config.json", folder / "README.md"}
    for part in open_checkpoints(folder):
        files |= {*part.files, part.folder / "README.md"}
        files |= {part.folder / member.weights_file for member in part.config.members}
    return files


def deploy(repository: str, models: Sequence[str] = (), *, only: bool = False, public: bool = False) -> str:
    """In one commit, which also removes what an earlier version of slr left. Returns the Space's address."""
    files, hub = space_files(models, only=only), HfApi()
    with hub_errors(repository):
        space = hub.create_repo(repository, repo_type="space", space_sdk="gradio", private=not public, exist_ok=True)
        there = hub.list_repo_files(space.repo_id, repo_type="space")
        stale = [CommitOperationDelete(name) for name in there if name.startswith(_OURS) and name not in files]
        additions = [CommitOperationAdd(name, path) for name, path in files.items()]
        hub.create_commit(space.repo_id, [*stale, *additions], commit_message="Deploy slr", repo_type="space")
        if public:
            make_public(hub, space.repo_id, "space")
    return str(space)
