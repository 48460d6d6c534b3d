"""Fetches a model's data files, and says why when it cannot. No code or pickle is ever asked for."""

from pathlib import Path

from huggingface_hub import errors, hf_hub_download, snapshot_download

from slr.errors import CheckpointError


def download_file(repository: str, name: str, revision: str | None) -> Path:
    try:
        return Path(hf_hub_download(repository, name, revision=revision))
    except errors.RemoteEntryNotFoundError as error:
        raise CheckpointError(f"{repository}: not a model that slr can run, since it has no {name}") from error
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{repository}: {cause(error)}") from error


def download_beside(file: Path, repository: str, patterns: list[str]) -> None:
    """More files of the commit that `file` came from."""
    try:
        snapshot_download(repository, revision=file.parent.name, allow_patterns=patterns)
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{repository}: {cause(error)}") from error


def cause(error: BaseException) -> str:
    if isinstance(error, errors.LocalEntryNotFoundError) and isinstance(error.__cause__, errors.HfHubHTTPError):
        error = error.__cause__
    match error:
        case errors.GatedRepoError():
            return "the repository is gated; accept its terms on the Hub, then run `hf auth login`"
        case errors.RepositoryNotFoundError():
            return "no such repository on the Hub, or it is private; for a private one, run `hf auth login`"
        case errors.RevisionNotFoundError():
            return "the repository has no such revision"
        case errors.HfHubHTTPError():
            return f"the Hub refused (HTTP {error.response.status_code}); check the name, and `hf auth whoami`"
        case errors.LocalEntryNotFoundError():
            return "the Hub cannot be reached, and this model has not been downloaded before; check the network"
    return str(error).strip().splitlines()[0]
