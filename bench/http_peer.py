"""Serve a graphfold GIN or GCN with PyTorch Geometric behind Python's own HTTP server; print its URL.

There is a process for each core, each with one PyTorch thread. It answers the same requests as graphfold.
"""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import torch
from chem_peer import graph
from rdkit import Chem, RDLogger
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, GINEConv, global_mean_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import degree, k_hop_subgraph, to_torch_csr_tensor

type Inputs = dict[str, list[Any]]
type Predict = Callable[[Inputs], list[float | None]]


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

    def predict(inputs: Inputs) -> list[float | None]:
        molecule = Chem.MolFromSmiles(inputs["smiles"][0])
        if molecule is None:
            return [None]
        atoms, edges, bonds = (torch.from_numpy(array) for array in graph(molecule))
        edges, bonds = edges.reshape(2, -1), bonds.reshape(-1, len(bond_offsets)) + bond_offsets
        h = nn.functional.embedding_bag(atoms + atom_offsets, w.tensors["nodes.table"], mode="sum")
        for i, (conv, table, norm) in enumerate(layers):
            h = norm(conv(h.relu() if i else h, edges, nn.functional.embedding_bag(bonds, table, mode="sum")))
        return [head(global_mean_pool(h, None)).sigmoid().item()]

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
        """Return the new node's features, and its neighbours."""
        neighbours = torch.tensor([self.place[node] for node in inputs["edges"][::2]], dtype=torch.long)
        return (torch.tensor([inputs["features"]]) - self.mean) / self.deviation, neighbours

    def layer(self, i: int, h: Tensor, *edges: Tensor) -> Tensor:
        conv, norm = self.layers[i]
        output: Tensor = norm(conv(h.relu() if i else h, *edges))
        return output

    def from_neighbourhood(self, inputs: Inputs) -> list[float | None]:
        """Cut out all that the new node's answer depends on, as PyG's users do."""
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
            degrees = torch.cat([torch.tensor([len(neighbours) + 1]), self.degrees[neighbours] + 1])
            senders = torch.arange(len(degrees))
            edges, weights = torch.stack([senders, torch.zeros_like(senders)]), (degrees * degrees[0]).rsqrt()
            for i, state in enumerate(states):
                h = self.layer(i, torch.cat([h, state[neighbours]]), edges, weights)[:1]
            return list(h[0].softmax(0).tolist())

        return predict


def serve(predict: Predict) -> None:
    one_at_a_time = threading.Lock()  # faster than threads that fight for the interpreter

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with one_at_a_time, torch.inference_mode():
                data = predict({tensor["name"]: tensor["data"] for tensor in request["inputs"]})
            body = json.dumps({"outputs": [{"data": data}]}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer.request_queue_size = 128
    server, children = ThreadingHTTPServer(("127.0.0.1", 0), Handler), []
    for _ in range(len(os.sched_getaffinity(0)) - 1):
        if (child := os.fork()) == 0:
            server.serve_forever()
        children.append(child)

    def stop(*_: object) -> None:
        for child in children:
            os.kill(child, signal.SIGKILL)
        os._exit(0)

    signal.signal(signal.SIGTERM, stop)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


def main() -> None:
    RDLogger.DisableLog("rdApp.*")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    job, weights = sys.argv[1], Weights(sys.argv[2])
    if job == "molecules":
        serve(molecules(weights))
    known = KnownGraph(weights, sys.argv[3])
    serve(known.with_stored_states() if job == "stored" else known.from_neighbourhood)


if __name__ == "__main__":
    main()
