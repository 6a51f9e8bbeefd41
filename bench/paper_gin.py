"""Count what the context-sketching paper's GIN saves for its backward pass in PyG; print one JSON line."""

import argparse
import json
from pathlib import Path
from statistics import mean

import torch
from stock_layers import Batch, Embedding, load
from torch import Tensor, nn
from torch.multiprocessing.reductions import StorageWeakRef
from torch_geometric.nn import MessagePassing, global_mean_pool


def embedding(of: str, categories: list[int], width: int) -> Embedding:
    """Give a row to every category, whether or not the batches hold it."""
    largest = {f"{of}.codes": torch.tensor([categories]) - 1, f"{of}.floats": torch.empty(1, 0)}
    return Embedding([largest], of, width)


def mlp(inputs: int, args: argparse.Namespace) -> nn.Sequential:
    first, second = (
        (nn.Linear(size, args.width), nn.ReLU(), nn.BatchNorm1d(args.width)) for size in (inputs, args.width)
    )
    return nn.Sequential(*first, *second, nn.Dropout(args.dropout))


def encoder(of: str, categories: list[int], width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(embedding(of, categories, width), nn.BatchNorm1d(width), nn.Dropout(dropout))


class Layer(MessagePassing):
    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__(aggr="add")
        self.bonds = encoder("edges", args.bonds, args.edge_width, args.dropout)
        self.mlp = mlp(2 * args.width + args.edge_width, args)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        output: Tensor = self.mlp(self.propagate(batch["edge_index"], x=x, bonds=self.bonds(batch)))
        return output

    def message(self, x_i: Tensor, x_j: Tensor, bonds: Tensor) -> Tensor:
        return torch.cat([x_i, x_j, bonds], dim=1)


class Network(nn.Module):
    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.atoms = encoder("nodes", args.atoms, args.width, args.dropout)
        self.layers = nn.ModuleList(Layer(args) for _ in range(args.layers))
        self.virtual = nn.Parameter(torch.zeros(1, args.width))
        self.updates = nn.ModuleList(mlp(args.width, args) for _ in range(args.layers - 1))
        self.head = nn.Linear(args.width, args.outputs)

    def forward(self, batch: Batch) -> Tensor:
        x, graph_of = self.atoms(batch), batch["graph_of"]
        virtual = self.virtual.expand(int(graph_of[-1]) + 1, -1)
        for i, layer in enumerate(self.layers):
            x = x + virtual[graph_of]
            if i < len(self.updates):
                virtual = virtual + self.updates[i](virtual + global_mean_pool(x, graph_of))
            x = x + layer(x, batch)
        output: Tensor = self.head(global_mean_pool(x, graph_of))
        return output


def saved_bytes(network: Network, batch: Batch) -> int:
    """Count each storage once. A weak reference tells it from later ones, so none need stay in memory."""
    sizes: dict[StorageWeakRef, int] = {}

    def note(tensor: Tensor) -> None:
        storage = tensor.untyped_storage()
        sizes[StorageWeakRef(storage)] = storage.nbytes()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda _: torch.empty(0)):
        outputs = network(batch)
        nn.functional.binary_cross_entropy_with_logits(outputs, torch.zeros_like(outputs))
    return sum(sizes.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", type=Path, nargs="+")
    for name in ("width", "edge-width", "layers", "outputs"):
        parser.add_argument(f"--{name}", type=int, required=True)
    for name in ("atoms", "bonds"):
        parser.add_argument(f"--{name}", type=int, action="append", required=True, help="a column's categories")
    parser.add_argument("--dropout", type=float, required=True)
    args = parser.parse_args()
    network = Network(args)
    saved = mean(saved_bytes(network, load(path)) for path in args.batches)
    print(json.dumps({"saved_bytes": saved, "weights": sum(p.numel() for p in network.parameters())}))


if __name__ == "__main__":
    main()
