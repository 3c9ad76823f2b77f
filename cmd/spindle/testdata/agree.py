"""Check that ONNX Runtime, and svm-predict if there is a STEM.model, agree with STEM.jsonl."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime

stem = sys.argv[1]
decisions = [json.loads(line) for line in Path(f"{stem}.jsonl").read_text().splitlines()]
session = onnxruntime.InferenceSession(f"{stem}.onnx")
classes = json.loads(session.get_modelmeta().custom_metadata_map["spindle"])["classes"]
labels = [classes.index(d["label"]) for d in decisions]

probabilities, chosen = session.run(None, {"features": np.load(f"{stem}.npy")})
gap = np.abs(probabilities - [[d["probabilities"][c] for c in classes] for d in decisions]).max()
print(f"{len(labels)} windows; ONNX Runtime's probabilities are within {gap:.1e}")
assert gap <= 1e-4 and chosen.tolist() == labels

if Path(f"{stem}.model").exists():
    subprocess.run(["svm-predict", f"{stem}.libsvm", f"{stem}.model", f"{stem}.out"], check=True)
    assert (np.loadtxt(f"{stem}.out") - 1).tolist() == labels
