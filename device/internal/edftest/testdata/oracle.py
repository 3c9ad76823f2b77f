"""Prints what another EDF reader finds in files: oracle.py READER FILE...

For each file it prints a line of JSON, then each signal as little-endian float64.
Voltages are in microvolts.
"""

import json
import sys
import warnings

import numpy as np
import numpy.typing as npt

Signals = list[tuple[str, float, npt.NDArray[np.float64]]]
Annotations = list[tuple[float, float, str]]
TO_MICROVOLTS = {"V": 1e6, "mV": 1e3}


def read_edfio(path: str) -> tuple[Signals, Annotations]:
    import edfio

    with open(path, "rb") as file:
        read = edfio.read_bdf if file.read(1) == b"\xff" else edfio.read_edf
    edf = read(path)
    return (
        [
            (
                s.label,
                s.sampling_frequency,
                s.data * TO_MICROVOLTS.get(s.physical_dimension, 1),
            )
            for s in edf.signals
        ],
        [(a.onset, a.duration or 0, a.text) for a in edf.annotations],
    )


def read_mne(path: str) -> tuple[Signals, Annotations]:
    import mne

    raw = mne.io.read_raw(path, verbose="error")
    scales = [1e6 if kind == "eeg" else 1 for kind in raw.get_channel_types()]
    return (
        [
            (n, raw.info["sfreq"], x * k)
            for n, x, k in zip(raw.ch_names, raw.get_data(), scales)
        ],
        [(a["onset"], a["duration"], a["description"]) for a in raw.annotations],
    )


def read_pyedflib(path: str) -> tuple[Signals, Annotations]:
    import pyedflib

    with pyedflib.EdfReader(path) as edf:
        return (
            [
                (
                    edf.getLabel(i),
                    edf.getSampleFrequency(i),
                    edf.readSignal(i)
                    * TO_MICROVOLTS.get(edf.getPhysicalDimension(i), 1),
                )
                for i in range(edf.signals_in_file)
            ],
            [(o, max(d, 0), str(t)) for o, d, t in zip(*edf.readAnnotations())],
        )


def main() -> None:
    warnings.simplefilter("ignore")
    read = {"edfio": read_edfio, "mne": read_mne, "pyedflib": read_pyedflib}[
        sys.argv[1]
    ]
    out = sys.stdout.buffer
    for path in sys.argv[2:]:
        signals, annotations = read(path)
        summary = {
            "signals": [
                {"name": n, "rate": r, "length": len(x)} for n, r, x in signals
            ],
            "annotations": [
                {"onset": float(o), "duration": float(d), "text": t}
                for o, d, t in annotations
            ],
        }
        out.write(json.dumps(summary).encode() + b"\n")
        for _, _, values in signals:
            out.write(values.astype("<f8").tobytes())


if __name__ == "__main__":
    main()
