#!/usr/bin/env python3
"""Times training from Kafka with eight features by two keys, in turns with the same run without them.

`plain` has the labels in the records, and `labels` the clicks in a topic of their own. Both take checkpoints every
10 s, and are whole processes. `keys` joins files in which each record has four new keys, in a heap of 1 GB, and scores
with the result in that heap.
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from against_vw import Run, summarize
from peers import FLINK_PS, timed
from soak import start_kafka
from streams import WINDOW_MINUTES, Programs

# Two of the generated ids, with 2.2 million values and with 93,000.
FEATURES = [
    f"--features={key}_{kind}_{life},{kind}={of},by={key},half-life={life}"
    for key in ("c4", "c10")
    for life in ("1h", "7d")
    for kind, of in (("count", "rows"), ("rate", "label"))
]
IN_ORDER = "--out-of-order=15s"
SMALL_HEAP = ["env", "FLINK_PS_JAVA_OPTS=-Xmx1g", FLINK_PS]


def compare(programs: Programs, title: str, rows: int, repeats: int, without: list[str], more: list[str]) -> None:
    turns: list[tuple[Run, Run]] = []
    for _ in range(repeats):
        turns.append((programs.train(*without), programs.train(*without, *more, *FEATURES)))
        print(f"{turns[-1][0].seconds:.1f} s, {turns[-1][1].seconds:.1f} s", file=sys.stderr)
    print(f"{title}, {rows:,} rows")
    plain, featured = (
        summarize(name, [turn[at] for turn in turns], rows) for at, name in enumerate(("without", "with features"))
    )
    print(f"  With features it has {plain.seconds / featured.seconds:.2f}x the speed.", flush=True)


def many_keys(work: Path, keys: int) -> None:
    """The model ignores the keys, so that only the features grow."""
    with open(work / "shown.csv", "w") as shown, open(work / "clicks.csv", "w") as clicks:
        shown.write("id,time,shop,a,b,c,d\n")
        clicks.write("id,time\n")
        for key in range(keys // 4):
            shown.write(f"{key},{1_767_225_600_000 + key},s{key % 7}" + f",u{key}" * 4 + "\n")
            if key % 10 == 0:
                clicks.write(f"{key},{1_767_225_600_000 + key}\n")
    (work / "asked.csv").write_text("shop,a,b,c,d\ns0,u0,u0,u0,u0\ns0,x,x,x,x\n")
    seconds, done = timed(
        [
            *SMALL_HEAP,
            *("train", "--data", work / "shown.csv", "--labels", work / "clicks.csv", "--output", work / "keys"),
            *("--id=id", "--time=time", "--label-window=10s", "--out-of-order=1s", "--ignore=a,b,c,d", "--json"),
            *(f"--features={key}_n,count=rows,by={key},half-life=7d" for key in "abcd"),
        ]
    )
    print(f"{json.loads(done.stdout)['examples']:,} examples with four new keys each, in 1 GB: {seconds:.0f} s")
    seconds, done = timed([*SMALL_HEAP, "predict", "--model-dir", work / "keys", "--data", work / "asked.csv"])
    print(f"  A known and a new key score {done.stdout.split()} in that heap, after {seconds:.0f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=["plain", "labels", "keys"], default=["plain", "labels", "keys"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--keys", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="flink-ps-bench-")))
        if "keys" in args.only:
            many_keys(work, args.keys)
        if args.only == ["keys"]:
            return
        programs = Programs(work, start_kafka(stack, work), [])
        if "plain" in args.only:
            topic = ["--output", f"{programs.kafka}/timed"]
            timed([FLINK_PS, "generate", "--rows", args.rows, "--format", "json", "--with-time", *topic])
            without = ["timed", "--ignore=time"]
            compare(programs, "Labels in the records", args.rows, args.repeats, without, ["--time=time", IN_ORDER])
        if "labels" in args.only:
            programs.fill_apart(args.rows)
            labels = [f"--labels={programs.kafka}/clicks-{args.rows}", f"--label-window={WINDOW_MINUTES}m"]
            without = [f"shown-{args.rows}", *labels, "--id=id", "--time=time", IN_ORDER]
            compare(programs, "Labels in a topic of their own", args.rows, args.repeats, without, [])


if __name__ == "__main__":
    main()
