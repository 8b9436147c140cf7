#!/usr/bin/env python3
"""Joins clicks in a window that holds ten million impressions, in a heap of 1 GB, and prints the memory for each minute.

The minutes count from the first example, when the window is full. It needs about 50 GB of disk.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from peers import FLINK_PS, timed

IMPRESSIONS_A_SECOND = 100


def live_heap_megabytes(pid: int) -> float:
    histogram = timed(["jcmd", pid, "GC.class_histogram"])[1].stdout
    return int(histogram.split()[-1]) / 1e6


def resident_megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waiting", type=int, default=10_000_000)
    parser.add_argument("--rows", type=int, default=45_000_000, help="enough to last for the minutes")
    parser.add_argument("--minutes", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed([FLINK_PS, "generate", "--rows", args.rows, "--output", work / "shown.csv", "--labels", work / "clicks.csv"])
        with open(work / "progress", "w") as progress:
            job = subprocess.Popen(
                [FLINK_PS, "train", "--data", work / "shown.csv", "--labels", work / "clicks.csv", "--id", "id", "--time", "time",
                 "--label-window", f"{args.waiting // IMPRESSIONS_A_SECOND}s", "--out-of-order", "1m", "--output", work / "model",
                 "--checkpoint-dir", work / "checkpoints", "--checkpoint-interval", "1m", "--json"],
                stderr=progress, env={**os.environ, "FLINK_PS_JAVA_OPTS": "-Xms1g -Xmx1g"})
        try:
            start = time.monotonic()
            while job.poll() is None and "examples/s" not in (work / "progress").read_text():
                time.sleep(1)
            print(f"The first example came after {time.monotonic() - start:.0f} s.", flush=True)
            for minute in range(args.minutes + 1):
                last = (work / "progress").read_text().splitlines()[-1]
                if job.poll() is not None:
                    raise SystemExit(f"The job has ended early: {last}")
                print(f"{minute:3} min  live heap {live_heap_megabytes(job.pid):5.0f} MB  resident {resident_megabytes(job.pid):5.0f} MB  {last}",
                      flush=True)
                time.sleep(60 if minute < args.minutes else 0)
            job.terminate()
            job.wait()
        finally:
            job.kill()


if __name__ == "__main__":
    main()
