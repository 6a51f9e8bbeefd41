"""A graphfold GIN or GCN in PyTorch Geometric, answering the same questions as graphfold's server."""

import json
from collections.abc import Callable
from itertools import accumulate, batched
from typing import Any

import numpy as np
import torch
from chem_peer import graph
from rdkit import Chem, RDLogger
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, GINEConv, global_mean_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import degree, k_hop_subgraph, to_torch_csr_tensor

type Inputs = dict[str, Any]
type Predict = Callable[[Inputs], list[float | None]]

BATCH = 128  # molecules, whose rows then stay in the cache


class Weights:
    """The tensors of a graphfold file, as PyTorch's modules."""

    def __init__(self, path: str) -> None:
        self.tensors = load_file(path)
        with safe_open(path, "pt") as file:
            self.network = json.loads(file.metadata()["model"])["network"]

    def linear(self, name: str) -> nn.Linear:
        weight = self.tensors[f"{name}.weight"]
        layer = nn.Linear(weight.shape[0], weight.shape[1])
        layer.weight.data = weight.T.contiguous()
        layer.bias.data = self.tensors.get(f"{name}.bias", torch.zeros(1, weight.shape[1]))[0]
        return layer

    def norm(self, name: str) -> nn.Module:
        if f"{name}.mean" not in self.tensors:
            return nn.Identity()
        weight, bias, mean, variance = (self.tensors[f"{name}.{k}"][0] for k in ("weight", "bias", "mean", "variance"))
        layer = nn.BatchNorm1d(len(mean)).eval()
        layer.weight.data, layer.bias.data, layer.running_mean, layer.running_var = weight, bias, mean, variance
        return layer

    def offsets(self, of: str) -> Tensor:
        return torch.tensor([0] + [len(column) for column in self.network[of]["categories"][:-1]]).cumsum(0)


def molecules(w: Weights) -> Predict:
    layers = []
    for i in range(w.network["layers"]):
        at = f"layers.{i}"
        conv = GINEConv(nn.Identity(), eps=w.tensors[f"{at}.eps"].item())
        conv.nn = nn.Sequential(
            w.linear(f"{at}.expand"), w.norm(f"{at}.expand_norm"), nn.ReLU(), w.linear(f"{at}.contract")
        )
        layers.append((conv, w.tensors[f"{at}.edges.table"], w.norm(f"{at}.norm")))
    head, atom_offsets, bond_offsets = w.linear("head"), w.offsets("nodes"), w.offsets("edges")

    def answer(batch: tuple[Chem.Mol, ...]) -> list[float]:
        atom_rows, ends, bond_rows = zip(*map(graph, batch), strict=True)
        sizes = [len(rows) for rows in atom_rows]
        shifted = [pairs.reshape(2, -1) + first for pairs, first in zip(ends, accumulate([0, *sizes]), strict=False)]
        atoms, edges = torch.from_numpy(np.concatenate(atom_rows)), torch.from_numpy(np.concatenate(shifted, 1))
        bonds = torch.from_numpy(np.concatenate([rows.reshape(-1, len(bond_offsets)) for rows in bond_rows]))
        bonds += bond_offsets
        h = nn.functional.embedding_bag(atoms + atom_offsets, w.tensors["nodes.table"], mode="sum")
        for i, (conv, table, norm) in enumerate(layers):
            h = norm(conv(h.relu() if i else h, edges, nn.functional.embedding_bag(bonds, table, mode="sum")))
        graph_of = torch.repeat_interleave(torch.tensor(sizes)) if len(batch) > 1 else None
        return list(head(global_mean_pool(h, graph_of)).sigmoid().flatten().tolist())

    def predict(inputs: Inputs) -> list[float | None]:
        parsed = [Chem.MolFromSmiles(smiles) for smiles in inputs["smiles"]]
        answers = (p for batch in batched(filter(None, parsed), BATCH) for p in answer(batch))
        return [next(answers) if molecule else None for molecule in parsed]

    return predict


class KnownGraph:
    """A GCN, and the whole graph that new nodes join."""

    def __init__(self, w: Weights, path: str) -> None:
        self.layers = []
        for i in range(w.network["layers"]):
            linear = w.linear(f"layers.{i}.linear")
            conv = GCNConv(linear.in_features, linear.out_features, normalize=False)
            conv.lin.weight.data, conv.bias.data = linear.weight.data, linear.bias.data
            self.layers.append((conv, w.norm(f"layers.{i}.norm")))
        self.mean, self.deviation = (torch.tensor(w.network["nodes"][k]) for k in ("mean", "deviation"))
        known = load_file(path)
        self.place = {str(node): i for i, node in enumerate(known["ids"].long().tolist())}
        self.x, self.edges = (known["features"] - self.mean) / self.deviation, known["edges"].long().T.contiguous()
        self.degrees = degree(self.edges[1], len(self.x)) + 1

    def read(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the new nodes' features, and the known end of each edge."""
        neighbours = torch.tensor([self.place[node] for node in inputs["edges"][::2]], dtype=torch.long)
        x = torch.from_numpy(np.array(inputs["features"], dtype=np.float32)).view(-1, len(self.mean))
        return (x - self.mean) / self.deviation, neighbours

    def layer(self, i: int, h: Tensor, *edges: Tensor) -> Tensor:
        conv, norm = self.layers[i]
        output: Tensor = norm(conv(h.relu() if i else h, *edges))
        return output

    def from_neighbourhood(self, inputs: Inputs) -> list[float | None]:
        """Cut out all that one new node's answer depends on, as PyG's users do."""
        x, neighbours = self.read(inputs)
        kept, edges, near, _ = k_hop_subgraph(
            neighbours, len(self.layers) - 1, self.edges, relabel_nodes=True, num_nodes=len(self.x)
        )
        new, every = torch.full_like(near, len(kept)), torch.arange(len(kept) + 1)
        edges = torch.cat([edges, torch.stack([near, new]), torch.stack([new, near]), every.expand(2, -1)], 1)
        degrees = torch.cat([self.degrees[kept], torch.tensor([len(near) + 1])])
        degrees[near] += 1
        matrix = to_torch_csr_tensor(edges, degrees.rsqrt()[edges].prod(0), size=len(every))
        h = torch.cat([self.x[kept], x])
        for i in range(len(self.layers)):
            h = self.layer(i, h, matrix)
        return list(h[-1].softmax(0).tolist())

    def with_stored_states(self) -> Predict:
        """Keep every known node's input to every layer, so that a request needs only its own neighbours."""
        matrix = to_torch_csr_tensor(*gcn_norm(self.edges, num_nodes=len(self.x)), size=len(self.x))
        states = [self.x]
        for i in range(len(self.layers) - 1):
            states.append(self.layer(i, states[-1], matrix))

        def predict(inputs: Inputs) -> list[float | None]:
            h, neighbours = self.read(inputs)
            new = {node: i for i, node in enumerate(inputs["ids"])}
            receivers = torch.tensor([*new.values(), *(new[node] for node in inputs["edges"][1::2])])
            senders, own, theirs = torch.arange(len(receivers)), receivers.bincount(), self.degrees[neighbours] + 1
            if len(new) > 1:  # they may share neighbours
                neighbours, shared, gained = neighbours.unique(return_inverse=True, return_counts=True)
                senders[len(new) :], theirs = len(new) + shared, theirs + gained[shared] - 1
            edges, weights = torch.stack([senders, receivers]), (torch.cat([own, theirs]) * own[receivers]).rsqrt()
            for i, state in enumerate(states):
                h = self.layer(i, torch.cat([h, state[neighbours]]), edges, weights)[: len(new)]
            return list(h.softmax(1).flatten().tolist())

        return predict


def load(job: str, weights: str, known: str = "") -> Predict:
    """Take the job molecules, nodes or stored; the last two need the file of a known graph."""
    RDLogger.DisableLog("rdApp.*")
    torch.set_grad_enabled(False)
    if job == "molecules":
        return molecules(Weights(weights))
    joined = KnownGraph(Weights(weights), known)
    return joined.with_stored_states() if job == "stored" else joined.from_neighbourhood
