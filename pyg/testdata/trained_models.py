"""trained_models.py train|reload DATA FOLDER

train:  trains each model on real data, and saves NAME.weights and the file for --check, NAME.check.
reload: loads each NAME.exported by the lines in NAME.py, and prints how far its outputs are from NAME.check's.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch_geometric.nn as pyg
from gnn import GNN
from ogb_folders import read_molecules, read_nodes
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader


class Arxiv(nn.Module):
    """The shape and names of OGB's example for ogbn-arxiv."""

    def __init__(self, conv: Callable[[int, int], nn.Module], inputs: int, outputs: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList([conv(inputs, 32), conv(32, 32), conv(32, outputs)])
        self.bns = nn.ModuleList([nn.BatchNorm1d(32), nn.BatchNorm1d(32)])

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for conv, norm in zip(self.convs, self.bns, strict=False):
            x = functional.dropout(norm(conv(x, edge_index)).relu(), 0.5, self.training)
        return self.convs[-1](x, edge_index).log_softmax(-1)


class Stack(nn.Module):
    """Layers as people write them out."""

    def __init__(self, first: nn.Module, last: nn.Module) -> None:
        super().__init__()
        self.conv1, self.bn1, self.conv2 = first, nn.BatchNorm1d(32), last

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.conv2(self.bn1(self.conv1(x, edge_index)).relu(), edge_index)


def gin_conv(inputs: int, outputs: int) -> nn.Module:
    return pyg.GINConv(nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, outputs)), train_eps=True)


def node_models(inputs: int, outputs: int) -> dict[str, tuple[Callable[[], nn.Module], dict[str, Any]]]:
    """Returns how to make each model, and the arguments that go in its metadata."""
    models: dict[str, tuple[Callable[[], nn.Module], dict[str, Any]]] = {}
    variants: dict[str, dict[str, Any]] = {
        "default": {},
        "norm": {"norm": "batch_norm"},
        "cat": {"jk": "cat", "act": "leaky_relu"},
        "max": {"jk": "max", "norm": "batch_norm", "act_first": True},
        "last": {"jk": "last", "norm": "batch_norm"},
    }
    for stock in (pyg.GCN, pyg.GraphSAGE, pyg.GIN, pyg.GAT):
        heads = {"heads": 4} if stock is pyg.GAT else {}
        for name, arguments in variants.items():
            make = partial(stock, inputs, 32, 3, outputs, dropout=0.3, **heads, **arguments)
            models[f"{stock.__name__}-{name}"] = make, arguments
    models["arxiv-gcn"] = partial(Arxiv, pyg.GCNConv, inputs, outputs), {}
    models["arxiv-sage"] = partial(Arxiv, pyg.SAGEConv, inputs, outputs), {}
    models["stack-gin"] = lambda: Stack(gin_conv(inputs, 32), gin_conv(32, outputs)), {}
    models["stack-gat"] = lambda: Stack(pyg.GATConv(inputs, 8, heads=4), pyg.GATConv(32, outputs)), {}
    unbiased = partial(pyg.GCNConv, bias=False)
    models["stack-unbiased"] = lambda: Stack(unbiased(inputs, 32), pyg.GCNConv(32, outputs)), {"bias": False}
    return models


MOLECULE_MODELS: dict[str, dict[str, Any]] = {
    "ogb-gin": {"gnn_type": "gin", "virtual_node": False},
    "ogb-gcn": {"gnn_type": "gcn", "virtual_node": False, "graph_pooling": "max"},
    "ogb-gin-virtual": {"gnn_type": "gin"},
    "ogb-gcn-virtual": {"gnn_type": "gcn", "residual": True},
    "ogb-gin-sum": {"gnn_type": "gin", "virtual_node": False, "graph_pooling": "sum"},
}


def step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def save(folder: Path, name: str, model: nn.Module, arguments: dict[str, Any], check: dict[str, Tensor]) -> None:
    save_file(model.state_dict(), folder / f"{name}.weights", {key: str(value) for key, value in arguments.items()})
    save_file({key: tensor.detach().contiguous() for key, tensor in check.items()}, folder / f"{name}.check")


def train(nodes: Data, molecules: list[Data], folder: Path) -> dict[str, float]:
    """Returns the test accuracy of each model for nodes."""
    accuracies = {}
    for name, (make, arguments) in node_models(nodes.num_features, int(nodes.y.max()) + 1).items():
        model = make()
        optimiser = torch.optim.Adam(model.parameters(), 0.02)
        for _ in range(15):
            logits = model(nodes.x, nodes.edge_index)
            step(optimiser, functional.cross_entropy(logits[nodes.train], nodes.y[nodes.train]))
        out = model.eval()(nodes.x, nodes.edge_index)
        accuracies[name] = (out.argmax(1) == nodes.y)[nodes.test].double().mean().item()
        words = nodes.x.to(torch.uint8)  # Cora's features are 0 and 1
        save(folder, name, model, arguments, {"x": words, "edge_index": nodes.edge_index, "out": out})
    whole = Batch.from_data_list(molecules)
    for name, arguments in MOLECULE_MODELS.items():
        model = GNN(1, 3, 32, **arguments)
        optimiser = torch.optim.Adam(model.parameters(), 0.003)
        for batch in DataLoader(molecules, 32, shuffle=True):
            step(optimiser, functional.binary_cross_entropy_with_logits(model(batch), batch.y))
        inputs = {key: whole[key] for key in ("x", "edge_index", "edge_attr", "batch")}
        save(folder, name, model, arguments, inputs | {"out": model.eval()(whole)})
    return accuracies


def reload(nodes: Data, molecules: list[Data], folder: Path) -> dict[str, float]:
    """Returns each model's largest difference, as a share of its row's largest output or of 1."""
    makers, whole, shares = node_models(nodes.num_features, int(nodes.y.max()) + 1), Batch.from_data_list(molecules), {}
    for lines in folder.glob("*.py"):
        own_class = lines.stem.startswith(("arxiv", "stack"))
        scope: dict[str, Any] = {"model": makers[lines.stem][0]()} if own_class else {}
        exec(lines.read_text(), scope)
        want = load_file(lines.with_suffix(".check"))["out"]
        got = scope["model"](whole) if len(want) == len(molecules) else scope["model"](nodes.x, nodes.edge_index)
        shares[lines.stem] = ((got - want).abs() / want.abs().amax(1, keepdim=True).clamp(min=1)).max().item()
    return shares


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    job, data = {"train": train, "reload": reload}[sys.argv[1]], Path(sys.argv[2])
    cora, bace = read_nodes(data / "nodes/cora"), read_molecules(data / "graphs/ogbg_molbace")
    print(json.dumps(job(cora, bace, Path(sys.argv[3]))))
