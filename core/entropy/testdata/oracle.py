"""Prints the entropy of each list of numbers in a JSON file, by NumPy and SciPy."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import entropy

layers: list[list[float]] = json.loads(Path(sys.argv[1]).read_text())
print(json.dumps([entropy(np.histogram(layer, bins=100)[0]) for layer in layers]))
