#!/usr/bin/env python3
"""Trains online from Kafka on two TaskManagers, with ever-new keys and input faster than training, and prints for each
minute the live heap, the state, the backlog and the checkpoints. The cache is smaller than the model, so RocksDB works.
"""

import argparse
import json
import re
import socket
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from peers import FLINK_PS, timed


def background(stack: ExitStack, command: Sequence[object]) -> subprocess.Popen[bytes]:
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def start_kafka(stack: ExitStack, work: Path) -> str:
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, controller = one.getsockname()[1], other.getsockname()[1]
    broker = background(stack, [FLINK_PS.with_name("local-kafka"), work / "kafka", port, controller])
    while broker.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"kafka://127.0.0.1:{port}"
        time.sleep(0.5)
    raise SystemExit("Kafka did not start.")


def get(url: str) -> Any:
    with urllib.request.urlopen(url) as answer:
        return json.load(answer)


def total(job: str, suffix: str) -> float:
    """A metric's sum over all subtasks."""
    for vertex in get(job)["vertices"]:
        metrics = f"{job}/vertices/{vertex['id']}/subtasks/metrics"
        for metric in get(metrics):
            if metric["id"].endswith(suffix):
                return sum(value["sum"] for value in get(f"{metrics}?get={urllib.parse.quote(metric['id'])}"))
    return 0


def live_heap(pid: int) -> int:
    return int(re.findall(r"Total\s+\d+\s+(\d+)", timed(["jcmd", pid, "GC.class_histogram"])[1].stdout)[0])


def watch(job: str, task_managers: list[int], minutes: int) -> None:
    print("minute    examples     backlog        rows  heap MB  state MB")
    millis: dict[int, int] = {}
    start = time.monotonic()
    for step in range(1, 6 * minutes + 1):
        time.sleep(max(0, start + 10 * step - time.monotonic()))
        checkpoints = get(f"{job}/checkpoints")
        millis.update((c["id"], c["end_to_end_duration"]) for c in checkpoints["history"] if c["status"] == "COMPLETED")
        total(job, ".ps.rows")  # Flink fetches metrics only when they are asked for.
        if step % 6 == 0:
            time.sleep(2)
            print(
                f"{step // 6:6} {total(job, '.ps.examples'):11,.0f} {total(job, '.pendingRecords'):11,.0f}"
                f" {total(job, '.ps.rows'):11,.0f} {sum(map(live_heap, task_managers)) / 1e6:8.0f}"
                f" {checkpoints['latest']['completed']['state_size'] / 1e6:9.0f}",
                flush=True,
            )
    times = sorted(millis.values())
    print(
        f"Checkpoints: {checkpoints['counts']}; p50 {times[len(times) // 2]} ms,"
        f" p99 {times[int(len(times) * 0.99)]} ms, longest {times[-1]} ms."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument(
        "--rate", type=int, default=15_000, help="records a second; Kafka keeps about 200 bytes of each"
    )
    args = parser.parse_args()
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="flink-ps-bench-")))
        topic = start_kafka(stack, work) + "/clicks"
        command = [FLINK_PS, "cluster", "--dir", work / "cluster", "--json"]
        cluster = json.loads(
            timed(
                [
                    *command,
                    "start",
                    "--slots",
                    1,
                    "--heap",
                    "512m",
                    "--port",
                    0,
                    "-Dtaskmanager.network.memory.buffer-debloat.enabled=true",
                ]
            )[1].stdout
        )
        stack.callback(timed, [*command, "stop"])
        timed([FLINK_PS, "generate", "--output", topic, "--rows", 1])
        background(
            stack, [FLINK_PS, "generate", "--output", topic, "--rows", 10**12, "--rate", args.rate, "--new-keys"]
        )
        _, submitted = timed(
            [
                FLINK_PS,
                "train",
                "--cluster",
                cluster["address"],
                "--data",
                topic,
                "--detach",
                "--json",
                "--output",
                work / "model",
                "--admit-after",
                2,
                "--evict-after",
                "60s",
                "--batch-size",
                16,
                "--cache-memory",
                "4m",
            ]
        )
        watch(
            f"{cluster['web_ui']}/jobs/{json.loads(submitted.stdout)['job_id']}",
            [member["pid"] for member in cluster["processes"] if member["role"] != "jobmanager"],
            args.minutes,
        )


if __name__ == "__main__":
    main()
