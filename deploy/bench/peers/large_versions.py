#!/usr/bin/env python3
"""Follows the versions of 20 million embeddings with a server in a small heap, and asks it all the while.

It needs 16 GB of memory and 15 GB of disk.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import FLINK_PS, timed
from served import serving

FEATURES, ROWS_IN_A_ROUND, ROUNDS_IN_A_VERSION, VERSIONS = 20, 2048, 2, 110


def line_of(keys: list[int]) -> str:
    return f"{keys[0] % 2} " + " ".join(f"{key}:1" for key in keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", type=int, default=20_000_000)
    parser.add_argument("--heap", default="512m")
    args = parser.parse_args()
    chance = random.Random(1)
    os.environ["FLINK_PS_JAVA_OPTS"] = "-Xmx14g"
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        with open(work / "all.svm", "w") as out:
            for first in range(1, args.embeddings, FEATURES):
                out.write(line_of(list(range(first, first + FEATURES))) + "\n")
        train = [FLINK_PS, "train", "--model", "fm", "--rank", 16, "--epochs", 1, "--cache-memory", "3g"]
        timed([*train, "--data", work / "all.svm", "--output", work / "first"])
        (work / "arriving").mkdir()
        (work / "versions").mkdir()
        lines = [
            line_of(sorted(chance.sample(range(1, args.embeddings), FEATURES)))
            for _ in range(ROWS_IN_A_ROUND * ROUNDS_IN_A_VERSION * VERSIONS)
        ]
        stream = [*train, "--data", work / "arriving", "--watch", "--format", "libsvm", "--warm-start", work / "first"]
        stream += ["--output", work / "later", "--publish", work / "versions", "--no-gate", "--full-every", 105]
        stream += ["--publish-every", "500ms", "--checkpoint-interval", "1s", "--keep-for", "0s"]
        with subprocess.Popen([str(word) for word in stream], stderr=subprocess.DEVNULL) as job:
            try:
                follow(work, lines, args.heap, job)
            finally:
                job.kill()


def follow(work: Path, lines: list[str], heap: str, job: "subprocess.Popen[bytes]") -> None:
    """Feeds the job a file for each version that the server has reached."""
    size = len(lines) // VERSIONS

    def feed(number: int) -> None:
        (work / "next").write_text("\n".join(lines[number % VERSIONS * size :][:size]))
        (work / "next").rename(work / "arriving" / f"{number}.svm")

    feed(0)
    millis: list[float] = []
    versions: set[int] = set()
    compacted: set[str] = set()
    with serving("--model-dir", work / "versions", heap=heap) as client:
        while len(versions) < VERSIONS:
            if job.poll() is not None:
                sys.exit("The job has ended.")
            body = json.dumps({"instances": [lines[len(millis) % len(lines)]]})
            took, answer = client.ask("/v1/models/model:predict", body.encode())
            millis.append(took)
            if int(answer["model_version"]) not in versions:
                versions.add(int(answer["model_version"]))
                feed(len(versions))
                compacted |= snapshots_in(work / "versions")
            time.sleep(0.005)
        problems = [
            line for line in client.send("/metrics")[1].decode().splitlines() if "model_problems_total " in line
        ]
    print(
        f"{len(millis):,} requests, none failed, p99 {statistics.quantiles(millis, n=100)[98]:.1f} ms,"
        f" longest {max(millis):.0f} ms. The server had {len(versions)} of the versions up to {max(versions)}."
    )
    print(f"Full snapshots, published or compacted: {sorted(map(int, compacted))}. {problems[-1]}")


def snapshots_in(versions: Path) -> set[str]:
    found = set()
    for commit in (versions / "versions").glob("*.json"):
        try:
            found |= {commit.stem} if json.loads(commit.read_text())["parent"] == 0 else set()
        except FileNotFoundError:
            pass
    return found


if __name__ == "__main__":
    main()
