"""Time and memory of whole processes."""

import json
import statistics
import subprocess
import sys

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
    command = [sys.executable, "-c", _TIMER, sys.executable, *map(str, arguments)]
    results = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    return {key: round(statistics.median(result[key] for result in results), 2) for key in results[0]}


def time_predict(model: str, path: object, runs: int = 1) -> dict[str, float]:
    return time_python("-m", "slr", "predict", "--model", model, path, runs=runs)
