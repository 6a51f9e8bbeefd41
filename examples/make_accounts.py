"""Write examples/accounts and examples/new_accounts: a made-up network whose members mostly follow their own kind."""

import csv
import random
from collections.abc import Sequence
from pathlib import Path

KINDS = ("cooking", "cycling", "gardening")
WORDS = ("recipe", "oven", "gear", "route", "seed", "soil", "weekend", "photo")
KNOWN, NEW = 1500, 6


def write(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    rng = random.Random(0)
    kinds = [rng.randrange(len(KINDS)) for _ in range(KNOWN + NEW)]
    nodes: list[list[object]] = []
    edges: list[tuple[int, int]] = []
    for account, kind in enumerate(kinds):
        counts = [int(rng.expovariate(1 / (7 if word // 2 == kind else 4))) for word in range(len(WORDS))]
        nodes.append([f"user{account}", *counts, KINDS[kind]])
        alike = [other for other in range(KNOWN) if kinds[other] == kind]
        for _ in range(rng.randint(2, 5)):
            edges.append((account, rng.choice(alike if rng.random() < 0.85 else range(KNOWN))))
    for name, first, end, columns in (("accounts", 0, KNOWN, None), ("new_accounts", KNOWN, KNOWN + NEW, -1)):
        folder = Path(__file__).parent / name
        write(folder / "nodes.csv", ["id", *WORDS, "label"][:columns], [row[:columns] for row in nodes[first:end]])
        follows = [(f"user{u}", f"user{v}") for u, v in edges if first <= u < end]
        write(folder / "edges.csv", ["source", "target"], follows)


if __name__ == "__main__":
    main()
