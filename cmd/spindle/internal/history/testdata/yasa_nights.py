"""Writes yasa_nights.json: made-up hypnograms of 30 s epochs, with YASA's figures for each."""

import json
import math
import random
from pathlib import Path

import yasa

STAGES = {"W": "WAKE", "1": "N1", "2": "N2", "3": "N3", "R": "REM", "?": "UNS"}


def night(seed: int, letters: str) -> str:
    rng = random.Random(seed)
    return "".join(rng.choice(letters) * rng.randint(1, 9) for _ in range(24))


def main() -> None:
    nights = ["WWW" + night(1, "W123R") + "WW", "??W" + night(2, "W123R?") + "?", night(3, "W12"), night(4, "23R"), "WWWW"]
    answers = []
    for epochs in nights:
        figures = yasa.Hypnogram([STAGES[e] for e in epochs], n_stages=5, freq="30s").sleep_statistics()
        answers.append({"epochs": epochs, "figures": {k: float(v) for k, v in figures.items() if not math.isnan(v)}})
    lines = ",\n".join(json.dumps(answer) for answer in answers)
    Path(__file__).with_suffix(".json").write_text(f'{{"yasa": "{yasa.__version__}", "nights": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
