"""What the benchmarks share: running a program, and installing a peer."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FLINK_PS = Path(__file__).resolve().parents[2] / "bin" / "flink-ps"

# Its Python package imports pkg_resources, which later setuptools dropped.
VW_PACKAGES = "vowpalwabbit", "setuptools<81"

# The JSON object that a program prints when it ends.
Results = dict[str, Any]


def timed(command: Sequence[object]) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.monotonic()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return time.monotonic() - start, done


def peak_bytes(pid: int) -> int:
    """The highest resident sizes of a Linux process and of its descendants, added up."""
    try:
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = [
            int(child)
            for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return sum(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM:")) + sum(
        map(peak_bytes, children)
    )


def measured(command: Sequence[object]) -> tuple[float, int, str]:
    """Returns a program's seconds, its peak memory and its output."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, peak = time.monotonic(), 0
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err)
        while process.returncode is None:
            peak = max(peak, peak_bytes(process.pid))
            try:
                process.wait(0.25)
            except subprocess.TimeoutExpired:
                pass
        seconds = time.monotonic() - start
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            sys.exit(f"{command[0]} failed:\n{err.read()[-2000:]}")
        return seconds, peak, out.read()


def install(work: Path, *packages: str) -> Path:
    """Returns a Python that has these conda-forge packages."""
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba, or name a Python that has the peer: see --help.")
    timed(["micromamba", "create", "-y", "-p", work / "peer", "-c", "conda-forge", *packages])
    return work / "peer" / "bin" / "python"


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The median, with the lowest and the highest."""
    return f"{statistics.median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def train(data: Path, work: Path, *options: object) -> tuple[float, Results]:
    """Returns the seconds of the whole process, and its results."""
    shutil.rmtree(work / "model", ignore_errors=True)
    seconds, done = timed([FLINK_PS, "train", "--data", data, "--output", work / "model", "--json", *options])
    return seconds, json.loads(done.stdout)


@contextmanager
def cluster(work: Path, task_managers: int, slots: int, *options: object) -> Iterator[str]:
    """Gives the address of a local cluster."""
    command = [FLINK_PS, "cluster", "--dir", work / "cluster", "--json"]
    _, started = timed([*command, "start", "--taskmanagers", task_managers, "--slots", slots, "--port", 0, *options])
    try:
        yield json.loads(started.stdout)["address"]
    finally:
        timed([*command, "stop"])
