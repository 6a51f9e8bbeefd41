"""Record what PyTorch Geometric computes for the context-sketching paper's four models.

Writes pyg_cos_{gin,sage,gcn,gat}.safetensors, with the graphs and tensors of make_pyg_fixture.py.
Every node and edge has a row of its own here, and a layer's three inputs are really joined.
"""

import math
from functools import partial
from pathlib import Path

import torch
from make_pyg_fixture import (
    EDGE_SIZES,
    LAYERS,
    NODE_SIZES,
    TASKS,
    WIDTH,
    Encoder,
    Named,
    Network,
    Task,
    View,
    linear_state,
    norm_state,
    record,
    used_norm,
)
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.nn import global_mean_pool
from torch_geometric.utils import degree, scatter, softmax

EDGE_WIDTH = 5
DECAY = 0.05


class MLP(nn.Module):
    def __init__(self, parts: dict[str, int], slope: float) -> None:
        super().__init__()
        self.parts, self.slope = parts, slope
        self.first, self.first_norm = nn.Linear(sum(parts.values()), WIDTH), used_norm(WIDTH)
        self.second, self.second_norm = nn.Linear(WIDTH, WIDTH), used_norm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        for linear, norm in ((self.first, self.first_norm), (self.second, self.second_norm)):
            x = norm(functional.leaky_relu(linear(x), self.slope))
        return x

    def state(self, name: str, view: View) -> Named:
        for part, rows in zip(self.parts, view(self.first.weight).T.split(list(self.parts.values())), strict=True):
            yield f"{name}.first.{part}", [rows]
        yield f"{name}.first.bias", [view(self.first.bias)]
        yield from norm_state(f"{name}.first_norm", self.first_norm, view)
        yield from linear_state(f"{name}.second", self.second, view)
        yield from norm_state(f"{name}.second_norm", self.second_norm, view)


class Layer(nn.Module):
    def __init__(self, model: str, edge_floats: int, slope: float) -> None:
        super().__init__()
        self.model = model
        self.edges, self.edge_norm = Encoder(EDGE_SIZES, edge_floats, EDGE_WIDTH), used_norm(EDGE_WIDTH)
        self.mlp = MLP({"own": WIDTH, "senders": WIDTH, "edges": EDGE_WIDTH}, slope)
        # Of the receiver, the sender and the edge. graphfold leaves the first out, and must agree all the same.
        self.score = nn.Linear(2 * WIDTH + EDGE_WIDTH, 1, bias=False)
        nn.init.normal_(self.score.weight)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        sender, receiver = batch.edge_index
        edges = self.edge_norm(self.edges(batch.edge_attr))
        into, out_of = degree(receiver, len(x), x.dtype)[receiver], degree(sender, len(x), x.dtype)[sender]
        scores = self.score(torch.cat([x[receiver], x[sender], edges], dim=1))[:, 0] / math.sqrt(WIDTH)
        weights = {
            "gin": torch.ones_like(into),
            "sage": 1 / into,
            "gcn": (into * out_of).rsqrt(),
            "gat": softmax(scores, receiver, num_nodes=len(x)),
        }[self.model][:, None]
        own, senders, edges = (scatter(weights * m, receiver, 0, len(x)) for m in (x[receiver], x[sender], edges))
        output: Tensor = self.mlp(torch.cat([x if self.model == "gat" else own, senders, edges], dim=1))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        yield from norm_state(f"{name}.edges.norm", self.edge_norm, view)
        yield from self.mlp.state(name, view)
        if self.model == "gat":
            _, senders, edges = view(self.score.weight).T.split([WIDTH, WIDTH, EDGE_WIDTH])
            yield f"{name}.score.senders", [senders]
            yield f"{name}.score.edges", [edges]


class COS(Network):
    def __init__(self, task: Task, model: str, virtual: bool, slope: float) -> None:
        super().__init__()
        self.nodes, self.node_norm = Encoder(NODE_SIZES, task.node_floats), used_norm(WIDTH)
        self.layers = [Layer(model, task.edge_floats, slope) for _ in range(LAYERS)]
        self.start = nn.Parameter(torch.randn(1, WIDTH)) if virtual else None
        self.updates = [MLP({"weight": WIDTH}, slope) for _ in range(LAYERS - 1) if virtual]
        self.registered = nn.ModuleList([*self.layers, *self.updates])
        self.head = nn.Linear(WIDTH, task.outputs)

    def forward(self, batch: Batch) -> Tensor:
        x = self.node_norm(self.nodes(batch.x))
        virtual = None if self.start is None else self.start.expand(batch.num_graphs, -1)
        for index, layer in enumerate(self.layers):
            if virtual is not None:
                x = x + virtual[batch.batch]
                if index < len(self.updates):
                    virtual = virtual + self.updates[index](virtual + global_mean_pool(x, batch.batch))
            x = x + layer(x, batch)
        output: Tensor = self.head(global_mean_pool(x, batch.batch))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.nodes.state(f"{name}.nodes", view)
        yield from norm_state(f"{name}.nodes.norm", self.node_norm, view)
        for index, layer in enumerate(self.layers):
            yield from layer.state(f"{name}.layers.{index}", view)
        if self.start is not None:
            yield f"{name}.virtual.start", [view(self.start)]
        for index, update in enumerate(self.updates):
            yield from update.state(f"{name}.virtual.{index}", view)
        yield from linear_state(f"{name}.head", self.head, view)


def main() -> None:
    torch.set_num_threads(1)  # fixes the order of sums
    binary, multiclass, regression = TASKS
    for model, task, virtual, slope in (
        ("gin", binary, True, 0.0),
        ("sage", regression, False, 0.2),
        ("gcn", multiclass, True, 0.2),
        ("gat", regression, True, 0.0),
    ):
        tensors = record(task, partial(COS, model=model, virtual=virtual, slope=slope), DECAY)
        save_file(tensors, Path(__file__).parent / f"pyg_cos_{model}.safetensors")


if __name__ == "__main__":
    main()
