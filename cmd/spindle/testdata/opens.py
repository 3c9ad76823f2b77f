"""Checks that MNE and pyedflib find in a recording what Spindle does.

opens.py FILE JSON MARKER, where JSON is the output of spindle inspect --json.
"""

import json
import sys

import mne
import numpy as np
import pyedflib


def main() -> None:
    path, ours, marker = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
    raw = mne.io.read_raw_bdf(path, verbose="error")
    with pyedflib.EdfReader(path) as edf:
        signals = np.array([edf.readSignal(i) for i in range(edf.signals_in_file)])
        texts = sorted(edf.readAnnotations()[2])
    np.testing.assert_allclose(raw.get_data(units="uV"), signals, atol=1e-6)
    np.testing.assert_allclose(
        [[c["samples"], c["min"], c["max"], c["mean"]] for c in ours["channels"]],
        [[len(x), x.min(), x.max(), x.mean()] for x in signals],
        rtol=1e-5,
    )
    assert marker in texts, texts
    assert texts == sorted(a["text"] for a in ours["annotations"]), texts
    assert texts == sorted(raw.annotations.description), raw.annotations.description


if __name__ == "__main__":
    main()
