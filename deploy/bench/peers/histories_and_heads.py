#!/usr/bin/env python3
"""Measures histories and heads: a history beside the same net in PyTorch, attention beside pooling, and three heads
beside three models. What is compared takes turns.

Needs micromamba to install PyTorch, unless --python names a Python that has it.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from against_torch_deepfm import follow, summarize
from peers import FLINK_PS, install, spread, train

PEER = Path(__file__).with_name("torch_history.py")
HISTORY = ("--model", "dcn", "--sequence", "history:item_id", "--rank", 32)
OUTCOMES = ("is_click", "long_view", "is_like", "play_time_ms")
EPOCHS = 3


def compare_history(work: Path, python: Path, toys: Path, repeats: int) -> None:
    data, test = toys / "clicks-train.csv.gz", toys / "clicks-test.csv.gz"
    print(f"With the defaults: test AUC {train(data, work, *HISTORY, '--test', test)[1]['test_auc']:.4f}")
    ours = [FLINK_PS, "train", *HISTORY, "--data", data, "--test", test, "--epochs", EPOCHS, "--json"]
    ours += ["--output", work / "model", "--overwrite"]
    turns = [(follow(ours, EPOCHS), follow([python, PEER, data, test, EPOCHS], EPOCHS)) for _ in range(repeats)]
    our, their = summarize("flink-ps", [turn[0] for turn in turns]), summarize("PyTorch", [turn[1] for turn in turns])
    print(
        f"  flink-ps is {our.steady / their.steady:.2f}x as fast after the first epoch,"
        f" and {our.whole / their.whole:.2f}x as a whole process."
    )


def write_log(file: Path, rows: int, seed: int) -> None:
    """Each of 1,000 items is in one of 50 categories, and is good or bad. One of a history's 20 items has the
    candidate's category, and nine in ten labels say whether that one is good."""
    chance = random.Random(seed)
    with open(file, "w") as out:
        print("label,item_id,history", file=out)
        for _ in range(rows):
            categories = chance.sample(range(50), 20)
            history = [1 + 20 * category + chance.randrange(20) for category in categories]
            deciding = chance.randrange(20)
            label = history[deciding] % 2 == (chance.random() < 0.9)
            candidate = 1 + 20 * categories[deciding] + chance.randrange(20)
            print(int(label), candidate, "|".join(map(str, history)), sep=",", file=out)


def compare_pooling(work: Path) -> None:
    write_log(work / "log.csv", 200_000, 1)
    write_log(work / "test.csv", 20_000, 2)
    sequence = ("--sequence", "history:item_id")
    for options in (sequence, (*sequence, "--pooling", "places"), ("--multi", "history")):
        _, result = train(work / "log.csv", work, "--model", "dcn", "--test", work / "test.csv", *options)
        print(f"{' '.join(options)}: test AUC {result['test_auc']:.4f} after {result['epochs']} epochs", flush=True)


def compare_heads(work: Path, kuairand: Path, repeats: int) -> None:
    labels = [*OUTCOMES[:3], ",".join(OUTCOMES[:3])]
    seconds: dict[str, list[float]] = {label: [] for label in labels}
    results = {}
    for _ in range(repeats):
        for label in labels:
            others = ",".join(outcome for outcome in OUTCOMES if outcome not in label)
            options = ("--model", "dcn", "--label", label, "--ignore", others, "--test", kuairand / "test.csv.gz")
            taken, results[label] = train(kuairand / "train.csv.gz", work, *options)
            seconds[label].append(taken)
    together = results[labels[-1]]
    for label in labels[:-1]:
        print(
            f"{label}: test AUC {results[label]['test_auc']:.4f} alone, {together['heads'][label]['test_auc']:.4f} as a"
            f" head. Alone it takes {spread(seconds[label])} s, for {results[label]['epochs']} epochs."
        )
    one = statistics.mean(statistics.median(seconds[label]) for label in labels[:-1])
    print(
        f"Three heads take {spread(seconds[labels[-1]])} s, for {together['epochs']} epochs:"
        f" {statistics.median(seconds[labels[-1]]) / one:.2f}x the mean time of one model."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toys", type=Path, help="a folder with clicks-train.csv.gz and clicks-test.csv.gz")
    parser.add_argument("--kuairand", type=Path, help="a folder with train.csv.gz and test.csv.gz")
    parser.add_argument("--no-pooling", action="store_true", help="leave out the generated log")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--python", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        if args.toys:
            python = args.python or install(work, "pytorch-cpu", "pandas", "scikit-learn")
            compare_history(work, python, args.toys, args.repeats)
        if not args.no_pooling:
            compare_pooling(work)
        if args.kuairand:
            compare_heads(work, args.kuairand, args.repeats)


if __name__ == "__main__":
    main()
