#!/usr/bin/env python3
"""Trains one epoch on generated ads with a cache of a tenth of the model's rows, in turns with a cache that holds all.
Whole process.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from peers import FLINK_PS, spread, timed, train

SERVERS = 2
BYTES_BESIDE_CELLS = 28


def compare(model: str, data: Path, work: Path, repeats: int) -> None:
    options = ["--model", model, "--epochs", 1, "--cache-memory"]
    whole, tenth, hashes = [], [], set()
    for _ in range(repeats):
        seconds, result = train(data, work, *options, "2g")
        whole.append(seconds)
        table = next(
            table
            for table in json.loads((work / "model" / "manifest.json").read_text())["tables"]
            if table["name"] == "weights"
        )
        cache = result["rows"] * (BYTES_BESIDE_CELLS + 4 * (table["width"] + table["slots"])) // 10 // SERVERS
        seconds, cold = train(data, work, *options, cache)
        tenth.append(seconds)
        hashes |= {result["model_sha256"], cold["model_sha256"]}
    if len(hashes) > 1:
        sys.exit(f"The cache's size has changed the model: {hashes}")
    print(
        f"{model:7} {result['rows']:,} rows: {spread(whole)} s with all cached,"
        f" {spread(tenth)} s with {cache / 1e6:.0f} MB for each server,"
        f" which is {statistics.median(whole) / statistics.median(tenth):.2f} of the speed."
        f" The models have the same bits.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--models", default="fm,deepfm")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed([FLINK_PS, "generate", "--rows", args.rows, "--output", work / "clicks.csv"])
        for model in args.models.split(","):
            compare(model, work / "clicks.csv", work, args.repeats)


if __name__ == "__main__":
    main()
