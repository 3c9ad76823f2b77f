"""Scores Spindle's command and the usual pipelines on the same folds of real tasks."""

import csv
import json
import shutil
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pipelines
from harness import Result, Results, result
from mne.io import read_raw_edf
from sklearn import metrics
from sklearn.base import clone

Task = dict[str, Any]


@dataclass
class Trials:
    """The windows of a recording that are scored: where each starts, in seconds, and its truth."""

    starts: list[float]
    truths: list[Any]
    onsets: list[float]


def events_path(recording: Path) -> Path:
    return recording.with_name(recording.name.replace("_eeg.edf", "_events.tsv"))


def list_trials(task: Task, recording: Path) -> Trials:
    trials = Trials([], [], [])
    for row in list(csv.reader(events_path(recording).read_text().splitlines(), delimiter="\t"))[1:]:
        onset, end, text = float(row[0]), float(row[0]) + float(row[1]), row[2]
        if "epoch" in task:
            starts = [onset + task["epoch"][0]]
        elif "target" in task:  # A window's value is the one at its end.
            start = end - task["window"]
            starts = [start] if start >= 0 and start % hop(task) == 0 else []
        else:
            starts = list(np.arange(onset, end - task["window"] + 1e-9, hop(task)))
        trials.onsets.append(onset)
        trials.starts += starts
        trials.truths += [float(text) if "target" in task else text] * len(starts)
    return trials


def hop(task: Task) -> float:
    return float(task["hop" if "hop" in task else "window"])


def score(task: Task, trials: dict[str, Trials], answers: list[Any]) -> float:
    """Takes each fold's answers to the mean over units. AUC is a mean over a unit's folds; the others pool them."""
    units = defaultdict(list)
    for fold, answer in zip(task["folds"], answers, strict=True):
        units[fold["unit"]].append((np.concatenate([trials[name].truths for name in fold["test"]]), answer))
    if task["metric"] == "auc":
        areas = [[metrics.roc_auc_score(truth == task["positive"], p) for truth, p in folds] for folds in units.values()]
        return 100 * float(np.mean([np.mean(unit) for unit in areas]))
    measure, scale = {
        "accuracy": (metrics.accuracy_score, 100),
        "balanced": (metrics.balanced_accuracy_score, 100),
        "mae": (metrics.mean_absolute_error, 1),
    }[task["metric"]]
    return scale * float(np.mean([measure(*map(np.concatenate, zip(*folds, strict=True))) for folds in units.values()]))


def training_flags(task: Task) -> list[str]:
    """Spindle is told what the task is, and left to choose its features and classifier."""
    if "epoch" in task:
        flags = ["--locked", "--epoch", ",".join(map(str, task["epoch"]))]
    else:
        flags = ["--window", f"{task['window']}s", "--hop", f"{hop(task)}s"]
    if "flicker" in task:
        flags += ["--flicker", ",".join(map(str, task["flicker"]))]
    if "target" in task:
        flags += ["--target", task["target"]]
    return flags


def run_spindle(spindle: str, root: Path, task: Task, trials: dict[str, Trials]) -> Result:
    seconds = 0.0

    def call(*args: str | Path) -> str:
        nonlocal seconds
        start = time.perf_counter()
        printed = subprocess.check_output([spindle, *args], text=True, stdin=subprocess.DEVNULL)
        seconds += time.perf_counter() - start
        return printed

    def predict(name: str) -> list[Any]:
        unlabelled = Path(shutil.copyfile(root / name, "unlabelled_eeg.edf"))
        events_path(unlabelled).unlink(missing_ok=True)
        if "epoch" in task:
            cues = "".join(f"{onset}\t0\tcue\n" for onset in trials[name].onsets)
            events_path(unlabelled).write_text("onset\tduration\ttrial_type\n" + cues)
        decisions = [json.loads(line) for line in call("predict", "task.safetensors", unlabelled, "--json").splitlines()]
        distances = np.abs(np.subtract.outer(trials[name].starts, [d["start"] for d in decisions]))
        if distances.min(1).max() > 0.01:
            raise ValueError(f"{name}: a trial has no decision")
        chosen = [decisions[i] for i in distances.argmin(1)]
        if task["metric"] == "auc":
            return [d["probabilities"][task["positive"]] for d in chosen]
        return [d["value" if "target" in task else "label"] for d in chosen]

    answers = []
    for fold in task["folds"]:
        files = [root / name for name in fold["train"]]
        call("train", *files, *training_flags(task), "--folds", "0", "--threads", "1", "-o", "task.safetensors")
        answers.append(np.concatenate([predict(name) for name in fold["test"]]))
    return result("Spindle", seconds, score(task, trials, answers))


def run_family(family: pipelines.Family, root: Path, task: Task, trials: dict[str, Trials]) -> list[Result]:
    """Each pipeline's time includes reading and preparing every file once, for all the folds."""
    start, prepared = time.perf_counter(), {}
    length = task["epoch"][1] - task["epoch"][0] if "epoch" in task else task["window"]
    for name, listed in trials.items():
        raw = read_raw_edf(root / name, verbose="error")
        recording = pipelines.Recording(raw.get_data() * 1e6, raw.ch_names, raw.info["sfreq"], listed.starts, length)
        prepared[name] = family.prepare(recording)
    preparing, results = time.perf_counter() - start, []
    for title, estimator in family.estimators.items():
        start, answers = time.perf_counter(), []
        for fold in task["folds"]:
            train, test = (np.concatenate([prepared[name] for name in fold[side]]) for side in ("train", "test"))
            model = clone(estimator).fit(train, np.concatenate([trials[name].truths for name in fold["train"]]))
            if task["metric"] == "auc":
                answers.append(model.predict_proba(test)[:, list(model.classes_).index(task["positive"])])
            else:
                answers.append(model.predict(test))
        seconds = preparing + time.perf_counter() - start
        results.append(result(title, seconds, score(task, trials, answers)))
    return results


def run(folder: str, name: str, spindle: str) -> Results:
    root = Path(folder)
    task = json.loads((root / "tasks.json").read_text())[name]
    files = sorted({file for fold in task["folds"] for file in fold["train"] + fold["test"]})
    trials = {file: list_trials(task, root / file) for file in files}
    return {
        "spindle": [run_spindle(spindle, root, task, trials)],
        "peers": [r for family in pipelines.suited_to(task) for r in run_family(family, root, task, trials)],
    }
