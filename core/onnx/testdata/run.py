"""Check ONNX files, and print what ONNX Runtime makes of the rows in each FILE.json."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

answers = {}
for path in sorted(Path(sys.argv[1]).glob("*.onnx")):
    onnx.checker.check_model(str(path), full_check=True)
    # Saving it again shows whether an import depends on the order of our bytes.
    onnx.save(onnx.load(str(path)), str(path))
    session = onnxruntime.InferenceSession(str(path))
    rows = np.array(json.loads(path.with_suffix(".json").read_text()), np.float32)
    probabilities, *labels = session.run(None, {"features": rows.reshape(-1, session.get_inputs()[0].shape[1])})
    answers[path.stem] = {"probabilities": probabilities.ravel().tolist(), "labels": np.ravel(labels).tolist()}
print(json.dumps(answers))
