"""The peer of against_torch_rpc.py: two servers and two workers on PyTorch RPC, as four processes."""

import json
import statistics
import sys
import tempfile
import threading
import time
from multiprocessing.queues import SimpleQueue
from multiprocessing.synchronize import Barrier

import torch
import torch.multiprocessing as multiprocessing
from torch.distributed import rpc

SERVERS, WORKERS, KEYS, BATCH = 2, 2, 1_000_000, 10_000
rows = torch.zeros(KEYS // SERVERS)
lock = threading.Lock()


def read(local: torch.Tensor) -> torch.Tensor:
    return rows.index_select(0, local)


def update(local: torch.Tensor, gradient: torch.Tensor) -> None:
    with lock:
        rows.index_add_(0, local, gradient, alpha=-0.1)


def route(keys: torch.Tensor) -> list[tuple[int, torch.Tensor, torch.Tensor]]:
    owners = keys % SERVERS
    places = [(owners == server).nonzero().squeeze(1) for server in range(SERVERS)]
    return [(server, at, keys[at] // SERVERS) for server, at in enumerate(places) if len(at)]


def pull(parts: list[tuple[int, torch.Tensor, torch.Tensor]], count: int) -> torch.Tensor:
    replies = [(at, rpc.rpc_async(server, read, (local,))) for server, at, local in parts]
    values = torch.empty(count)
    for at, reply in replies:
        values[at] = reply.wait()
    return values


def cycles(batches: list[torch.Tensor], seconds: float) -> float:
    """Keys a second. As in flink-ps, a push is not waited for before the next pull is sent."""
    gradient = torch.full((BATCH,), 0.01)
    pushes: list[torch.futures.Future[None]] = []
    count, start = 0, time.monotonic()
    while time.monotonic() - start < seconds:
        parts = route(batches[count % len(batches)])
        pull(parts, BATCH)
        torch.futures.wait_all(pushes)
        pushes = [rpc.rpc_async(server, update, (local, gradient[at])) for server, at, local in parts]
        count += 1
    torch.futures.wait_all(pushes)
    return count * BATCH / (time.monotonic() - start)


def round_trips(seconds: float) -> list[float]:
    """The bare call, without routing."""
    millis: list[float] = []
    key, end = torch.tensor([7]), time.monotonic() + seconds
    while time.monotonic() < end:
        start = time.monotonic()
        rpc.rpc_sync(len(millis) % SERVERS, read, (key,))
        millis.append((time.monotonic() - start) * 1e3)
    return millis


def node(
    rank: int, rendezvous: str, seconds: float, together: Barrier, results: SimpleQueue[tuple[float, float]]
) -> None:
    torch.set_num_threads(1)
    options = rpc.TensorPipeRpcBackendOptions(init_method=f"file://{rendezvous}", num_worker_threads=4)
    rpc.init_rpc(f"node{rank}", rank=rank, world_size=SERVERS + WORKERS, rpc_backend_options=options)
    if rank >= SERVERS:
        torch.manual_seed(rank)
        batches = [torch.randint(KEYS, (BATCH,)) for _ in range(100)]
        cycles(batches, seconds / 2)
        together.wait()
        rate = cycles(batches, seconds)
        together.wait()
        results.put((rate, statistics.median(round_trips(seconds))))
    rpc.shutdown()


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    queue = context.SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        multiprocessing.spawn(
            node,
            (f"{folder}/rendezvous", float(sys.argv[1]), context.Barrier(WORKERS), queue),
            nprocs=SERVERS + WORKERS,
        )
    rates, trips = zip(*(queue.get() for _ in range(WORKERS)), strict=True)
    print(json.dumps({"keys_per_second": sum(rates), "round_trip_p50_ms": statistics.mean(trips)}))
