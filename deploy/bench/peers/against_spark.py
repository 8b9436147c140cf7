#!/usr/bin/env python3
"""Times logistic regression to the same test loss: parameter server, join, full broadcast and Spark MLlib.

Each is a whole process on two workers. The loss to reach, within 1%, is Spark's after --spark-iterations. Each program
is run with more and more passes, and the first run that reaches it counts. Needs Linux, and micromamba to install Spark
unless --spark-python names a Python that has it. Run it when nothing else does.
"""

import argparse
import json
import tempfile
from pathlib import Path

import plots
from peers import FLINK_PS, Results, install, measured, timed

# The objective of spark_logistic.py. Without a penalty, full batches overfit.
FULL_BATCH = ["--optimizer", "adagrad", "--l2", 12]
PASSES = {"parameter server": [1, 2, 4], "join": [5, 10, 20, 40, 80], "full broadcast": [], "Spark MLlib": [5, 10, 20]}


def command(name: str, passes: int, work: Path, args: argparse.Namespace, features: int) -> list[object]:
    if name == "Spark MLlib":
        return [
            args.spark_python,
            Path(__file__).with_name("spark_logistic.py"),
            work / "train",
            work / "test",
            args.rows,
            features,
            passes,
        ]
    strategy = {"parameter server": "ps", "join": "join", "full broadcast": "broadcast"}[name]
    return [
        FLINK_PS,
        "train",
        "--data",
        work / "train",
        "--test",
        work / "test",
        "--output",
        work / "model",
        "--overwrite",
        "--json",
        "--strategy",
        strategy,
        "--epochs",
        passes,
        *([] if strategy == "ps" else FULL_BATCH),
    ]


def compare(work: Path, args: argparse.Namespace, features: int) -> dict[str, Results]:
    for file, rows, seed in ("train", args.rows, 1), ("test", args.rows // 10, 2):
        timed(
            [
                FLINK_PS,
                "generate",
                "--rows",
                rows,
                "--features",
                features,
                "--seed",
                seed,
                "--output",
                work / file,
                "--overwrite",
            ]
        )

    def run(name: str, passes: int) -> Results:
        seconds, peak, out = measured(command(name, passes, work, args, features))
        return {**json.loads(out.splitlines()[-1]), "seconds": seconds, "peak": peak, "passes": passes}

    converged = run("Spark MLlib", args.spark_iterations)
    target = converged["test_logloss"]
    print(
        f"{features:,} features: Spark reaches {target:.4f} in {args.spark_iterations} iterations"
        f" and {converged['seconds']:.1f} s",
        flush=True,
    )
    results: dict[str, Results] = {}
    for name, ladder in PASSES.items():
        # A full broadcast makes the same updates as the join.
        for passes in ladder or [results["join"]["passes"]]:
            results[name] = result = (
                converged if (name, passes) == ("Spark MLlib", args.spark_iterations) else run(name, passes)
            )
            if result["test_logloss"] <= 1.01 * target:
                break
        print(
            f"  {name:17} {result['passes']:3} passes  loss {result['test_logloss']:.4f}"
            f" ({result['test_logloss'] / target - 1:+.1%})"
            f"  {result['seconds']:6.1f} s  {result['bytes_moved'] / 1e6:8,.0f} MB moved"
            f"  {result['peak'] / 1e6:6,.0f} MB peak",
            flush=True,
        )
    share = results["parameter server"]["seconds"] / results["Spark MLlib"]["seconds"]
    print(f"  The parameter server takes {share:.2f} of Spark's time.")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--features", type=int, nargs="+", default=[10**5, 10**6, 10**7])
    parser.add_argument("--spark-iterations", type=int, default=20)
    parser.add_argument("--spark-python", type=Path)
    parser.add_argument("--plot", type=Path, help="an SVG file to draw")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        args.spark_python = args.spark_python or install(Path(folder), "python=3.12", "pyspark", "numpy")
        results = {features: compare(Path(folder), args, features) for features in args.features}
    if args.plot:
        plots.draw(
            args.plot,
            [
                (
                    title,
                    "features",
                    {name: [(features, found[name][field]) for features, found in results.items()] for name in PASSES},
                )
                for title, field in [
                    ("Seconds to the same loss", "seconds"),
                    ("Bytes moved", "bytes_moved"),
                    ("Peak memory, bytes", "peak"),
                ]
            ],
            log_x=True,
            log_y=True,
        )


if __name__ == "__main__":
    main()
