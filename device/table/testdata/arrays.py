"""Write one matrix as NumPy, scikit-learn and pandas do, and check Spindle's copies of it.

Run with the folder testdata/arrays, it makes the files that are kept there.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

folder = Path(sys.argv[1])
x = np.arange(1, 25).reshape(4, 6)
y = np.array([1, 0, 2, 1])

for i, kind in enumerate(["<f8", ">f4", "<f2", "u1", ">i2", "<i8"]):
    np.save(folder / f"in-{i}.npy", x.astype(kind))
np.save(folder / "in-fortran.npy", np.asfortranarray(x.reshape(4, 2, 3)))
dump_svmlight_file(x, y, str(folder / "in-zero-based.txt"), comment="a comment")
pd.DataFrame(x).assign(label=y).to_csv(folder / "in-pandas.csv")
np.save(folder / "labels-numbers.npy", y.astype(float))
np.save(folder / "labels-strings.npy", y.astype(str))
np.save(folder / "labels-one-hot.npy", np.eye(3)[y])
pd.Series(y, name="label").to_csv(folder / "labels-pandas.csv")

if (folder / "out.csv").exists():
    sparse, labels = load_svmlight_file(str(folder / "out.libsvm"))
    frame = pd.read_csv(folder / "out.csv")
    assert (sparse.toarray() == x).all() and (labels == y).all()
    assert (frame.drop(columns="label").to_numpy() == x).all()
    assert (frame["label"] == y).all()
    assert (np.load(folder / "out.npy") == x).all()
    assert (np.load(folder / "out.labels.npy") == y.astype(str)).all()
