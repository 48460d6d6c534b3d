"""Time and memory of whole processes."""

import contextlib
import json
import statistics
import subprocess
import sys
import time
from importlib.util import find_spec

import psutil

# A small parent, since a child's peak memory starts from its parent's.
_TIMER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "cpu_seconds": used.ru_utime + used.ru_stime, "megabytes": megabytes}))
"""


def time_python(*arguments: object, runs: int = 1) -> dict[str, float]:
    measure = _accounted if find_spec("resource") else _watched
    results = [measure([sys.executable, *map(str, arguments)]) for _ in range(runs)]
    return {key: round(statistics.median(result[key] for result in results), 2) for key in results[0]}


def _accounted(command: list[str]) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, "-c", _TIMER, *command]))


def _watched(command: list[str]) -> dict[str, float]:
    """For Windows, which has no `resource`, and where an environment's Python is a launcher with a child."""
    began, peak, spent = time.perf_counter(), 0, dict[int, float]()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while (status := child.poll()) is None:
            with contextlib.suppress(psutil.Error):  # one has just ended
                for process in (child, *child.children(recursive=True)):
                    memory, times = process.memory_info(), process.cpu_times()
                    peak = max(peak, getattr(memory, "peak_wset", memory.rss))
                    spent[process.pid] = times.user + times.system
            time.sleep(0.02)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return {"seconds": time.perf_counter() - began, "cpu_seconds": sum(spent.values()), "megabytes": peak / 1e6}


def time_predict(model: str, path: object, runs: int = 1) -> dict[str, float]:
    return time_python("-m", "slr", "predict", "--model", model, path, runs=runs)
