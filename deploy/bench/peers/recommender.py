#!/usr/bin/env python3
"""Measures a recommender of a million items: its index beside FAISS, its latency while versions change, and ranking
with a context beside whole records.

Needs micromamba to install FAISS, unless --python names a Python that has it. It takes about 20 minutes.
"""

import argparse
import csv
import itertools
import json
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from peers import FLINK_PS, install, spread, timed
from served import Client, serving

HERE = Path(__file__).parent
RANK, CANDIDATES = 64, 200
SECONDS_FOR_A_VERSION, WARM_UP_SECONDS, MEASURED_SECONDS = 10, 40, 60


def prepare(work: Path, python: Path, items: int) -> None:
    """Makes what the folder lacks. The towers publish 52 versions while they learn two interactions for each item."""
    towers = ["--model", "two-tower", "--cache-memory", "1g"]
    often = ["--publish-every", f"{items // 25_600}rounds", "--batch-size", 512, "--epochs", 1]
    ranker = ["--model", "dcn", "--sequence", "history:item_id", "--epochs", 1, "--publish-every", "4rounds"]
    if not (work / "clicks.csv").exists():
        timed([python, HERE / "shop_log.py", work, items])
    for name, options in {
        "first": [*towers, "--rank", RANK, "--epochs", 3],
        "later": [*towers, "--warm-start", work / "first", *often, "--publish", work / "versions"],
        "clicks": [*ranker, "--publish", work / "rankers"],
    }.items():
        if not (work / name).exists():
            kept = [] if name == "first" else ["--keep", 1000, "--no-gate"]
            timed([FLINK_PS, "train", "--data", work / f"{name}.csv", "--output", work / name, *options, *kept])


def compare_index(work: Path, python: Path) -> None:
    files = ["--model-dir", work / "versions", "--items", work / "items.csv", "--users", work / "users.txt"]
    command = [FLINK_PS, "bench", "retrieve", *files, "--filter", '{"store": "s1"}', "--vectors", work, "--json"]
    ours = json.loads(timed(command)[1].stdout)
    print(ours)
    print(timed([python, HERE / "faiss_search.py", work, RANK, ours["recall"]])[1].stdout)


def users_of(work: Path) -> list[dict[str, Any]]:
    with open(work / "clicks.csv") as file:
        return [
            {name: row[name] for name in ("user_id", "device", "city")}
            | {"hour": int(row["hour"]), "history": row["history"].split("|")}
            for row in itertools.islice(csv.DictReader(file), 2000)
        ]


def reveal(work: Path, name: str, number: int) -> Path:
    """Adds a version to a folder that the server follows."""
    live = work / "live" / name
    (live / "versions").mkdir(parents=True, exist_ok=True)
    for part in ("chunks", "items", f"versions/{number}.json"):
        if not (live / part).is_symlink():
            (live / part).symlink_to(work / name / part)
    return live


def measure_latency(work: Path) -> None:
    shutil.rmtree(work / "live", ignore_errors=True)
    bodies = [json.dumps({"instances": [user], "rank": "rank", "candidates": CANDIDATES}) for user in users_of(work)]
    models = ["--model-dir", reveal(work, "versions", 1), "--name", "find"]
    models += ["--model-dir", reveal(work, "rankers", 1), "--name", "rank"]
    with serving(*models, "--items", work / "items.csv", "--data", work / "later.csv") as client:
        start, millis, versions = time.monotonic(), [], set()
        revealed = 1
        for body in itertools.cycle(bodies):
            seconds = time.monotonic() - start
            if seconds > WARM_UP_SECONDS + MEASURED_SECONDS:
                break
            if seconds > revealed * SECONDS_FOR_A_VERSION:
                revealed += 1
                reveal(work, "versions", revealed)
                reveal(work, "rankers", revealed)
            took, answer = client.ask("/v1/models/find:recommend", body.encode())
            if seconds > WARM_UP_SECONDS:
                millis.append(took)
                versions.add(answer["model_version"])
    cuts = statistics.quantiles(millis, n=1000)
    print(
        f"Retrieving and ranking {CANDIDATES}: p50 {cuts[499]:.1f} ms, p99 {cuts[989]:.1f} ms,"
        f" longest {max(millis):.0f} ms, in {len(millis):,} requests to {len(versions)} versions"
    )


def turn(client: Client, bodies: list[bytes], seconds: float) -> float:
    """The median milliseconds."""
    end = time.monotonic() + seconds
    asked = itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(bodies))
    return statistics.median(client.ask("/v1/models/model:predict", body)[0] for body in asked)


def compare_context(work: Path, baseline: Path | None) -> None:
    with open(work / "items.csv") as file:
        rows = itertools.islice(csv.DictReader(file), 100 * CANDIDATES)
        items = [row | {"price": float(row["price"])} for row in rows]
    requests = [(user, items[at::100]) for at, user in enumerate(users_of(work)[:100])]
    shared = [json.dumps({"context": user, "instances": some}).encode() for user, some in requests]
    whole = [json.dumps({"instances": [user | item for item in some]}).encode() for user, some in requests]
    with ExitStack() as servers:
        ours = servers.enter_context(serving("--model-dir", work / "clicks"))
        sides = {"With a context": (ours, shared), "Whole records": (ours, whole)}
        if baseline:
            other = servers.enter_context(serving("--model-dir", work / "clicks", launcher=baseline))
            sides["Whole records, baseline"] = (other, whole)
        scores = [
            [client.ask("/v1/models/model:predict", body)[1]["predictions"] for body in bodies]
            for client, bodies in sides.values()
        ]
        print("The scores are the same." if all(own == scores[0] for own in scores) else "THE SCORES DIFFER.")
        turns = [[turn(*side, seconds) for side in sides.values()] for seconds in (12, 3, 3, 3, 3, 3)][1:]
    for at, name in enumerate(sides):
        ratio = spread([own[at] / own[0] for own in turns], 2)
        print(f"{name}: {spread([own[at] for own in turns], 2)} ms, {ratio} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--work", type=Path, help="keeps the data and the models for another run")
    parser.add_argument("--baseline", type=Path, help="the launcher of another checkout, to score whole records too")
    parser.add_argument("--only", choices=("index", "latency", "context"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = (args.work or Path(folder)).resolve()
        python = args.python or install(Path(folder), "faiss-cpu", "numpy")
        prepare(work, python, args.items)
        if args.only in (None, "index"):
            compare_index(work, python)
        if args.only in (None, "latency"):
            measure_latency(work)
        if args.only in (None, "context"):
            compare_context(work, args.baseline)


if __name__ == "__main__":
    main()
