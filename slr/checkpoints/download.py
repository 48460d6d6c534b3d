"""Fetches a model's data files, and says why when it cannot. No code or pickle is ever asked for."""

import contextlib
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx2
from huggingface_hub import errors, hf_hub_download, snapshot_download

from slr.errors import CheckpointError

# The client passes on its transport's own errors. Xet's, which carries large files, are RuntimeErrors.
HUB_ERRORS = (OSError, ValueError, RuntimeError, httpx2.HTTPError, errors.XetDownloadError)


def download_file(repository: str, name: str, revision: str | None) -> Path:
    try:
        return _fetch(partial(hf_hub_download, repository, name, revision=revision))
    except errors.RemoteEntryNotFoundError as error:
        raise CheckpointError(f"{repository}: not a model that slr can run, since it has no {name}") from error
    except HUB_ERRORS as error:
        raise CheckpointError(f"{repository}: {cause(error)}") from error


def download_beside(file: Path, repository: str, patterns: list[str]) -> None:
    """More files of the commit that `file` came from."""
    try:
        _fetch(partial(snapshot_download, repository, revision=file.parent.name, allow_patterns=patterns))
    except HUB_ERRORS as error:
        raise CheckpointError(f"{repository}: {cause(error)}") from error


def _fetch(download: Callable[..., str]) -> Path:
    """The client falls back on its cache when the network is down, but not when a proxy refuses."""
    try:
        return Path(download())
    except httpx2.ProxyError:
        with contextlib.suppress(errors.LocalEntryNotFoundError):
            return Path(download(local_files_only=True))
        raise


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
        case errors.HfHubHTTPError(response=httpx2.Response(status_code=407)):
            return "the proxy wants a login (HTTP 407); check HTTPS_PROXY"
        case errors.HfHubHTTPError():
            reason = _one_line(error.server_message or error.response.reason_phrase)
            advice = "; check `hf auth whoami`" * (error.response.status_code in (401, 403))
            return f"the Hub refused (HTTP {error.response.status_code}: {reason}){advice}"
        case errors.LocalEntryNotFoundError():
            return "the Hub cannot be reached, and this model has not been downloaded in full; check the network"
        case httpx2.ProxyError():
            return f"the proxy refused ({_one_line(error)}); check HTTPS_PROXY"
        case httpx2.ConnectError() | httpx2.ConnectTimeout():
            return f"the Hub cannot be reached ({_one_line(error)}); check the network"
        case httpx2.RequestError():
            return f"the connection to the Hub was cut ({_one_line(error)}); try again"
    return _one_line(error)


def _one_line(reason: object) -> str:
    return textwrap.shorten(str(reason), 500, placeholder=" …") or type(reason).__name__
