"""Record what PyTorch Geometric computes for OGB's molecule GIN on a few made-up graphs.

Writes pyg_gin_{binary,multiclass,regression}.safetensors, which hold only F32 tensors:

    data.*               the graphs, one after another, and their labels
    start.NAME           the starting state
    eval_output          in evaluation mode, from the starting state
    train_output, loss   in training mode, at the first step
    grad.NAME            the gradients of the first step
    losses, end.NAME     each Adam step's loss, and the state after the last

NAME and its layout are graphfold's. The arithmetic is float64, from inputs that float32 holds exactly.

A bias that feeds a batch norm has no true gradient, and here stays where it began. In float32, Adam
scales its rounding noise up to whole steps, which moves that bias and the running mean after it.
"""

import argparse
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GINEConv, global_mean_pool

WIDTH = 12
LAYERS = 3
STEPS = 5
LEARNING_RATE = 0.01
NODE_SIZES = (4, 3)
EDGE_SIZES = (3, 2)
NAN = float("nan")

type Edges = list[tuple[int, int]]
# A graphfold name, and the torch tensors whose rows are stacked under it.
type Named = Iterator[tuple[str, list[Tensor]]]
# Picks what to record of a tensor: its value or its gradient.
type View = Callable[[Tensor], Tensor]


def binary_loss(output: Tensor, labels: Tensor) -> Tensor:
    known = ~labels.isnan()
    return functional.binary_cross_entropy_with_logits(output[known], labels[known])


def multiclass_loss(output: Tensor, labels: Tensor) -> Tensor:
    known = ~labels[:, 0].isnan()
    return functional.cross_entropy(output[known], labels[known, 0].long())


def regression_loss(output: Tensor, labels: Tensor) -> Tensor:
    known = ~labels.isnan()
    return functional.mse_loss(output[known], labels[known])


@dataclass(frozen=True)
class Task:
    name: str
    outputs: int
    loss: Callable[[Tensor, Tensor], Tensor]
    labels: list[list[float]]  # a list for each target
    node_floats: int = 0
    edge_floats: int = 0


TASKS = (
    Task(
        "binary",
        outputs=3,
        loss=binary_loss,
        labels=[[1, 0, 0, 1, NAN, 0, 1, 0], [0, NAN, 1, 1, NAN, 0, 0, 1], [NAN, 1, 0, 0, NAN, 1, NAN, 0]],
    ),
    Task("multiclass", outputs=4, loss=multiclass_loss, labels=[[2, 0, 3, NAN, 1, 1, 0, 2]]),
    Task(
        "regression",
        outputs=2,
        loss=regression_loss,
        labels=[[0.5, -1.25, 2, 0.75, -0.5, 1.5, 0, -2], [1, 0.25, NAN, -1.5, 0.5, -0.75, 2.25, -1]],
        node_floats=2,
        edge_floats=1,
    ),
)


def both_ways(edges: Edges) -> Edges:
    return [edge for a, b in edges for edge in ((a, b), (b, a))]


def chain(nodes: int) -> Edges:
    return both_ways([(i, i + 1) for i in range(nodes - 1)])


def ring(nodes: int) -> Edges:
    return chain(nodes) + both_ways([(nodes - 1, 0)])


# Each graph is its nodes' kinds and its edges. Few kinds make many surroundings equal.
GRAPHS: tuple[tuple[list[int], Edges], ...] = (
    ([0] * 6, ring(6)),
    ([1, 0, 0, 0, 0, 0, 0, 0, 0, 1], chain(10)),
    ([2], []),
    ([0, 0, 0, 0, 0, 0, 3], ring(6) + both_ways([(0, 6)])),
    ([2, 4, 4], []),
    ([1, 3] * 4, ring(8)),
    ([4, 1, 1, 1, 2], [*both_ways([(0, 1), (0, 2), (0, 3)]), (4, 0)]),  # the one-way edge tells from and to apart
    ([1, 0, 0, 0, 0, 2], [*chain(6), (1, 1), (1, 1), (2, 3)]),  # some layers replace loops, and all count repeats
)
NODE_KINDS = 5
EDGE_KINDS = 4


def feature_rows(kinds: int, sizes: tuple[int, ...], floats: int) -> Tensor:
    """Give each kind a row of codes, then floats, using every code of every column."""
    codes = torch.stack([torch.randperm(kinds) % size for size in sizes], dim=1)
    return torch.cat([codes, torch.randn(kinds, floats)], dim=1).double()


def make_graphs(task: Task) -> list[Data]:
    node_rows = feature_rows(NODE_KINDS, NODE_SIZES, task.node_floats)
    edge_rows = feature_rows(EDGE_KINDS, EDGE_SIZES, task.edge_floats)
    graphs = []
    for kind_list, edge_list in GRAPHS:
        kinds = torch.tensor(kind_list)
        edges = torch.tensor(edge_list, dtype=torch.long).reshape(-1, 2).T
        edge_kinds = kinds[edges].sum(dim=0) % EDGE_KINDS
        graphs.append(Data(x=node_rows[kinds], edge_index=edges, edge_attr=edge_rows[edge_kinds]))
    return graphs


def linear_state(name: str, linear: nn.Linear, view: View) -> Named:
    yield f"{name}.weight", [view(linear.weight).T]
    yield f"{name}.bias", [view(linear.bias)]


def norm_state(name: str, norm: nn.BatchNorm1d, view: View) -> Named:
    yield f"{name}.weight", [view(norm.weight)]
    yield f"{name}.bias", [view(norm.bias)]
    if view is not gradient:
        yield f"{name}.mean", [norm.get_buffer("running_mean")]
        yield f"{name}.variance", [norm.get_buffer("running_var")]


def value(tensor: Tensor) -> Tensor:
    return tensor


def gradient(tensor: Tensor) -> Tensor:
    assert tensor.grad is not None
    return tensor.grad


def used_norm(width: int) -> nn.BatchNorm1d:
    """Make a batch norm that is far from the identity, so that a term left out shows."""
    norm = nn.BatchNorm1d(width)
    for scale in (norm.weight, norm.get_buffer("running_var")):
        nn.init.uniform_(scale, 0.5, 1.5)
    for shift in (norm.bias, norm.get_buffer("running_mean")):
        nn.init.uniform_(shift, -0.5, 0.5)
    return norm


class Encoder(nn.Module):
    """Sums an embedding for each integer column and a linear map of the float columns."""

    def __init__(self, sizes: tuple[int, ...], floats: int, width: int = WIDTH) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(size, width) for size in sizes)
        self.linear = nn.Linear(floats, width) if floats else None

    def forward(self, features: Tensor) -> Tensor:
        terms = [table(features[:, column].long()) for column, table in enumerate(self.tables)]
        if self.linear is not None:
            terms.append(self.linear(features[:, len(self.tables) :]))
        return torch.stack(terms).sum(dim=0)

    def state(self, name: str, view: View) -> Named:
        rows = [view(table) for table in self.tables.parameters()]
        if self.linear is not None:
            rows += [view(self.linear.weight).T, view(self.linear.bias)]
        yield f"{name}.table", rows


class Layer(nn.Module):
    def __init__(self, edge_floats: int) -> None:
        super().__init__()
        self.edges = Encoder(EDGE_SIZES, edge_floats)
        self.expand = nn.Linear(WIDTH, 2 * WIDTH)
        self.expand_norm = used_norm(2 * WIDTH)
        self.contract = nn.Linear(2 * WIDTH, WIDTH)
        self.norm = used_norm(WIDTH)
        # GINEConv resets the modules that it is given, so they go in afterwards.
        mlp = nn.Sequential()
        self.conv = GINEConv(mlp, train_eps=True)
        mlp.extend([self.expand, self.expand_norm, nn.ReLU(), self.contract])
        nn.init.uniform_(self.conv.eps, 0.1, 0.6)

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        output: Tensor = self.norm(self.conv(hidden, batch.edge_index, self.edges(batch.edge_attr)))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        yield f"{name}.eps", [view(self.conv.eps)]
        yield from linear_state(f"{name}.expand", self.expand, view)
        yield from norm_state(f"{name}.expand_norm", self.expand_norm, view)
        yield from linear_state(f"{name}.contract", self.contract, view)
        yield from norm_state(f"{name}.norm", self.norm, view)


class Network(nn.Module, ABC):
    @abstractmethod
    def state(self, name: str, view: View) -> Named: ...


class GIN(Network):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self.nodes = Encoder(NODE_SIZES, task.node_floats)
        self.layers = [Layer(task.edge_floats) for _ in range(LAYERS)]
        self.registered_layers = nn.ModuleList(self.layers)
        self.head = nn.Linear(WIDTH, task.outputs)

    def forward(self, batch: Batch) -> Tensor:
        hidden = self.nodes(batch.x)
        for layer in self.layers[:-1]:
            hidden = layer(hidden, batch).relu()
        output: Tensor = self.head(global_mean_pool(self.layers[-1](hidden, batch), batch.batch))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.nodes.state(f"{name}.nodes", view)
        for index, layer in enumerate(self.layers):
            yield from layer.state(f"{name}.layers.{index}", view)
        yield from linear_state(f"{name}.head", self.head, view)


def snapshot(model: Network, prefix: str, view: View) -> dict[str, Tensor]:
    return {name: torch.vstack(rows) for name, rows in model.state(prefix, view)}


def record(task: Task, make: Callable[[Task], Network], decay: float = 0) -> dict[str, Tensor]:
    torch.manual_seed(0)
    graphs = make_graphs(task)
    batch = Batch.from_data_list(graphs)
    labels = torch.tensor(task.labels, dtype=torch.float64).T
    model = make(task).double()

    tensors = {
        "data.nodes": torch.tensor([graph.num_nodes for graph in graphs]),
        "data.edges": torch.tensor([graph.num_edges for graph in graphs]),
        "data.node_features": batch.x,
        "data.edge_index": torch.cat([graph.edge_index.T for graph in graphs]),
        "data.edge_features": batch.edge_attr,
        "data.labels": labels,
        **snapshot(model, "start", value),
        "eval_output": model.eval()(batch),
    }

    model.train()
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, weight_decay=decay)
    losses = []
    for step in range(STEPS):
        optimizer.zero_grad()
        output = model(batch)
        loss = task.loss(output, labels)
        torch.autograd.backward(loss)
        if step == 0:
            tensors |= {"train_output": output, "loss": loss.reshape(1), **snapshot(model, "grad", gradient)}
        optimizer.step()
        losses.append(loss)
    tensors |= {"losses": torch.stack(losses), **snapshot(model, "end", value)}
    return {name: tensor.detach().float().contiguous() for name, tensor in tensors.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent, help="where to write")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # fixes the order of sums
    for task in TASKS:
        save_file(record(task, GIN), folder / f"pyg_gin_{task.name}.safetensors")


if __name__ == "__main__":
    main()
