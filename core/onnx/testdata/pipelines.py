"""Have skl2onnx write everyday pipelines, and print them with ONNX Runtime's answers.

`go test -update-references` stores the result as pipelines.json.
"""

import base64
import json
import warnings
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

warnings.simplefilter("ignore")
onnxruntime.set_default_logger_severity(3)
TRAINED, TESTED = 24, 10
random = np.random.default_rng(0)
three: Any = np.arange(TRAINED + TESTED) % 3
words = np.array(["shut", "open"])[three % 2]
plain = random.normal(size=(len(three), 5)) + np.outer(three, [0, 1, 0, -1.5, 1])
values = plain[:, 1] * 2 - plain[:, 3] + 5
rows = (plain * [1, 30, 0.1, 5, 2] + [0, 200, 1, -7, 0]).round(2).astype(np.float32)
holed = np.where(random.random(rows.shape) < 0.15, np.float32("nan"), rows)
frame = pd.DataFrame(rows, columns=list("abcde")).assign(age=three * 9 + 20, who="x")
cases: dict[str, dict[str, Any]] = {}


def add(name: str, x: Any, y: Any, *steps: Any, refusal: str = "") -> None:
    model = make_pipeline(*steps).fit(x[:TRAINED], y[:TRAINED])
    graph = to_onnx(model, x[:1], name=name, target_opset={"": 18, "ai.onnx.ml": 3})
    case: dict[str, Any] = {"File": base64.b64encode(graph.SerializeToString()).decode(), "Refusal": refusal}
    cases[name] = case
    if refusal:
        return
    x = x[TRAINED:]
    feed = {"X": x}
    if isinstance(x, pd.DataFrame):
        feed = {column: x[[column]].to_numpy() for column in x}
        case["Columns"] = [column for column in x if any(column in node.input for node in graph.graph.node)]
        x = x[case["Columns"]].to_numpy(np.float32)
    case["Rows"], case["Missing"] = np.nan_to_num(x).ravel().tolist(), np.flatnonzero(np.isnan(x)).tolist()
    answers = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, feed)
    if not hasattr(model, "classes_"):
        case["Outputs"] = answers[0].ravel().tolist()
        return
    case["Classes"] = list(map(str, model.classes_))
    if hasattr(model, "predict_proba"):
        case["Outputs"] = [row[label] for row in answers[1] for label in model.classes_]
    else:
        case["Labels"] = list(map(str, answers[0]))


def add_layers() -> None:
    """Sets the attributes that exporters leave at their defaults."""
    shapes = {"w": (5, 3), "b": (3,), "gain": (3,), "shift": (3,), "mean": (3,), "variance": (3,)}
    graph = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 15]> layers (float[n, 5] x) => (float[n, 3] p) {
            z = Gemm <alpha = 0.5, beta = 3.0> (x, w, b)
            y = BatchNormalization <epsilon = 0.1> (z, gain, shift, mean, variance)
            p = Softmax (y)
        }""")
    graph.graph.initializer.extend(onnx.numpy_helper.from_array(random.random(s, np.float32), n) for n, s in shapes.items())
    file, x = graph.SerializeToString(), plain[TRAINED:].round(2).astype(np.float32)
    outputs = onnxruntime.InferenceSession(file).run(None, {"x": x})[0].ravel().tolist()
    cases["layers"] = {"File": base64.b64encode(file).decode(), "Classes": list("012"), "Rows": x.ravel().tolist(), "Outputs": outputs}


def svc(**settings: Any) -> SVC:
    return SVC(probability=True, random_state=0, **settings)


def network(kind: Any) -> Any:
    return kind(hidden_layer_sizes=(4,), max_iter=30, learning_rate_init=0.05, random_state=0)


add("two-votes", rows, words, StandardScaler(), SVC())
add("three-votes", rows, three, MinMaxScaler(), SVC(C=5))
add("linear-votes", rows, three, StandardScaler(), SVC(kernel="linear", decision_function_shape="ovo"))
add("two-probabilities", rows, words, RobustScaler(), svc())
add("three-probabilities", rows, three, StandardScaler(), NuSVC(probability=True, random_state=0))
add("search", rows, words, MaxAbsScaler(), GridSearchCV(svc(kernel="linear"), {"C": [1, 9]}, cv=2))
add("svr", rows, values, StandardScaler(), SVR(C=9))
add("nu-svr", rows, values, StandardScaler(), PCA(3), NuSVR(kernel="linear"))
add("linear-svr", rows, values, StandardScaler(), LinearSVR(random_state=0))
add("mlp-regressor", rows, values, StandardScaler(), network(MLPRegressor))
add("selection", rows, three, VarianceThreshold(0.1), StandardScaler(), SelectKBest(k=2), svc())
add("pca", rows, three, StandardScaler(), PCA(3, whiten=True), SelectKBest(k=2), svc())
add("imputer", holed, three, SimpleImputer(), StandardScaler(), SelectKBest(k=3), network(MLPClassifier))
add("late-imputer", holed, values, StandardScaler(), SimpleImputer(strategy="median"), SVR())
add("union", rows, values, StandardScaler(), make_union(PCA(2), SelectKBest(f_regression, k=2)), SVR())
add("wide-union", rows, values, make_union(PCA(2), MinMaxScaler()), SVR(), refusal="7 values that are made from 5")
add("twice", rows, values, make_union(StandardScaler(), MinMaxScaler()), Ridge())
add("frame", frame, three, make_column_transformer((StandardScaler(), ["d", "b", "age"]), ("passthrough", ["e"])), svc())
add("whole-frame", frame[list("abcde")].astype(np.float64), values, StandardScaler(), Ridge())
add("logistic", rows, words, StandardScaler(), LogisticRegression())
add("polynomial", rows, three, SVC(kernel="poly"), refusal='kernel "POLY"')
add("one-class", rows, three, OneClassSVM(), refusal="not supported")
add("calibrated", rows, words, StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False))
add("calibrated-linear", rows, words, StandardScaler(), CalibratedClassifierCV(LinearSVC(random_state=0), ensemble=False))
add("calibrated-three", rows, three, CalibratedClassifierCV(SVC(), ensemble=False), refusal="only for two classes")
add("calibrated-folds", rows, words, CalibratedClassifierCV(SVC(), cv=2), refusal="ensemble=False")
add("zeros-missing", rows, three, SimpleImputer(missing_values=0.0), SVC(), refusal="only NaN")
add("two-targets", rows, plain[:, :2], Ridge(), refusal="regression of 2 values")
add_layers()
print(json.dumps(cases))
