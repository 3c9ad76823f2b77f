"""Have PyTorch and skl2onnx write networks into a folder, and print what each should give."""

import contextlib
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from skl2onnx import to_onnx
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, RobustScaler, StandardScaler
from sklearn.svm import LinearSVC
from torch import Tensor, nn

warnings.simplefilter("ignore")
torch.manual_seed(0)
folder = Path(sys.argv[1])
rows = (np.random.default_rng(0).normal(size=(60, 12)) * 2 + 1).astype(np.float32)
by_channel, by_time = torch.randn(2, 1), torch.rand(6) + 0.5
cases: dict[str, dict[str, Any]] = {}


class Net(nn.Module):
    """Two layers, and a forward function that does as it likes with them."""

    def __init__(self, forward: Callable[["Net", Tensor], Tensor], outputs: int = 3) -> None:
        super().__init__()
        self.first, self.second, self.run = nn.Linear(12, 12), nn.Linear(12, outputs), forward
        self.register_buffer("mean", torch.randn(12))
        self.register_buffer("deviation", torch.rand(12) + 0.5)

    def forward(self, x: Tensor) -> Tensor:
        return self.run(self, x)


def norm(width: int) -> nn.Module:
    layer = nn.BatchNorm1d(width)
    for values in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
        values.data.uniform_(0.5, 2)
    return layer


def softmax(z: Tensor) -> Tensor:
    return z.softmax(-1).reshape(len(rows), -1)


def two_classes(p: Tensor) -> Tensor:
    return torch.stack([1 - p.ravel(), p.ravel()], 1)


def from_torch(name: str, net: nn.Module, expect: Callable[[Tensor], Tensor] | str, shape: tuple[int, ...] = (12,)) -> None:
    x = torch.from_numpy(rows).reshape(-1, *shape)
    net.eval()
    case = {"refusal": expect} if isinstance(expect, str) else {"probabilities": expect(net(x)).ravel().tolist()}
    torch.onnx.export(net, (x[:1],), folder / f"script-{name}.onnx", dynamo=False)
    torch.onnx.export(net, (x[:1],), folder / f"unfolded-{name}.onnx", dynamo=False, do_constant_folding=False,
                      input_names=["x"], dynamic_axes={"x": {0: "rows"}}, opset_version=11, keep_initializers_as_inputs=True)
    torch.onnx.export(net, (x[:2],), folder / f"dynamo-{name}.onnx", dynamo=True, dynamic_shapes=({0: torch.export.Dim("rows")},))
    cases.update({f"{exporter}-{name}": case for exporter in ("script", "unfolded", "dynamo")})


def probabilities(model: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(rows)
    scores = torch.from_numpy(model.decision_function(rows))
    return softmax(scores if scores.ndim == 2 else torch.stack([-scores, scores], 1))


def from_sklearn(name: str, steps: list[Any], y: Any, refusal: str = "", dtype: str = "float32", **options: bool) -> None:
    model = (make_pipeline(*steps) if len(steps) > 1 else steps[0]).fit(rows, y)
    (folder / f"{name}.onnx").write_bytes(to_onnx(model, rows.astype(dtype), options=options or None).SerializeToString())
    cases[name] = {"refusal": refusal} if refusal else {
        "probabilities": probabilities(model).ravel().tolist(), "classes": list(map(str, model.classes_))}


def perceptron(activation: str = "relu") -> MLPClassifier:
    return MLPClassifier((8, 5), activation=activation, max_iter=20, learning_rate_init=0.02, random_state=0)


with contextlib.redirect_stdout(sys.stderr):
    from_torch("logits", nn.Sequential(nn.Linear(12, 40), nn.ReLU(), nn.Dropout(), nn.Linear(40, 3)), softmax)
    from_torch("norms", nn.Sequential(norm(12), nn.Linear(12, 9, bias=False), norm(9), nn.LeakyReLU(0.2), norm(9),
                                      nn.Linear(9, 4), nn.Softmax(1)), lambda p: p)
    from_torch("flatten", nn.Sequential(nn.Flatten(), nn.Linear(12, 5), nn.Tanh(), nn.Linear(5, 3), nn.LogSoftmax(-1)), torch.exp, (3, 4))
    from_torch("sigmoid", nn.Sequential(nn.Linear(12, 5), nn.Sigmoid(), nn.Linear(5, 1), nn.Sigmoid()), two_classes)
    from_torch("view", Net(lambda n, x: n.second(n.first((x.view(x.size(0), -1) - n.mean) / n.deviation).relu()) / 2), softmax, (2, 6))
    from_torch("squeeze", Net(lambda n, x: n.second(n.first(x).relu()).squeeze(-1), 1), lambda z: two_classes(z.sigmoid()))
    from_torch("channels", nn.Sequential(norm(3), nn.Flatten(), nn.Linear(12, 3)), softmax, (3, 4))
    from_torch("broadcast", Net(lambda n, x: n.second(((x - by_channel) / by_time).flatten(1))), softmax, (2, 6))
    from_torch("bottleneck", nn.Sequential(nn.Linear(12, 4), nn.Linear(4, 9), nn.ReLU(), nn.Linear(9, 5), norm(5), nn.Linear(5, 3)), softmax)
    from_torch("elu", nn.Sequential(nn.Linear(12, 5), nn.ELU(), nn.Linear(5, 3)), "(Elu)")
    from_torch("conv", nn.Sequential(nn.Conv1d(2, 2, 3), nn.Flatten(), nn.Linear(8, 2)), "Conv", (2, 6))
    from_torch("residual", Net(lambda n, x: n.second(x + n.first(x).relu())), "branch")
    from_torch("mixed", nn.Sequential(nn.Linear(12, 5), nn.ReLU(), nn.Linear(5, 5), nn.Tanh(), nn.Linear(5, 2)), "Tanh")
    from_torch("steps", nn.Sequential(nn.Linear(6, 3), nn.Flatten(), nn.Linear(6, 2)), "takes 6 values", (2, 6))
    from_torch("across", nn.Sequential(nn.Linear(12, 3), nn.Softmax(0)), "its operator")

    words, numbers = np.array(["shut", "öpen"] * 30), np.array([7, -1, 5] * 20)
    from_sklearn("zipmap", [StandardScaler(), perceptron()], numbers)
    from_sklearn("two-classes", [StandardScaler(), perceptron("tanh")], words)
    from_sklearn("no-zipmap", [MinMaxScaler(), perceptron("logistic")], words, zipmap=False)
    from_sklearn("identity", [RobustScaler(), perceptron("identity")], numbers, zipmap=False)
    from_sklearn("double", [StandardScaler(), perceptron()], numbers, dtype="float64")
    from_sklearn("multilabel", [perceptron()], np.eye(3)[numbers % 3], "Binarizer", zipmap=False)
    from_sklearn("pca", [StandardScaler(), PCA(5, whiten=True), perceptron()], numbers)
    from_sklearn("logistic", [StandardScaler(), LogisticRegression()], numbers)
    from_sklearn("logistic-two", [PCA(4), LogisticRegression()], words, zipmap=False)
    from_sklearn("discriminant", [LinearDiscriminantAnalysis()], numbers)
    from_sklearn("margin", [LinearSVC()], numbers)
    from_sklearn("margin-two", [LinearSVC()], words)
    from_sklearn("normalizer", [Normalizer("l1"), perceptron()], numbers, "Normalizer")
print(json.dumps({"rows": rows.ravel().tolist(), "cases": cases}))
