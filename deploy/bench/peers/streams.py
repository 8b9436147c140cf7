#!/usr/bin/env python3
"""Times training from Kafka topics of JSON records, with checkpoints every 10 s, each program as a whole process.

`kafka` sets that beside Vowpal Wabbit on a file of the same rows, and `labels` does so with the clicks in a topic of
their own. `sql` sets the latter run, which joins and trains, beside an interval join of Flink SQL, which only joins.
The broker runs on the same cores. The programs take turns, and comparisons share the runs that they have in common.
Needs Maven, and micromamba to install Vowpal Wabbit unless --vw-python names a Python that has it.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from against_vw import Run, generate, summarize, train_vw
from peers import FLINK_PS, VW_PACKAGES, install, timed
from soak import start_kafka

COMPARISONS = "kafka", "labels", "sql"
SQL_JOIN = Path(__file__).resolve().with_name("sql_join")
SQL_ROWS = 500_000
WINDOW_MINUTES = 10
WORKERS = 2


class Programs:
    """Fills the topics and runs the programs on them. Each join must find what those before it have found."""

    def __init__(self, work: Path, kafka: str, options: list[str]) -> None:
        self.work = work
        self.kafka = kafka
        self.options = options
        self.positives: dict[int, int] = {}
        self.sql_job_seconds: list[float] = []

    def fill(self, rows: int) -> None:
        timed([FLINK_PS, "generate", "--rows", rows, "--format", "json", "--output", f"{self.kafka}/labelled"])

    def fill_apart(self, rows: int) -> None:
        topics = ["--output", f"{self.kafka}/shown-{rows}", "--labels", f"{self.kafka}/clicks-{rows}"]
        timed([FLINK_PS, "generate", "--rows", rows, *topics])

    def build_sql_join(self) -> None:
        jars = self.work / "jars"
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
        timed(["mvn", "-B", "-q", "-f", SQL_JOIN / "pom.xml", goal, f"-Dmdep.outputFile={jars}"])
        timed(["javac", "-proc:none", "-cp", jars.read_text(), "-d", self.work / "sql", SQL_JOIN / "IntervalJoin.java"])

    def new_checkpoints(self) -> Path:
        shutil.rmtree(self.work / "checkpoints", ignore_errors=True)
        return self.work / "checkpoints"

    def train(self, topic: str, *options: object) -> Run:
        shutil.rmtree(self.work / "model", ignore_errors=True)
        data = ["--data", f"{self.kafka}/{topic}", "--format", "json", "--until-end"]
        checkpoints = ["--checkpoint-dir", self.new_checkpoints(), "--checkpoint-interval", "10s"]
        seconds, done = timed(
            [FLINK_PS, "train", *data, *checkpoints, "--output", self.work / "model", "--json", *options, *self.options]
        )
        result = json.loads(done.stdout)
        if "positives" in result:
            self.check_join("flink-ps", result["impressions"], result["positives"])
        return Run(seconds, result["examples"], result["progressive_logloss"])

    def join_and_train(self, rows: int) -> Run:
        labels = ["--labels", f"{self.kafka}/clicks-{rows}", "--label-window", f"{WINDOW_MINUTES}m"]
        return self.train(f"shown-{rows}", *labels, "--id", "id", "--time", "time")

    def join_in_sql(self, rows: int) -> Run:
        java = ["java", "-XX:+UseParallelGC", "-Xmn256m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
        classpath = f"{self.work / 'sql'}:{(self.work / 'jars').read_text()}"
        topics = [self.kafka.removeprefix("kafka://"), f"shown-{rows}", f"clicks-{rows}"]
        seconds, done = timed(
            [
                *java,
                "-cp",
                classpath,
                "sqljoin.IntervalJoin",
                *topics,
                WINDOW_MINUTES,
                WORKERS,
                self.new_checkpoints().as_uri(),
            ]
        )
        result = json.loads(done.stdout)
        self.check_join("Flink SQL", result["impressions"], result["positives"])
        self.sql_job_seconds.append(result["job_millis"] / 1000)
        return Run(seconds, result["impressions"])

    def check_join(self, name: str, impressions: int, positives: int) -> None:
        if self.positives.setdefault(impressions, positives) != positives:
            sys.exit(f"{name} found {positives} positives, and an earlier join {self.positives[impressions]}.")


def report(title: str, ours: list[Run], peer: str, theirs: list[Run], rows: int) -> None:
    print(f"{title}, {rows:,} rows", flush=True)
    our, their = summarize("flink-ps", ours, rows), summarize(peer, theirs, rows)
    print(f"  flink-ps takes {our.seconds / their.seconds:.2f}x the time.")
    if our.loss is not None and their.loss is not None:
        print(f"  Its loss differs by {our.loss / their.loss - 1:+.2%}.")


def compare(programs: Programs, chosen: list[str], rows: int, sql_rows: int, repeats: int, python: Path | None) -> None:
    preparations: dict[str, Callable[[], None]] = {}
    turns: dict[str, Callable[[], Run]] = {}
    if "kafka" in chosen or "labels" in chosen:
        preparations["vw"] = partial(generate, programs.work / "clicks.vw", rows)
        turns["vw"] = partial(train_vw, programs.work, python or install(programs.work, *VW_PACKAGES), 24)
    if "kafka" in chosen:
        preparations["kafka"] = partial(programs.fill, rows)
        turns["kafka"] = partial(programs.train, "labelled")
    for comparison, size in ("labels", rows), ("sql", sql_rows):
        if comparison in chosen:
            preparations[f"join {size}"] = partial(programs.fill_apart, size)
            turns[f"join {size}"] = partial(programs.join_and_train, size)
    if "sql" in chosen:
        preparations["sql"] = programs.build_sql_join
        turns["sql"] = partial(programs.join_in_sql, sql_rows)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda prepare: prepare(), preparations.values()))

    runs: dict[str, list[Run]] = {name: [] for name in turns}
    for _ in range(repeats):
        for name, turn in turns.items():
            runs[name].append(turn())
        print(", ".join(f"{name}: {done[-1].seconds:.1f} s" for name, done in runs.items()), file=sys.stderr)

    if "kafka" in chosen:
        report("JSON from Kafka", runs["kafka"], "Vowpal Wabbit", runs["vw"], rows)
    if "labels" in chosen:
        report("JSON from Kafka with --labels", runs[f"join {rows}"], "Vowpal Wabbit", runs["vw"], rows)
    if "sql" in chosen:
        report(
            "Joining and training, beside only joining", runs[f"join {sql_rows}"], "Flink SQL", runs["sql"], sql_rows
        )
        print(f"  Both find {programs.positives[sql_rows]:,} positives.")
        print(f"  Without its start-up, Flink SQL takes {statistics.median(programs.sql_job_seconds):.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to flink-ps train.", allow_abbrev=False
    )
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--sql-rows", type=int, help=f"for both sides of sql; default: --rows, up to {SQL_ROWS:,}")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--vw-python", type=Path)
    args, options = parser.parse_known_args()
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="flink-ps-bench-")))
        programs = Programs(work, start_kafka(stack, work), options)
        sql_rows = args.sql_rows or min(args.rows, SQL_ROWS)
        compare(programs, args.only, args.rows, sql_rows, args.repeats, args.vw_python)


if __name__ == "__main__":
    main()
