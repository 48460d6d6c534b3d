"""Publishes a checkpoint as a Hub repository."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, errors

import slr
from slr.cards import model_card, routed_card, taught_card
from slr.checkpoints import AUTO, CONFIG_FILE, TRAINING_FILE, Routed, open_checkpoints, own_files
from slr.checkpoints.download import HUB_ERRORS, cause
from slr.errors import CheckpointError


def push(model: str, repository: str, *, public: bool = False, update: bool = False) -> str:
    """Returns the repository's address. Only the checkpoint's own files go up, in one commit."""
    files = _files(model, repository)
    slr.load(model)  # a damaged checkpoint is not published
    hub = HfApi()
    with hub_errors(repository):
        address = hub.create_repo(repository, private=not public, exist_ok=update)
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        hub.create_commit(address.repo_id, additions, commit_message="Publish an slr checkpoint")
        if public:
            make_public(hub, address.repo_id)
    return str(address)


def make_public(hub: HfApi, repository: str, kind: str = "model") -> None:
    """`create_repo` leaves an existing repository as it is. Call this last, so that a failure exposes nothing."""
    if hub.repo_info(repository, repo_type=kind).private:
        hub.update_repo_settings(repository, private=False, repo_type=kind)


@contextmanager
def hub_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except HUB_ERRORS as error:
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else 0
        causes = {409: "already exists; add --update to commit to it", 401: "log in first, with `hf auth login`"}
        raise CheckpointError(f"{repository}: {causes.get(status) or cause(error)}") from error


def _files(model: str, repository: str) -> dict[str, bytes | Path]:
    parts = open_checkpoints(model)
    if model == AUTO or parts[0].external or parts[0].bundle:
        raise CheckpointError(f"{model}: only a single slr checkpoint can be pushed, and no bundle")
    if taught := parts[0].taught:
        return {**own_files(parts), "README.md": taught_card(taught, repository).encode()}
    root = parts[0].folder.parent if parts[1:] else parts[0].folder
    files: dict[Path, bytes | Path] = {root / CONFIG_FILE: root / CONFIG_FILE}
    for part in parts:
        networks = [
            name for member in part.config.members for name in (member.file, member.weights_file, member.ranges_file)
        ]
        files |= {
            path: path for name in (CONFIG_FILE, TRAINING_FILE, *networks) if (path := part.folder / name).exists()
        }
        try:
            card = model_card(part.config, json.loads((part.folder / TRAINING_FILE).read_bytes()), repository)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CheckpointError(
                f"{part.folder / TRAINING_FILE}: missing or damaged, and the card needs it"
            ) from error
        files[part.folder / "README.md"] = card.encode()
    if parts[1:]:
        files[root / "README.md"] = routed_card(
            Routed.model_validate_json((root / CONFIG_FILE).read_bytes()), repository
        ).encode()
    return {path.relative_to(root).as_posix(): content for path, content in files.items()}
