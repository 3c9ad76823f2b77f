"""Trains each case of a JSON file in PyTorch, a full batch at a time.

Prints the loss before each step, and the scores after the last.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional


def build(case: dict[str, Any]) -> nn.Sequential:
    leaky = nn.LeakyReLU(case["Spec"]["alpha"])
    activation = {"sigmoid": nn.Sigmoid(), "tanh": nn.Tanh()}.get(case["Spec"]["activation"], leaky)
    modules: list[nn.Module] = []
    for layer in case["Layers"]:
        linear = nn.Linear(layer["In"], layer["Out"])
        linear.weight.data = torch.tensor(layer["Weights"]).reshape(layer["Out"], layer["In"])
        linear.bias.data = torch.tensor(layer["Bias"])
        modules += [linear, activation]
    return nn.Sequential(*modules[:-1])


def loss_of(case: dict[str, Any], scores: torch.Tensor) -> torch.Tensor:
    data = case["Data"]
    if data["Targets"]:
        return functional.mse_loss(scores, torch.tensor(data["Targets"]).reshape(scores.shape))
    y = torch.tensor(data["Y"])
    if case["Loss"] == "hinge":
        return functional.multi_margin_loss(scores, y) * scores.shape[1]
    if case["Loss"] == "mse":
        return functional.mse_loss(scores, functional.one_hot(y).float())
    return functional.cross_entropy(scores, y, weight=torch.tensor(case["ClassWeights"]).float())


def train(case: dict[str, Any]) -> dict[str, list[float]]:
    network = build(case)
    x = torch.tensor(case["Data"]["X"]).reshape(-1, case["Data"]["Width"])
    groups = [
        {"params": [m.weight for m in network[::2]], "weight_decay": case["L2"]},
        {"params": [m.bias for m in network[::2]]},
    ]
    optimizer: torch.optim.Optimizer
    if case["Optimizer"] == "adam":
        optimizer = torch.optim.Adam(groups, lr=case["Rate"])
        schedule: Any = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, case["Epochs"])
    else:
        optimizer = torch.optim.SGD(groups, lr=case["Rate"], momentum=case["Momentum"])
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda e: 1 / (1 + case["Decay"] * e))
    losses = []
    for _ in range(case["Epochs"]):
        optimizer.zero_grad()
        loss = loss_of(case, network(x))
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return {"Losses": losses, "Scores": network(x).flatten().tolist()}


torch.set_num_threads(1)
print(json.dumps([train(case) for case in json.loads(Path(sys.argv[1]).read_text())]))
