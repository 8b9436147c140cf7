"""What the benchmarks share: running a program, and installing a peer."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

FLINK_PS = Path(__file__).resolve().parents[2] / "deploy" / "bin" / "flink-ps"


def timed(command: list) -> tuple[float, subprocess.CompletedProcess]:
    start = time.monotonic()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return time.monotonic() - start, done


def install(work: Path, *packages: str) -> Path:
    """Returns a Python that has these conda-forge packages."""
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba, or name a Python that has the peer: see --help.")
    timed(["micromamba", "create", "-y", "-p", work / "peer", "-c", "conda-forge", *packages])
    return work / "peer" / "bin" / "python"
