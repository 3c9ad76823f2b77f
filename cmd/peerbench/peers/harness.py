"""Runs one function of these scripts on one core: harness.py FOLDER MODULE.FUNCTION JSON.

The function returns, for each piece of work, the peers' results, which are printed as JSON.
"""

import contextlib
import importlib
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Result = dict[str, str | float]
Results = dict[str, list[Result]]

BATCH_ROWS = 256


def result(name: str, seconds: float, score: float) -> Result:
    return {"name": name, "seconds": seconds, "score": float(score)}


def load(part: str) -> tuple[Any, Any]:
    """Returns the float32 rows and the classes of "train" or "test"."""
    return np.load(f"{part}_x.npy"), np.load(f"{part}_y.npy").ravel().astype(np.int64)


def accuracy(labels: Any, truth: Any) -> float:
    return 100 * float(np.mean(labels == truth))


def timed(runs: int, work: Callable[[], object]) -> float:
    """Returns the median seconds of so many runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    folder, name, settings = sys.argv[1:]
    os.chdir(folder)
    # oneDAL sizes its thread pool by the cores that it may use.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    module, function = name.split(".")
    with contextlib.redirect_stdout(sys.stderr):
        results = getattr(importlib.import_module(module), function)(**json.loads(settings))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
