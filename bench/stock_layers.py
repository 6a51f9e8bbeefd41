"""Time a network of PyTorch Geometric's stock layers, on batches that bench wrote; print one JSON line."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, GINEConv, SAGEConv, global_mean_pool

type Batch = dict[str, Tensor]

GAT_EDGE_WIDTH = 16


class Embedding(nn.Module):
    """Sums a table row for each column of codes and a linear map of the floats."""

    def __init__(self, batches: list[Batch], of: str, width: int) -> None:
        super().__init__()
        self.of = of
        codes, floats = torch.cat([b[f"{of}.codes"] for b in batches]), batches[0][f"{of}.floats"].shape[1]
        self.tables = nn.ModuleList(nn.Embedding(int(column.max()) + 1, width) for column in codes.T)
        self.linear = nn.Linear(floats, width) if floats else None

    def forward(self, batch: Batch) -> Tensor:
        terms: list[Tensor] = [table(batch[f"{self.of}.codes"][:, i]) for i, table in enumerate(self.tables)]
        if self.linear is not None:
            terms.append(self.linear(batch[f"{self.of}.floats"]))
        return sum(terms[1:], terms[0])


class Layer(nn.Module):
    def __init__(self, model: str, batches: list[Batch], width: int) -> None:
        super().__init__()
        has_edges = batches[0]["edges.codes"].shape[1] + batches[0]["edges.floats"].shape[1] > 0
        edge_width = {"gin": width, "gat": GAT_EDGE_WIDTH}.get(model) if has_edges else None
        self.edges = Embedding(batches, "edges", edge_width) if edge_width else None
        if model == "gin":
            mlp = nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, width))
            self.conv = (GINEConv if has_edges else GINConv)(mlp, train_eps=True)
        elif model == "gat":
            self.conv = GATConv(width, width, edge_dim=edge_width, bias=False)
        else:
            self.conv = (GCNConv if model == "gcn" else SAGEConv)(width, width)
        self.norm = nn.BatchNorm1d(width)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        edges = [] if self.edges is None else [self.edges(batch)]
        output: Tensor = self.norm(self.conv(x, batch["edge_index"], *edges))
        return output


class Network(nn.Module):
    def __init__(self, args: argparse.Namespace, batches: list[Batch]) -> None:
        super().__init__()
        self.nodes = Embedding(batches, "nodes", args.width)
        self.layers = nn.ModuleList(Layer(args.model, batches, args.width) for _ in range(args.layers))
        self.dropout, self.head = nn.Dropout(0.5), nn.Linear(args.width, args.outputs)

    def forward(self, batch: Batch) -> Tensor:
        x = self.nodes(batch)
        for layer in self.layers:
            x = layer(x, batch)
            x = self.dropout(x if layer is self.layers[-1] else x.relu())
        output: Tensor = self.head(global_mean_pool(x, batch["graph_of"]))
        return output


def load(path: Path) -> Batch:
    return {name: t if name.endswith("floats") else t.long() for name, t in load_file(path).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["gin", "gcn", "sage", "gat"])
    parser.add_argument("batches", type=Path, nargs="+")
    for name in ("width", "layers", "outputs", "positions"):
        parser.add_argument(f"--{name}", type=int, required=True)
    args = parser.parse_args()
    batches = [load(path) for path in args.batches]
    network = Network(args, batches)
    optimizer = torch.optim.Adam(network.parameters(), 0.001, fused=True)

    def step(batch: Batch) -> int:
        """Learn made-up labels, which cost what real ones do."""
        optimizer.zero_grad()
        outputs = network(batch)
        if args.positions:
            logits = outputs.reshape(len(outputs) * args.positions, -1)
            loss = nn.functional.cross_entropy(logits, torch.zeros(len(logits), dtype=torch.long))
        else:
            loss = nn.functional.binary_cross_entropy_with_logits(outputs, torch.zeros_like(outputs))
        torch.autograd.backward(loss)
        optimizer.step()
        return len(outputs)

    @torch.inference_mode()
    def answer(batch: Batch) -> int:
        return len(network(batch))

    def rate(work: Callable[[Batch], int]) -> float:
        start = time.perf_counter()
        return sum(work(batch) for batch in batches) / (time.perf_counter() - start)

    trained = max(rate(step) for _ in range(3))
    network.eval()
    print(json.dumps({"graphs_per_second": trained, "predicted_per_second": max(rate(answer) for _ in range(3))}))


if __name__ == "__main__":
    main()
