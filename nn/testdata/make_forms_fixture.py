"""Record what PyTorch Geometric computes for each form of each model, with and without the options.

Writes pyg_FORM_MODEL.safetensors, with the graphs and tensors of make_pyg_fixture.py. PyG's forms are its
own layers. The others are written from their equations, with a row for every node and edge.
"""

import math
from dataclasses import dataclass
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
from torch_geometric.nn import GATConv, GCNConv, GINEConv, SAGEConv
from torch_geometric.utils import degree, scatter, softmax

EDGE_WIDTH = 5
DECAY = 0.05


@dataclass(frozen=True)
class Variant:
    form: str
    model: str
    task: Task
    virtual: bool = False
    residual: bool = False
    pooling: str = "mean"
    heads: int = 1
    slope: float = 0

    def around(self, norm: nn.BatchNorm1d, x: Tensor, last: bool = False) -> Tensor:
        normalised: Tensor = norm(functional.leaky_relu(x, self.slope) if self.form == "cos" else x)
        return normalised if last or self.form == "cos" else normalised.relu()


BINARY, MULTICLASS, REGRESSION = TASKS
VARIANTS = (
    Variant("cos", "gin", BINARY, virtual=True, residual=True),
    Variant("cos", "sage", REGRESSION, residual=True, slope=0.2),
    Variant("cos", "gcn", MULTICLASS, virtual=True, residual=True, slope=0.2),
    Variant("cos", "gat", REGRESSION, virtual=True, residual=True, heads=2),
    Variant("ogb", "gin", BINARY, virtual=True, pooling="sum"),
    Variant("ogb", "gcn", REGRESSION, virtual=True, residual=True),
    Variant("pyg", "gin", MULTICLASS, residual=True),
    Variant("pyg", "gcn", BINARY, pooling="max"),
    Variant("pyg", "sage", MULTICLASS, virtual=True, pooling="max"),
    Variant("pyg", "gat", REGRESSION, heads=3),
)


class MLP(Network):
    def __init__(self, variant: Variant, parts: dict[str, int], hidden: int, outputs: int) -> None:
        super().__init__()
        self.variant, self.parts = variant, parts
        self.expand, self.norm = nn.Linear(sum(parts.values()), hidden), used_norm(hidden)
        self.contract = nn.Linear(hidden, outputs)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.contract(self.variant.around(self.norm, self.expand(x)))
        return output

    def state(self, name: str, view: View) -> Named:
        for part, rows in zip(self.parts, view(self.expand.weight).T.split(list(self.parts.values())), strict=True):
            yield f"{name}.expand.{part}", [rows]
        yield f"{name}.expand.bias", [view(self.expand.bias)]
        yield from norm_state(f"{name}.expand_norm", self.norm, view)
        yield from linear_state(f"{name}.contract", self.contract, view)


def plain_mlp(variant: Variant) -> MLP:
    return MLP(variant, {"weight": WIDTH}, 2 * WIDTH if variant.form == "ogb" else WIDTH, WIDTH)


class COS(Network):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.model, self.width = variant.model, WIDTH // variant.heads
        self.edges, self.edge_norm = Encoder(EDGE_SIZES, variant.task.edge_floats, EDGE_WIDTH), used_norm(EDGE_WIDTH)
        parts = {"own": WIDTH, "senders": WIDTH, "edges": EDGE_WIDTH}
        self.mlps = [MLP(variant, parts, self.width, self.width) for _ in range(variant.heads)]
        self.registered = nn.ModuleList(self.mlps)
        # Of the receiver, the sender and the edge. graphfold leaves the first out, and must agree all the same.
        self.scores = nn.Parameter(torch.randn(2 * WIDTH + EDGE_WIDTH, variant.heads))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        sender, receiver = batch.edge_index
        messages = (x[receiver], x[sender], self.edge_norm(self.edges(batch.edge_attr)))
        into, out_of = degree(receiver, len(x), x.dtype)[receiver, None], degree(sender, len(x), x.dtype)[sender, None]
        weights = {
            "gin": torch.ones_like(into),
            "sage": 1 / into,
            "gcn": (into * out_of).rsqrt(),
            "gat": softmax(torch.cat(messages, dim=1) @ self.scores / math.sqrt(self.width), receiver, None, len(x)),
        }[self.model]
        outputs = []
        for head, mlp in enumerate(self.mlps):
            own, senders, edges = (scatter(weights[:, head, None] * m, receiver, 0, len(x)) for m in messages)
            outputs.append(mlp(torch.cat([x if self.model == "gat" else own, senders, edges], dim=1)))
        return torch.cat(outputs, dim=1)

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        yield from norm_state(f"{name}.edges.norm", self.edge_norm, view)
        if self.model != "gat":
            yield from self.mlps[0].state(name, view)
            return
        for head, mlp in enumerate(self.mlps):
            yield from mlp.state(f"{name}.heads.{head}", view)
            _, senders, edges = view(self.scores)[:, head, None].split([WIDTH, WIDTH, EDGE_WIDTH])
            yield f"{name}.heads.{head}.score.senders", [senders]
            yield f"{name}.heads.{head}.score.edges", [edges]


class GIN(Network):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.edges, self.mlp = Encoder(EDGE_SIZES, variant.task.edge_floats), plain_mlp(variant)
        self.conv = GINEConv(nn.Identity(), eps=0.25, train_eps=True)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        output: Tensor = self.mlp(self.conv(x, batch.edge_index, self.edges(batch.edge_attr)))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        yield f"{name}.eps", [view(self.conv.eps)]
        yield from self.mlp.state(name, view)


class OGBGCN(Network):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.edges, self.linear = Encoder(EDGE_SIZES, variant.task.edge_floats), nn.Linear(WIDTH, WIDTH)
        self.root = nn.Parameter(torch.randn(1, WIDTH))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        sender, receiver = batch.edge_index
        x, degrees = self.linear(x), degree(sender, len(x), x.dtype)[:, None] + 1
        messages = (x[sender] + self.edges(batch.edge_attr)).relu() / (degrees[sender] * degrees[receiver]).sqrt()
        output: Tensor = scatter(messages, receiver, 0, len(x)) + (x + self.root).relu() / degrees
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        yield f"{name}.root", [view(self.root)]
        yield from linear_state(f"{name}.linear", self.linear, view)


class Stock(Network):
    """GCNConv or SAGEConv, which read no edge features."""

    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.conv = (GCNConv if variant.model == "gcn" else SAGEConv)(WIDTH, WIDTH)
        if variant.model == "gcn":
            nn.init.normal_(self.conv.bias)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        output: Tensor = self.conv(x, batch.edge_index)
        return output

    def state(self, name: str, view: View) -> Named:
        if isinstance(self.conv, GCNConv):
            yield f"{name}.linear.weight", [view(self.conv.lin.weight).T]
            yield f"{name}.linear.bias", [view(self.conv.bias)]
        else:
            yield from linear_state(f"{name}.senders", self.conv.lin_l, view)
            yield f"{name}.own", [view(self.conv.lin_r.weight).T]


class GAT(Network):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.edges = Encoder(EDGE_SIZES, variant.task.edge_floats, EDGE_WIDTH)
        self.conv = GATConv(WIDTH, WIDTH // variant.heads, variant.heads, edge_dim=EDGE_WIDTH, bias=False)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        output: Tensor = self.conv(x, batch.edge_index, self.edges(batch.edge_attr))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.edges.state(f"{name}.edges", view)
        conv = self.conv
        for head in range(conv.heads):
            for what, linear in (("weight", conv.lin), ("edge_weight", conv.lin_edge)):
                yield f"{name}.heads.{head}.{what}", [view(linear.weight).chunk(conv.heads)[head].T]
            for what, score in (("senders", conv.att_src), ("receivers", conv.att_dst), ("edges", conv.att_edge)):
                yield f"{name}.heads.{head}.score.{what}", [view(score)[0, head, :, None]]


def make_conv(variant: Variant) -> Network:
    if variant.form == "cos":
        return COS(variant)
    if variant.model == "gin":
        return GIN(variant)
    if variant.model == "gat":
        return GAT(variant)
    return OGBGCN(variant) if variant.form == "ogb" else Stock(variant)


class Stack(Network):
    def __init__(self, variant: Variant, task: Task) -> None:
        super().__init__()
        self.variant = variant
        self.nodes, self.node_norm = Encoder(NODE_SIZES, task.node_floats), used_norm(WIDTH)
        self.layers = [(make_conv(variant), used_norm(WIDTH)) for _ in range(LAYERS)]
        self.start = nn.Parameter(torch.randn(1, WIDTH))
        self.updates = [(plain_mlp(variant), used_norm(WIDTH)) for _ in range(LAYERS - 1) if variant.virtual]
        self.registered = nn.ModuleList(module for pair in self.layers + self.updates for module in pair)
        self.head = nn.Linear(WIDTH, task.outputs)

    def forward(self, batch: Batch) -> Tensor:
        variant, x, virtual = self.variant, self.nodes(batch.x), self.start.expand(batch.num_graphs, -1)
        if variant.form == "cos":
            x = self.node_norm(x)
        for index, (conv, norm) in enumerate(self.layers):
            if variant.virtual:
                x = x + virtual[batch.batch]
            if index < len(self.updates):
                mlp, virtual_norm = self.updates[index]
                pooled = scatter(x, batch.batch, 0, reduce="mean" if variant.form == "cos" else "sum")
                virtual = variant.residual * virtual + variant.around(virtual_norm, mlp(virtual + pooled))
            x = variant.residual * x + variant.around(norm, conv(x, batch), last=index == LAYERS - 1)
        output: Tensor = self.head(scatter(x, batch.batch, 0, reduce=variant.pooling))
        return output

    def state(self, name: str, view: View) -> Named:
        yield from self.nodes.state(f"{name}.nodes", view)
        if self.variant.form == "cos":
            yield from norm_state(f"{name}.nodes.norm", self.node_norm, view)
        if self.variant.virtual:
            yield f"{name}.virtual.start", [view(self.start)]
        for group, pairs in (("layers", self.layers), ("virtual", self.updates)):
            for index, (module, norm) in enumerate(pairs):
                yield from module.state(f"{name}.{group}.{index}", view)
                yield from norm_state(f"{name}.{group}.{index}.norm", norm, view)
        yield from linear_state(f"{name}.head", self.head, view)


def main() -> None:
    torch.set_num_threads(1)  # fixes the order of sums
    for variant in VARIANTS:
        tensors = record(variant.task, partial(Stack, variant), DECAY)
        save_file(tensors, Path(__file__).parent / f"pyg_{variant.form}_{variant.model}.safetensors")


if __name__ == "__main__":
    main()
