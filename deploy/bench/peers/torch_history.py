"""DCN with attention over a history in PyTorch, for histories_and_heads.py. Run it as `TRAIN TEST EPOCHS`.

It has the layers that flink-ps has for `dcn --sequence history:item_id --rank 32`.
"""

import json
import sys

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import log_loss, roc_auc_score
from torch import nn
from torch.nn import functional

RANK, BATCH = 32, 1024


class HistoryNet(nn.Module):
    """Histories are padded with item 0 at their start."""

    def __init__(self, items: int, length: int) -> None:
        super().__init__()
        self.rows = nn.Embedding(items, 1 + RANK, padding_idx=0)
        nn.init.normal_(self.rows.weight[1:].data, std=0.01)
        self.places = nn.Parameter(torch.zeros(length))
        self.attention = nn.Sequential(nn.Linear(3 * RANK, 16), nn.ReLU(), nn.Linear(16, 1))
        self.deep = nn.Sequential(nn.Linear(3 * RANK, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1))
        self.crosses = nn.ModuleList(nn.Sequential(nn.Linear(3 * RANK, 64), nn.Linear(64, 3 * RANK)) for _ in range(2))
        self.output = nn.Linear(3 * RANK, 1)

    def forward(self, item: torch.Tensor, history: torch.Tensor) -> torch.Tensor:
        row, seen, known = self.rows(item), self.rows(history)[:, :, 1:], history > 0
        candidate = row[:, 1:]
        each = candidate[:, None].expand_as(seen)
        product = seen * each
        logits = 4 * self.places + product.sum(2) + self.attention(torch.cat([seen, each, product], 2))[:, :, 0]
        weights = logits.masked_fill(~known, -1e4).softmax(1) * known.sum(1, keepdim=True).sqrt()
        pooled = (weights[:, :, None] * seen).sum(1)
        crossed = inputs = torch.cat([candidate, pooled, pooled * candidate], 1)
        for cross in self.crosses:
            crossed = inputs * cross(crossed) + crossed
        return row[:, 0] + (pooled * candidate).sum(1) + (self.deep(inputs) + self.output(crossed))[:, 0]


def train(data: str, test: str, epochs: int) -> None:
    torch.manual_seed(0)
    learned = pd.read_csv(data, dtype={"history": str})
    table = pd.concat([learned, pd.read_csv(test, dtype={"history": str})])
    lists = [[int(item) for item in cell.split("|") if item] for cell in table["history"].fillna("")]
    length = max(map(len, lists))
    histories = torch.from_numpy(np.array([[0] * (length - len(items)) + items for items in lists]))
    items = torch.tensor(table["item_id"].to_numpy())
    labels = torch.tensor(table["label"].to_numpy(), dtype=torch.float32)
    model = HistoryNet(1 + int(max(items.max(), histories.max())), length)
    layers = [weights for name, weights in model.named_parameters() if not name.startswith("rows")]
    optimizers = [torch.optim.Adagrad(model.rows.parameters(), lr=0.05), torch.optim.Adam(layers, lr=0.001)]
    for epoch in range(epochs):
        for batch in torch.randperm(len(learned)).split(BATCH):
            model.zero_grad()
            functional.binary_cross_entropy_with_logits(model(items[batch], histories[batch]), labels[batch]).backward()
            for optimizer in optimizers:
                optimizer.step()
        print(f"epoch {epoch + 1}", flush=True)
    with torch.no_grad():
        scores = model(items[len(learned) :], histories[len(learned) :]).double().sigmoid()
    truth = labels[len(learned) :]
    figures = {"test_logloss": log_loss(truth, scores), "test_auc": roc_auc_score(truth, scores)}
    print(json.dumps({"examples": epochs * len(learned), **figures}))


if __name__ == "__main__":
    train(sys.argv[1], sys.argv[2], int(sys.argv[3]))
