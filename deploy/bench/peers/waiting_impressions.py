#!/usr/bin/env python3
"""Joins clicks in a window that holds ten million impressions, in a heap of 1 GB, and prints the memory for each
minute.

The minutes count from when the window is full. It needs Linux, and about 40 GB of disk.
"""

import argparse
import itertools
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from peers import FLINK_PS, timed

IMPRESSIONS_A_SECOND = 100
FIRST_MILLIS = 1_767_225_600_000


def live_heap_megabytes(pid: int) -> float:
    histogram = timed(["jcmd", pid, "GC.class_histogram"])[1].stdout
    return int(histogram.split()[-1]) / 1e6


def resident_megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1e3


def deliver(lines: Iterable[bytes], header: bytes, file: Path) -> None:
    hidden = file.with_name("." + file.name)
    with open(hidden, "wb") as out:
        out.write(header)
        out.writelines(lines)
    hidden.rename(file)


def deliveries(work: Path, sizes: list[int]) -> Iterator[None]:
    """Each step hands over so many impressions, and the clicks up to their time.

    Clicks that ran ahead would end the windows early.
    """
    with open(work / "shown.csv", "rb") as shown, open(work / "clicks.csv", "rb") as clicks:
        headers, until = (next(shown), next(clicks)), FIRST_MILLIS
        for number, size in enumerate(sizes):
            until += size * 1000 // IMPRESSIONS_A_SECOND
            deliver(itertools.islice(shown, size), headers[0], work / "shown" / f"{number:05}.csv")
            due = []
            for line in clicks:
                due.append(line)
                if int(line.split(b",")[1]) >= until:
                    break
            deliver(due, headers[1], work / "clicks" / f"{number:05}.csv")
            yield


def is_read(pid: int, file: Path, progress: Path) -> bool:
    return "examples/s" in progress.read_text() and all(
        os.path.realpath(link) != str(file) for link in Path(f"/proc/{pid}/fd").iterdir()
    )


def watch(job: subprocess.Popen[bytes], progress: Path, steps: Iterator[None]) -> None:
    start = time.monotonic()
    while job.poll() is None and not is_read(job.pid, progress.with_name("shown") / "00000.csv", progress):
        time.sleep(1)
    print(f"The window was full after {time.monotonic() - start:.0f} s.", flush=True)
    for step, _ in enumerate(steps, 1):
        time.sleep(10)
        if job.poll() is not None:
            raise SystemExit(f"The job has ended early: {progress.read_text()[-2000:]}")
        if step % 6 == 0:
            print(
                f"{step // 6:3} min  live heap {live_heap_megabytes(job.pid):5.0f} MB"
                f"  resident {resident_megabytes(job.pid):5.0f} MB",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waiting", type=int, default=10_000_000)
    parser.add_argument("--rate", type=int, default=2000, help="impressions a second, once the window is full")
    parser.add_argument("--minutes", type=int, default=20)
    args = parser.parse_args()
    sizes = [args.waiting + 100_000] + [10 * args.rate] * (6 * args.minutes)
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed(
            [
                FLINK_PS,
                "generate",
                "--rows",
                sum(sizes),
                "--output",
                work / "shown.csv",
                "--labels",
                work / "clicks.csv",
            ]
        )
        for feed in "shown", "clicks":
            (work / feed).mkdir()
        steps = deliveries(work, sizes)
        next(steps)
        with open(work / "progress", "w") as progress:
            # The row cache is small, so that it is full before the minutes begin.
            job = subprocess.Popen(
                [
                    FLINK_PS,
                    "train",
                    "--watch",
                    "--data",
                    work / "shown",
                    "--labels",
                    work / "clicks",
                    "--id",
                    "id",
                    "--time",
                    "time",
                    "--label-window",
                    f"{args.waiting // IMPRESSIONS_A_SECOND}s",
                    "--out-of-order",
                    "1m",
                    "--cache-memory",
                    "8m",
                    "--output",
                    work / "model",
                    "--checkpoint-dir",
                    work / "checkpoints",
                    "--checkpoint-interval",
                    "1m",
                    "--json",
                ],
                stderr=progress,
                env={**os.environ, "FLINK_PS_JAVA_OPTS": "-Xms1g -Xmx1g"},
            )
        try:
            watch(job, work / "progress", steps)
            job.terminate()
            job.wait()
        finally:
            job.kill()


if __name__ == "__main__":
    main()
