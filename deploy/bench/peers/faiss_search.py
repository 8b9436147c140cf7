#!/usr/bin/env python3
"""Searches raw vectors with FAISS on one thread, one query at a time: faiss_search.py FOLDER RANK RECALL."""

import sys
import time
from pathlib import Path

import faiss
import numpy as np

TOP = 20


def search(index: faiss.Index, users: np.ndarray) -> tuple[list[set[int]], float]:
    start = time.perf_counter()
    found = [set(index.search(user[None], TOP)[1][0].tolist()) for user in users]
    return found, 1000 * (time.perf_counter() - start) / len(users)


def main() -> None:
    folder, rank, wanted = Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    items, users = (np.fromfile(folder / f"{name}.f32", "<f4").reshape(-1, rank) for name in ("items", "users"))
    faiss.omp_set_num_threads(1)
    flat = faiss.IndexFlatIP(rank)
    flat.add(items)
    exact, millis = search(flat, users)
    print(f"FAISS IndexFlatIP: {millis:.2f} ms")
    start = time.perf_counter()
    lists = faiss.index_factory(rank, f"IVF{int(2 * len(items) ** 0.5)},Flat", faiss.METRIC_INNER_PRODUCT)
    lists.train(items)
    lists.add(items)
    built = time.perf_counter() - start
    for probes in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256):
        lists.nprobe = probes
        found, millis = search(lists, users)
        recall = sum(len(one & other) for one, other in zip(found, exact, strict=True)) / TOP / len(users)
        print(f"FAISS IndexIVFFlat, built in {built:.0f} s, {probes} lists: recall {recall:.3f} in {millis:.3f} ms")
        if recall >= wanted:
            break


if __name__ == "__main__":
    main()
