"""Spreads jobs over this machine's cores, or over a Ray cluster."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from types import ModuleType

from slr.errors import SlrError
from slr.runtime import CORES


def spread[Job, Outcome](
    work: Callable[[Job], Outcome], jobs: Sequence[Job], cluster: str | None = None, *, gpu: bool = False
) -> Iterator[Outcome]:
    """Results in the order of the jobs. `cluster` is a Ray address, or "local" to start one here.

    With `gpu`, each job gets a GPU to itself, if the cluster has any.
    """
    if not jobs:
        return
    if cluster:
        ray = connect(cluster)
        remote = ray.remote(work).options(num_gpus=int(gpu and ray.cluster_resources().get("GPU", 0) >= 1))
        yield from map(ray.get, [remote.remote(job) for job in jobs])
        return
    pool = ProcessPoolExecutor(min(CORES, len(jobs)), multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        yield from pool.map(work, jobs, chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for jobs for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def connect(cluster: str) -> ModuleType:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if not ray.is_initialized():
        try:
            ray.init(cluster, logging_level=logging.ERROR, include_dashboard=False)
        except (ConnectionError, ValueError) as error:
            raise SlrError(f"no Ray cluster answers at {cluster} ({error})") from error
    return ray
