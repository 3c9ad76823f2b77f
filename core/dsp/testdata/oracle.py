"""Filters and resamples the signal in a JSON file with SciPy, and prints JSON."""

import json
import math
import sys
from pathlib import Path

import numpy as np
from scipy import signal  # type: ignore[import-untyped]


def main() -> None:
    x = np.array(json.loads(Path(sys.argv[1]).read_text()), dtype=np.float32).astype(float)
    rate = 250
    sections = np.vstack(
        [
            signal.butter(2, 0.3, "highpass", fs=rate, output="sos"),
            signal.butter(4, 80, "lowpass", fs=rate, output="sos"),
            np.concatenate(signal.iirnotch(50, 25, fs=rate)),
        ]
    )
    filtered, _ = signal.sosfilt(sections, x, zi=signal.sosfilt_zi(sections) * x[0])
    results = {"filtered": filtered.tolist()}
    for to in (160, 256):
        phases = max(to, rate) // math.gcd(to, rate)
        taps = signal.firwin(64 * phases + 1, 1 / phases, window=("kaiser", 8))
        resampled = signal.resample_poly(x - x[0], to, rate, window=taps, padtype="edge")
        results[str(to)] = (resampled + x[0]).tolist()
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
