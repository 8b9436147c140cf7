#!/usr/bin/env python3
"""Runs `flink-ps bench large` twice: with a tenth of the table cached in a heap of 1 GB, and with all rows cached."""

import argparse
import json

from peers import FLINK_PS, Results, timed

BYTES_PER_ROW, SERVERS = 40, 2


def run(rows: int, heap_megabytes: int, cached_share: float) -> Results:
    cache = int(rows * BYTES_PER_ROW * cached_share / SERVERS)
    seconds, done = timed(
        [
            "env",
            f"FLINK_PS_JAVA_OPTS=-Xms{heap_megabytes}m -Xmx{heap_megabytes}m",
            FLINK_PS,
            "bench",
            "large",
            "--rows",
            rows,
            "--cache-memory",
            cache,
            "--json",
        ]
    )
    result = json.loads(done.stdout)
    print(f"heap {heap_megabytes} MB, {seconds:.0f} s in all: {result}", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    rows = parser.parse_args().rows
    cold, cached = run(rows, 1024, 0.1), run(rows, 1024 + 4 * rows * BYTES_PER_ROW // 10**6, 1.1)
    for field in cold:
        if field.startswith("keys_per_second"):
            print(f"{field}: {cold[field] / cached[field]:.2f} of the speed with all rows cached")


if __name__ == "__main__":
    main()
