"""Has edfio write a small EDF and BDF file of noise, and stores what it reads back.

Run it in this folder.
"""

import json
from pathlib import Path
from typing import Any

import edfio
import numpy as np

# Label, rate, unit, the microvolts in that unit, and physical range.
SIGNALS = [
    ("EEG Fpz-Cz", 8, "uV", 1, (-200, 300)),
    ("EOG", 4, "mV", 1e3, (-1.5, 2.5)),
    ("Temp", 1, "degC", 1, (30, 42)),
]
ANNOTATIONS = [
    edfio.EdfAnnotation(0.125, None, "go"),
    edfio.EdfAnnotation(1.5, 1.25, "fermé"),
]


def main() -> None:
    random = np.random.default_rng(1)
    readings = {}
    formats: list[tuple[str, Any, Any, Any]] = [
        ("reference.edf", edfio.Edf, edfio.EdfSignal, edfio.read_edf),
        ("reference.bdf", edfio.Bdf, edfio.BdfSignal, edfio.read_bdf),
    ]
    for name, file, signal, read in formats:
        signals = [
            signal(
                random.uniform(*limits, 3 * rate),
                rate,
                label=label,
                physical_dimension=unit,
                physical_range=limits,
            )
            for label, rate, unit, _, limits in SIGNALS
        ]
        file(signals, annotations=ANNOTATIONS).write(name)
        found = read(name)
        readings[name] = {
            "signals": [
                {
                    "name": s.label,
                    "rate": s.sampling_frequency,
                    "length": len(s.data),
                    "values": (s.data * stated[3]).tolist(),
                }
                for s, stated in zip(found.signals, SIGNALS)
            ],
            "annotations": [
                {"onset": a.onset, "duration": a.duration or 0, "text": a.text}
                for a in found.annotations
            ],
        }
    Path("reference.json").write_text(json.dumps(readings) + "\n")


if __name__ == "__main__":
    main()
