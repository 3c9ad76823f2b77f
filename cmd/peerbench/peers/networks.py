"""The peers for multilayer perceptrons."""

from itertools import pairwise
from typing import Any

import numpy as np
import onnx
import ort
from harness import BATCH_ROWS, Result, Results, accuracy, load, result, timed
from onnx import helper, numpy_helper


def save_onnx(layers: int) -> str:
    """Writes Spindle's network as an ONNX model, and returns its path."""
    nodes, tensors, last = [], [], "x"
    for i in range(layers):
        weights, bias = np.load(f"weights{i}.npy"), np.load(f"bias{i}.npy").ravel()
        tensors += [numpy_helper.from_array(weights, f"w{i}"), numpy_helper.from_array(bias, f"b{i}")]
        nodes.append(helper.make_node("Gemm", [last, f"w{i}", f"b{i}"], [f"s{i}"], transB=1))
        last = f"a{i}"
        nodes.append(helper.make_node("Relu" if i < layers - 1 else "Softmax", [f"s{i}"], [last]))
    rows = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["rows", tensors[0].dims[1]])
    answers = helper.make_tensor_value_info(last, onnx.TensorProto.FLOAT, ["rows", len(bias)])
    graph = helper.make_graph(nodes, "mlp", [rows], [answers], tensors)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), "float.onnx")
    return "float.onnx"


def run(layers: int) -> Results:
    model = save_onnx(layers)
    return {"one": [ort.measure("ONNX Runtime", model, 1)], "batch": [ort.measure("ONNX Runtime", model, BATCH_ROWS)]}


class Rows:
    """Gives a quantizer its calibration rows."""

    def __init__(self, x: Any) -> None:
        self.batches = iter([{"x": x}])

    def get_next(self) -> dict[str, Any] | None:
        return next(self.batches, None)


def run_int8(layers: int, calibration_rows: int) -> Results:
    from onnxruntime import quantization as q

    model, rows = save_onnx(layers), Rows(load("train")[0][:calibration_rows])
    q.quantize_dynamic(model, "dynamic.onnx", per_channel=True)
    q.quantize_static(model, "static.onnx", rows, per_channel=True, activation_type=q.QuantType.QUInt8, op_types_to_quantize=["Gemm", "Relu"])
    return {"one": [ort.measure(f"ONNX Runtime {form}", f"{form}.onnx", 1) for form in ("dynamic", "static")]}


def train(hidden: list[int], batch: int, epochs: int) -> Results:
    return {"epoch": [train_scikit_learn(hidden, batch, epochs), train_torch(hidden, batch, epochs)]}


def train_scikit_learn(hidden: list[int], batch: int, epochs: int) -> Result:
    from sklearn.neural_network import MLPClassifier

    (x, y), (test_x, test_y) = load("train"), load("test")
    model = MLPClassifier(hidden, batch_size=batch, alpha=0, max_iter=epochs, n_iter_no_change=epochs, random_state=0)
    seconds = timed(1, lambda: model.fit(x, y)) / epochs
    return result("scikit-learn", seconds, accuracy(model.predict(test_x), test_y))


def train_torch(hidden: list[int], batch: int, epochs: int) -> Result:
    import torch

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    x, y = map(torch.from_numpy, load("train"))
    model = torch.nn.Sequential()
    for inputs, outputs in pairwise([x.shape[1], *hidden, int(y.max()) + 1]):
        model.extend([torch.nn.Linear(inputs, outputs), torch.nn.ReLU()])
    model.pop(-1)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def epoch() -> None:
        for rows in torch.split(torch.randperm(len(x)), batch):
            optimizer.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(model(x[rows]), y[rows]))
            optimizer.step()

    seconds = timed(epochs, epoch)
    test_x, test_y = load("test")
    return result("PyTorch", seconds, accuracy(model(torch.from_numpy(test_x)).argmax(1).numpy(), test_y))
