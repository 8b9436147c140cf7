#!/usr/bin/env python3
"""Writes the interactions of a large shop: shop_log.py FOLDER ITEMS. It needs NumPy.

Items lie in a tree of 16 departments with 16 shelves of 16 topics. Each user has three topics, and often strays to
another of the same shelf or department. Popularity falls with the rank in a topic.
"""

import sys
from pathlib import Path

import numpy as np

TOPICS, BRANCHES = 4096, 16


def write(file: Path, rows: int, items: int, tastes: np.ndarray, chance: np.random.Generator) -> None:
    users = chance.integers(len(tastes), size=rows)
    topics = tastes[users, chance.choice(3, size=rows, p=[0.6, 0.25, 0.15])]
    reach = chance.choice([1, BRANCHES, BRANCHES**2, TOPICS], size=rows, p=[0.6, 0.25, 0.1, 0.05])
    topics = topics // reach * reach + chance.integers(TOPICS, size=rows) % reach
    chosen = (topics + TOPICS * (chance.random(rows) ** 2 * (items / TOPICS)).astype(int)) % items
    with open(file, "w") as out:
        out.write("user_id,item_id\n")
        out.writelines(f"u{user},i{item}\n" for user, item in zip(users.tolist(), chosen.tolist(), strict=True))


def write_clicks(file: Path, rows: int, items: int, tastes: np.ndarray, chance: np.random.Generator) -> None:
    """Impressions with a history of 50 items. One from a shelf of the user's topics is clicked more often."""
    with open(file, "w") as out:
        out.write("click,user_id,device,hour,city,history,item_id,store,price\n")
        for user in chance.integers(len(tastes), size=rows).tolist():
            chosen = (chance.choice(tastes[user], size=51) + TOPICS * chance.integers(20, size=51)) % items
            item = int(chosen[0] if chance.random() < 0.5 else chance.integers(items))
            click = chance.random() < (0.3 if item % TOPICS // BRANCHES in tastes[user] // BRANCHES else 0.05)
            out.write(f"{click:d},u{user},d{user % 3},{chance.integers(24)},c{user % 200},")
            out.write("|".join(f"i{one}" for one in chosen[1:].tolist()) + f",i{item},{columns_of(item)}\n")


def columns_of(item: int) -> str:
    """Each of 100 stores has items of all topics."""
    return f"s{item * 2654435761 % 2**32 * 100 >> 32},{item % 997 / 10}"


def main() -> None:
    folder, items = Path(sys.argv[1]), int(sys.argv[2])
    chance = np.random.default_rng(1)
    tastes = chance.integers(TOPICS, size=(items // 10, 3))
    write(folder / "first.csv", 10 * items, items, tastes, chance)
    write(folder / "later.csv", 2 * items, items, tastes, chance)
    with open(folder / "items.csv", "w") as out:
        out.write("item_id,store,price\n")
        out.writelines(f"i{item},{columns_of(item)}\n" for item in range(items))
    (folder / "users.txt").write_text("".join(f"u{user}\n" for user in range(len(tastes))))
    write_clicks(folder / "clicks.csv", 100_000, items, tastes, chance)


if __name__ == "__main__":
    main()
