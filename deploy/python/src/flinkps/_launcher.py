"""Finds the flink-ps command, and runs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

SECONDS_TO_SAVE = 60
LINES_KEPT = 200


class FlinkPsError(RuntimeError):
    """A command has failed. `log` has the last lines that it wrote."""

    log: str = ""


class BadInputError(FlinkPsError, ValueError):
    """The data or a setting was refused."""


def _origins() -> Iterator[Path]:
    """Where the package lies, and the folder, repository or wheel that pip took it from."""
    yield Path(__file__).resolve()
    with suppress(metadata.PackageNotFoundError):
        origin = urlparse(
            json.loads(metadata.distribution("flinkps").read_text("direct_url.json") or "{}").get("url", "")
        )
        if origin.scheme == "file":
            yield Path(url2pathname(origin.path))


def launcher() -> str:
    if named := os.environ.get("FLINK_PS"):
        if not shutil.which(named):
            raise FlinkPsError(f"FLINK_PS must name the launcher bin/flink-ps, but {named} is no program.")
        return named
    # A project's own checkout may lie in any folder above, so only the layout of ours counts.
    beside = (
        str(folder / "deploy/bin/flink-ps")
        for origin in _origins()
        for folder in (origin, *origin.parents)
        if (folder / "deploy/python/src/flinkps").is_dir()
    )
    found = shutil.which("flink-ps") or next(beside, None)
    if found is None:
        raise FlinkPsError(
            "The flink-ps launcher was not found. Put its folder on the PATH, or name it in the variable FLINK_PS."
            " It is deploy/bin/flink-ps in a checkout, and bin/flink-ps in the distribution."
        )
    return found


def run(words: Sequence[object], quiet: bool = False) -> str:
    """Returns what the command prints. Its progress goes to sys.stderr, which a notebook shows."""
    said: deque[str] = deque(maxlen=LINES_KEPT)
    with tempfile.TemporaryFile() as out:
        # In a session of its own it gets one signal, from us. A second from the terminal would lose the model.
        with subprocess.Popen(
            [launcher(), *map(str, words)],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            env=os.environ
            | {"FLINK_PS_JAVA_OPTS": f"-Dfile.encoding=UTF-8 {os.environ.get('FLINK_PS_JAVA_OPTS', '')}"},
        ) as process:
            try:
                for line in process.stderr or ():
                    said.append(line.rstrip("\n"))
                    if not quiet:
                        print(line, end="", file=sys.stderr, flush=True)
                    elif line.startswith("Warning: "):
                        warnings.warn(line.removeprefix("Warning: ").strip(), stacklevel=3)
                process.wait()
            except BaseException:
                _stop(process)
                raise
        if process.returncode != 0:
            raise _error_of(process.returncode, list(said))
        out.seek(0)
        return out.read().decode()


def _stop(process: "subprocess.Popen[str]") -> None:
    """A stream saves its model first, unless the user interrupts once more."""
    try:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate(timeout=SECONDS_TO_SAVE)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _error_of(code: int, said: list[str]) -> FlinkPsError:
    reasons = [line for line in said if line.strip() and not line.startswith(("See: ", "Possible solutions", "\t"))]
    message = reasons[-1] if reasons and code > 0 else f"flink-ps has ended with the code {code}."
    error = BadInputError(message) if code == 2 else FlinkPsError(message)
    error.log = "\n".join(said)
    return error
