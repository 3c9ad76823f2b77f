"""Print scikit-learn's scores for the predictions in a JSON file."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn import metrics  # type: ignore[import-untyped]
from sklearn.calibration import calibration_curve  # type: ignore[import-untyped]


def main() -> None:
    given = json.loads(Path(sys.argv[1]).read_text())
    truth = np.array(given["truth"])
    probabilities = np.array(given["probabilities"]).reshape(len(truth), -1)
    labels, confidence = probabilities.argmax(1), probabilities.max(1)
    accuracy, claimed = calibration_curve(labels == truth, confidence, n_bins=10)
    counts = np.histogram(confidence, np.linspace(0, 1, 11))[0]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, labels)
    scores = {
        "accuracy": metrics.accuracy_score(truth, labels),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, labels),
        "f1": metrics.f1_score(truth, labels, average="macro"),
        "auc": metrics.roc_auc_score(truth, probabilities, multi_class="ovr"),
        "calibration_error": np.average(
            abs(accuracy - claimed), weights=counts[counts > 0]
        ),
        "confusion": metrics.confusion_matrix(truth, labels).tolist(),
        "per_class": [
            {"precision": p, "recall": r, "f1": f}
            for p, r, f in zip(precision, recall, f1, strict=True)
        ],
    }
    json.dump(scores, sys.stdout)


if __name__ == "__main__":
    main()
