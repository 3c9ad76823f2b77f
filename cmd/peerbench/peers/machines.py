"""The peers for the RBF SVM. None of them is asked for probabilities."""

from itertools import cycle
from pathlib import Path
from typing import Any

from harness import BATCH_ROWS, Results, accuracy, load, result, timed


def measure(name: str, model: Any, fits: int) -> Results:
    (x, y), (test_x, test_y) = load("train"), load("test")
    fit = timed(fits, lambda: model.fit(x, y))
    labels = []
    batch = timed(fits, lambda: labels.append(model.predict(test_x))) / len(test_x)
    rows = cycle(test_x[:BATCH_ROWS, None])
    one = timed(BATCH_ROWS, lambda: model.predict(next(rows)))
    score = accuracy(labels[0], test_y)
    return {work: [result(name, seconds, score)] for work, seconds in (("train", fit), ("one", one), ("batch", batch))}


def onedal(c: float, cache: int) -> Results:
    from sklearnex.svm import SVC

    return measure("oneDAL", SVC(C=c, gamma="auto", cache_size=cache), fits=3)


def scikit_learn(c: float, cache: int) -> Results:
    import ort
    from skl2onnx import to_onnx
    from sklearn.svm import SVC

    model = SVC(C=c, gamma="auto", cache_size=cache, decision_function_shape="ovo")
    results = measure("scikit-learn", model, fits=1)
    Path("svc.onnx").write_bytes(to_onnx(model, load("test")[0][:1], options={"zipmap": False}).SerializeToString())
    for work, batch in (("one", 1), ("batch", BATCH_ROWS)):
        results[work].append(ort.measure("ONNX Runtime", "svc.onnx", batch))
    return results
