#!/usr/bin/env python3
"""Runs the comparisons with peers, one after the other.

It takes about two hours, and needs a machine on which nothing else runs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from peers import FLINK_PS, VW_PACKAGES, install


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cifar", type=Path, help="CIFAR-10's binary files. Without them, deep nets are left out")
    parser.add_argument(
        "--clicks", type=Path, help="the folder that against_torch_deepfm.py takes. Without it, DeepFM is left out"
    )
    parser.add_argument("--toys", type=Path, help="for histories_and_heads.py. Without it, a history has no peer")
    parser.add_argument("--kuairand", type=Path, help="for histories_and_heads.py. Without it, heads are left out")
    parser.add_argument("--spark", action="store_true", help="also compare with Spark MLlib, which takes long")
    parser.add_argument("--vw-python", type=Path)
    parser.add_argument("--torch-python", type=Path)
    args = parser.parse_args()
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        vw = ["--vw-python", args.vw_python or install(Path(folder, "vw"), *VW_PACKAGES)]
        torch = ["--torch-python", args.torch_python or install(Path(folder, "torch"), "pytorch-cpu", "numpy")]
        histories = ["--toys", args.toys] if args.toys else []
        histories += ["--kuairand", args.kuairand] if args.kuairand else []
        commands: list[Sequence[object]] = [
            [here / "streams.py", *vw],
            [here / "features_cost.py"],
            [here / "against_vw.py", *vw, "--parquet"],
            [here / "against_vw.py", *vw, "--rows", 10_000_000, "--train-only"],
            [FLINK_PS, "bench", "pause"],
            [here / "start_up.py"],
            [here / "against_torch_rpc.py", *torch],
            [here / "small_cache.py"],
            [FLINK_PS, "bench", "scale"],
            *([[here / "against_ddp.py", args.cifar, *torch]] if args.cifar else []),
            [here / "scale_out.py"],
            [here / "unit_costs.py"],
            *([[here / "against_torch_deepfm.py", args.clicks, "--repeats", 5]] if args.clicks else []),
            [here / "histories_and_heads.py", *histories],
            [here / "recommender.py"],
            [here / "large_versions.py"],
            *([[here / "against_spark.py"]] if args.spark else []),
        ]
        failed = 0
        for command in commands:
            words = [str(word) for word in command]
            print(f"\n$ {' '.join([Path(words[0]).name, *words[1:]])}", flush=True)
            failed += subprocess.run(words, check=False).returncode != 0
    sys.exit(f"{failed} of the comparisons failed." if failed else 0)


if __name__ == "__main__":
    main()
