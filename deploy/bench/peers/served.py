"""A server for the benchmarks to ask."""

import http.client
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from peers import FLINK_PS


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        self.connection.request("GET" if body is None else "POST", path, body)
        response = self.connection.getresponse()
        return response.status, response.read()

    def ask(self, path: str, body: bytes) -> tuple[float, dict[str, Any]]:
        """Returns the milliseconds and the answer."""
        start = time.perf_counter()
        status, answer = self.send(path, body)
        millis = 1000 * (time.perf_counter() - start)
        if status != 200:
            sys.exit(f"{path} failed with {status}: {answer[:500]!r}")
        return millis, json.loads(answer)


@contextmanager
def serving(*options: object, launcher: Path = FLINK_PS, heap: str = "") -> Iterator[Client]:
    """Gives a client once the server is ready."""
    java = os.environ.get("FLINK_PS_JAVA_OPTS", "") + (f" -Xmx{heap}" if heap else "")
    command = [str(word) for word in (launcher, "serve", "--port", 0, *options)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"FLINK_PS_JAVA_OPTS": java}
    ) as server:
        try:
            said = ""
            for line in server.stderr or []:
                said += line
                if line.startswith("Serving at"):
                    break
            else:
                sys.exit(f"serve failed:\n{said}")
            client = Client(int(line.split(":")[2].split("/")[0]))
            while client.send("/health/ready")[0] != 200:
                time.sleep(0.2)
            yield client
        finally:
            server.terminate()
