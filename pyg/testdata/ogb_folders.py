"""Reads OGB's folder layout into PyG's Data."""

from pathlib import Path

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected


def table(folder: Path, name: str) -> Tensor:
    return torch.tensor(pd.read_csv(folder / f"{name}.csv.gz", header=None).to_numpy())


def read_nodes(folder: Path) -> Data:
    split = next((folder / "split").iterdir())
    return Data(
        x=table(folder, "raw/node-feat").float(),
        edge_index=to_undirected(table(folder, "raw/edge").T),
        y=table(folder, "raw/node-label")[:, 0],
        train=table(split, "train")[:, 0],
        test=table(split, "test")[:, 0],
    )


def read_molecules(folder: Path) -> list[Data]:
    atoms, bonds = (table(folder, f"raw/num-{kind}-list")[:, 0].tolist() for kind in ("node", "edge"))
    parts = zip(
        table(folder, "raw/node-feat").split(atoms),
        table(folder, "raw/edge").split(bonds),
        table(folder, "raw/edge-feat").split(bonds),
        table(folder, "raw/graph-label").float(),
        strict=True,
    )
    return [
        Data(x=x, edge_index=torch.cat([ends, ends.flip(1)]).T, edge_attr=kinds.repeat(2, 1), y=y[None])
        for x, ends, kinds, y in parts
    ]
