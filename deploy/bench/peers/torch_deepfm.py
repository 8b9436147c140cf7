"""DeepFM in PyTorch, for against_torch_deepfm.py.

Run it as `train CSV TEST EPOCHS`, or as `score MODEL LIBFFM` with the weights of flink-ps.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file
from sklearn.metrics import log_loss
from torch import nn
from torch.nn import functional

RANK, BATCH = 16, 1024


class DeepFM(nn.Module):
    """Each column has one id, but for a last one that may be a list. Id 0 pads it."""

    def __init__(self, ids: int, columns: int, has_list: bool, sparse: bool) -> None:
        super().__init__()
        self.single = columns - has_list
        self.rows = nn.Embedding(ids, 1 + RANK, padding_idx=0, sparse=sparse)
        nn.init.normal_(self.rows.weight[1:].data, std=0.01)
        self.net = nn.Sequential(
            nn.Linear(columns * RANK, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1)
        )

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        rows = self.rows(ids)
        if ids.shape[1] > self.single:
            names = (ids[:, self.single :] > 0).sum(1).clamp(min=1)[:, None, None]
            rows = torch.cat([rows[:, : self.single], rows[:, self.single :].sum(1, keepdim=True) / names], 1)
        factors = rows[:, :, 1:]
        pairs = (factors.sum(1).square() - factors.square().sum(1)).sum(1) / 2
        return rows[:, :, 0].sum(1) + pairs + self.net(factors.flatten(1))[:, 0]


def encode(table: pd.DataFrame) -> tuple[torch.Tensor, int]:
    """Counts are binned as for Vowpal Wabbit."""
    columns, count = [], 1
    for name in table:
        cells = table[name]
        if name == "genres":
            cells = cells.str.split("|", expand=True)
        elif name[0] in "iI" and name[1:].isdigit():
            cells = cells.where(cells <= 2, np.floor(np.log(cells.clip(lower=1)) ** 2) + 3)
        codes, names = pd.factorize(cells.to_numpy().ravel())
        columns.append(np.where(codes < 0, 0, codes + count).reshape(len(table), -1))
        count += len(names)
    return torch.from_numpy(np.hstack(columns)), count


def train(data: str, test: str, epochs: int) -> None:
    torch.manual_seed(0)
    learned = pd.read_csv(data)
    table = pd.concat([learned, pd.read_csv(test)])
    labels = torch.tensor(table.iloc[:, 0].to_numpy(), dtype=torch.float32)
    ids, count = encode(table.iloc[:, 1:])
    sparse = count > 100_000
    model = DeepFM(count, table.shape[1] - 1, "genres" in table, sparse)
    optimizers = [
        torch.optim.Adagrad(model.rows.parameters(), lr=0.02)
        if sparse
        else torch.optim.Adam(model.rows.parameters(), lr=0.005),
        torch.optim.Adam(model.net.parameters(), lr=0.001),
    ]
    for epoch in range(epochs):
        for batch in torch.randperm(len(learned)).split(BATCH):
            model.zero_grad()
            functional.binary_cross_entropy_with_logits(model(ids[batch]), labels[batch]).backward()
            for optimizer in optimizers:
                optimizer.step()
        print(f"epoch {epoch + 1}", flush=True)
    with torch.no_grad():
        scores = model(ids[len(learned) :]).double().sigmoid()
    print(json.dumps({"examples": epochs * len(learned), "test_logloss": log_loss(labels[len(learned) :], scores)}))


def score(folder: Path, data: Path) -> None:
    """Follows the equations of the manual, for ffm, deepfm and dcn."""
    manifest = json.loads((folder / "manifest.json").read_text())
    kind, rank = manifest["properties"]["spec.model"], int(manifest["properties"]["spec.rank"])
    fields = [int(field) for field in manifest["properties"]["spec.fields"].split(",")]
    tables = {}
    for table in manifest["tables"]:
        parts = [load_file(folder / part["file"]) for part in table["parts"]]
        rows = {
            key: torch.from_numpy(row)
            for part in parts
            for key, row in zip(part["keys"].tolist(), part["values"], strict=True)
        }
        shape = table["tensor_shape"]
        tables[table["name"]] = (
            torch.cat([rows[key] for key in sorted(rows)])[: np.prod(shape)].reshape(shape) if shape else rows
        )

    def affine(name: str, x: torch.Tensor) -> torch.Tensor:
        return functional.linear(x, tables[name][:, :-1], tables[name][:, -1])

    zeros = torch.zeros_like(next(iter(tables["weights"].values())))
    for line in data.read_text().splitlines():
        cells = [cell.split(":") for cell in line.split()[1:]]
        places = torch.tensor([fields.index(int(cell[0])) for cell in cells])
        rows = torch.stack([tables["weights"].get(int(cell[1]), zeros) * float(cell[2]) for cell in cells])
        pooled = torch.zeros(len(fields), len(zeros) - 1).index_add(0, places, rows[:, 1:])
        pooled /= places.bincount(minlength=len(fields)).clamp(min=1).sqrt()[:, None]
        margin = tables["bias"][0][0] + rows[:, 0].sum()
        if kind == "ffm":
            parts = pooled.reshape(len(fields), len(fields), rank)
            margin += (parts * parts.transpose(0, 1)).sum(2).triu(1).sum()
        else:
            margin += affine("output", affine("layer2", affine("layer1", pooled.flatten()).relu()).relu())[0]
        if kind == "deepfm":
            margin += (rows[:, 1:] @ rows[:, 1:].T).triu(1).sum()
        if kind == "dcn":
            crossed = pooled.flatten()
            for layer in ("cross1", "cross2"):
                crossed = pooled.flatten() * affine(f"{layer}.up", affine(f"{layer}.down", crossed)) + crossed
            margin += affine("cross.output", crossed)[0]
        print(margin.sigmoid().item())


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(sys.argv[2], sys.argv[3], int(sys.argv[4]))
    else:
        score(Path(sys.argv[2]), Path(sys.argv[3]))
