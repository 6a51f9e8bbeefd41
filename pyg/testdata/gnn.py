"""A molecule model with the formulas, the constructor and the tensor names of OGB's example."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import degree, scatter

ATOM_SIZES, BOND_SIZES = [119, 5, 12, 12, 10, 6, 6, 2, 2], [5, 6, 2]


class Tables(nn.Module):
    def __init__(self, name: str, sizes: list[int], width: int) -> None:
        super().__init__()
        tables = [nn.Embedding(size, width) for size in sizes]
        for table in tables:
            nn.init.xavier_uniform_(table.weight)
        self.name = name
        self.add_module(name, nn.ModuleList(tables))

    def forward(self, codes: Tensor) -> Tensor:
        tables = getattr(self, self.name)
        return torch.stack([tables[i](column) for i, column in enumerate(codes.T)]).sum(0)


def mlp(width: int, *after: nn.Module) -> nn.Sequential:
    wide = 2 * width
    return nn.Sequential(nn.Linear(width, wide), nn.BatchNorm1d(wide), nn.ReLU(), nn.Linear(wide, width), *after)


class Conv(nn.Module):
    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.kind, self.bond_encoder = kind, Tables("bond_embedding_list", BOND_SIZES, width)
        if kind == "gin":
            self.mlp, self.eps = mlp(width), nn.Parameter(torch.zeros(1))
        else:
            self.linear, self.root_emb = nn.Linear(width, width), nn.Embedding(1, width)

    def forward(self, h: Tensor, batch: Batch) -> Tensor:
        (sender, receiver), bonds = batch.edge_index, self.bond_encoder(batch.edge_attr)
        if self.kind == "gin":
            return self.mlp((1 + self.eps) * h + scatter((h[sender] + bonds).relu(), receiver, dim_size=len(h)))
        h, degrees = self.linear(h), degree(sender, len(h))[:, None] + 1
        messages = (h[sender] + bonds).relu() / (degrees[sender] * degrees[receiver]).sqrt()
        return scatter(messages, receiver, dim_size=len(h)) + (h + self.root_emb.weight).relu() / degrees


class Nodes(nn.Module):
    def __init__(self, layers: int, width: int, kind: str, virtual: bool, residual: bool) -> None:
        super().__init__()
        self.virtual, self.residual = virtual, residual
        self.atom_encoder = Tables("atom_embedding_list", ATOM_SIZES, width)
        self.convs = nn.ModuleList(Conv(kind, width) for _ in range(layers))
        self.batch_norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        if virtual:
            self.virtualnode_embedding = nn.Embedding(1, width, _weight=torch.zeros(1, width))
            updates = (mlp(width, nn.BatchNorm1d(width), nn.ReLU()) for _ in range(layers - 1))
            self.mlp_virtualnode_list = nn.ModuleList(updates)

    def forward(self, batch: Batch) -> Tensor:
        h = self.atom_encoder(batch.x)
        state = self.virtualnode_embedding.weight.expand(batch.num_graphs, -1) if self.virtual else h
        for i, (conv, norm) in enumerate(zip(self.convs, self.batch_norms, strict=True)):
            last = i == len(self.convs) - 1
            if self.virtual:
                h = h + state[batch.batch]
                if not last:
                    state = self.mlp_virtualnode_list[i](state + scatter(h, batch.batch)) + self.residual * state
            change = norm(conv(h, batch))
            h = (change if last else change.relu()) + self.residual * h
        return h


class GNN(nn.Module):
    def __init__(
        self,
        num_tasks: int,
        num_layer: int = 5,
        emb_dim: int = 300,
        gnn_type: str = "gin",
        virtual_node: bool = True,
        residual: bool = False,
        graph_pooling: str = "mean",
    ) -> None:
        super().__init__()
        self.gnn_node = Nodes(num_layer, emb_dim, gnn_type, virtual_node, residual)
        self.pooling, self.graph_pred_linear = graph_pooling, nn.Linear(emb_dim, num_tasks)

    def forward(self, batch: Batch) -> Tensor:
        return self.graph_pred_linear(scatter(self.gnn_node(batch), batch.batch, reduce=self.pooling))
