#!/usr/bin/env python3
"""Times async training with and without --record, in turns, each as a whole process.

Small async batches give the most events for each example, so this is the dearest case. Run it on a quiet machine.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from against_vw import generate_libsvm, train_on_libsvm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    plain, recorded = [], []
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        generate_libsvm(work, args.rows, 1_000_000)
        options = ["--consistency", "async", "--workers", "3"]
        for _ in range(args.repeats):
            plain.append(train_on_libsvm(work, options)[0])
            recorded.append(train_on_libsvm(work, [*options, "--record", str(work / "trace")])[0])
        size = (work / "trace").stat().st_size
    for name, times in ("plain", plain), ("recorded", recorded):
        print(f"{name:9} {statistics.median(times):5.1f} s ({min(times):.1f} to {max(times):.1f})")
    cost = 1 - statistics.median(plain) / statistics.median(recorded)
    print(f"Recording costs {cost:.1%} of the throughput, and the trace has {size:,} bytes.")


if __name__ == "__main__":
    main()
