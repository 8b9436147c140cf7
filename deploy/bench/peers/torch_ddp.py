"""The peer of against_ddp.py: CNN7 on CIFAR-10 with PyTorch's DistributedDataParallel, over gloo on loopback."""

import gzip
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch import distributed, multiprocessing, nn

WORKERS, BATCH = 2, 128


def load(folder: Path) -> tuple[torch.Tensor, torch.Tensor]:
    raw = b"".join(
        (gzip.open if file.suffix == ".gz" else open)(file, "rb").read() for file in sorted(folder.glob("data_batch_*"))
    )
    records = torch.frombuffer(bytearray(raw), dtype=torch.uint8).view(-1, 3073)
    means, deviations = torch.tensor([[0.4914, 0.4822, 0.4465], [0.2023, 0.1994, 0.2010]]).view(2, 3, 1, 1)
    return (records[:, 1:].view(-1, 3, 32, 32) / 255 - means) / deviations, records[:, 0].long()


def train(rank: int, meeting: str, folder: Path, epochs: int) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(max(1, (os.cpu_count() or 1) // WORKERS))
    distributed.init_process_group("gloo", init_method=f"file://{meeting}", rank=rank, world_size=WORKERS)
    images, labels = load(folder)
    # As in ours, pools come before ReLU and channels lie last, both of which are faster.
    layers = nn.Sequential(
        nn.Conv2d(3, 64, 5),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Conv2d(64, 128, 5),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Conv2d(128, 64, 3),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(256, 256),
        nn.ReLU(),
        nn.Dropout(),
        nn.Linear(256, 10),
    )
    # The convolutions start as ours do, so that the losses can be compared.
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_uniform_(layer.weight)
    net = nn.parallel.DistributedDataParallel(layers.to(memory_format=torch.channels_last))
    optimizer = torch.optim.SGD(net.parameters(), lr=0.04, momentum=0.9, weight_decay=1e-4)
    steps = len(labels) // (WORKERS * BATCH)
    distributed.barrier()
    start = time.monotonic()
    for epoch in range(epochs):
        total = 0.0
        order = torch.randperm(len(labels), generator=torch.Generator().manual_seed(epoch))
        for batch in order[: steps * WORKERS * BATCH].view(steps, WORKERS, BATCH)[:, rank]:
            # One crop and flip for a whole batch, which costs less than ours.
            top, left, flip = torch.randint(5, (3,)).tolist()
            crop = images[batch, :, top : top + 28, left : left + 28]
            crop = (crop.flip(3) if flip % 2 else crop).contiguous(memory_format=torch.channels_last)
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(net(crop), labels[batch])
            loss.backward()
            optimizer.step()
            total += loss.item()
    rate = epochs * steps * WORKERS * BATCH / (time.monotonic() - start)
    mean = torch.tensor(total / steps / WORKERS)
    distributed.all_reduce(mean)
    if rank == 0:
        print(json.dumps({"images_per_second": rate, "loss": mean.item()}))
    distributed.destroy_process_group()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        multiprocessing.spawn(train, (f"{scratch}/meeting", Path(sys.argv[1]), int(sys.argv[2])), WORKERS)
