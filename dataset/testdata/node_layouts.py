"""The tests' oracle for large graphs.

write DIR    saves one small graph in each binary layout, and with each of several faults
digest DIR   prints checksums of the published graphs in DIR
"""

import json
import shutil
import struct
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

sparse = import_module("scipy.sparse")  # it ships no types

FEATURES = np.array([[1, 0], [2, 0.5], [0, 0], [8, -1]])
LABELS = np.array([3, 10, 3, 10])
EDGES = np.array([[0, 1, 2], [1, 2, 1]])
PARTS = np.array([1, 1, 2, 3])
GRAPH = sparse.coo_matrix((np.ones(3, bool), tuple(EDGES)), shape=(4, 4))


def save(path: Path, **arrays: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, **arrays)


def csr_arrays(prefix: str, matrix: Any) -> dict[str, Any]:
    csr = sparse.csr_matrix(matrix)
    return {prefix + key: getattr(csr, key) for key in ("data", "indices", "indptr", "shape")}


def write_ogb(top: Path) -> None:
    for name, counts in {"ogb": [4], "unlabelled": [4], "two_graphs": [2, 2]}.items():
        raw = top / name / "raw"
        save(raw / "data.npz", edge_index=EDGES, num_nodes_list=counts, num_edges_list=[3], node_feat=FEATURES)
        if name != "unlabelled":
            save(raw / "node-label.npz", node_label=LABELS[:, None].astype("f4"))
    split = top / "ogb/split/time"
    split.mkdir(parents=True)
    for part, name in enumerate(["train", "valid", "test"], 1):
        np.savetxt(split / f"{name}.csv.gz", np.flatnonzero(part == PARTS), fmt="%d")
    shutil.make_archive(str(top / "ogb"), "zip", top, "ogb")


def write_reddit(top: Path) -> None:
    save(top / "reddit/reddit_data.npz", feature=FEATURES, label=LABELS, node_types=PARTS)
    sparse.save_npz(top / "reddit/reddit_graph.npz", GRAPH)
    shutil.make_archive(str(top / "reddit"), "zip", top / "reddit")
    shutil.copytree(top / "reddit", top / "coords")
    save(top / "coords/reddit_graph.npz", format=b"coo", shape=GRAPH.shape, data=GRAPH.data, coords=EDGES)
    assert (sparse.load_npz(top / "coords/reddit_graph.npz") != GRAPH).nnz == 0


def write_graphsaint(top: Path) -> None:
    class_maps: dict[str, dict[int, Any]] = {
        "saint": {3: 10, 0: 3, 1: 10, 2: 3},
        "saint_multi": {0: [0, 1], 1: [1, 1], 3: [0, 0]},
        "saint_unknown": {4: 0},
    }
    for name, classes in class_maps.items():
        (top / name).mkdir()
        sparse.save_npz(top / name / "adj_full.npz", GRAPH.tocsc() if name == "saint" else GRAPH.tocsr())
        np.save(top / name / "feats.npy", np.asfortranarray(FEATURES))
        (top / name / "class_map.json").write_text(json.dumps(classes))
        (top / name / "role.json").write_text(json.dumps({"tr": [1, 0], "va": [2], "te": [3]}))


def write_npz(top: Path) -> None:
    masks = {name: np.stack([PARTS, PARTS[::-1]]) == part for part, name in enumerate(["train", "val", "test"], 1)}
    rows = {f"{name}_masks": mask for name, mask in masks.items()}
    save(top / "yandex.npz", node_features=FEATURES, node_labels=LABELS, edges=EDGES.T, **rows)
    pyg = {"x": FEATURES, "y": LABELS, "edge_index": EDGES} | {f"{name}_mask": m.T for name, m in masks.items()}
    weighted = csr_arrays("adj_", GRAPH.multiply([[0.5], [1], [2], [0]])) | csr_arrays("attr_", FEATURES)
    files: dict[str, dict[str, Any]] = {
        "pyg": pyg,
        "sparse": weighted | {"labels": [0, 1, -1, 1], "node_names": list("abcd"), "class_names": list("xy"), "z": {}},
        "text": {"y": ["b", "a", "b", ""], "edges": EDGES},
        "negative": weighted | {"adj_data": [1, 1, -2]},
        "indptr": weighted | {"adj_indptr": [0, 2, 1, 3, 3]},
        "nan": pyg | {"x": np.where(FEATURES < 0, 1e39, FEATURES)},
        "short": pyg | {"y": LABELS[:3]},
        "measures": pyg | {"y": LABELS / 6},
        "ghost": pyg | {"edge_index": EDGES + 2},
        "overlap": pyg | {"test_mask": masks["train"].T},
        "nothing": {"x": FEATURES},
    }
    for name, arrays in files.items():
        save(top / f"{name}.npz", **arrays)
    shutil.unpack_archive(top / "pyg.npz", top / "pyg_folder", "zip")


def write_damaged(top: Path) -> None:
    whole = (top / "pyg.npz").read_bytes()
    (top / "cut_off.npz").write_bytes(whole[:-30])
    (top / "flipped.npz").write_bytes(whole.replace(struct.pack("<d", 0.5), struct.pack("<d", 0.25)))
    size_field = whole.index(b"PK\x01\x02") + 24
    (top / "claims.npz").write_bytes(whole[:size_field] + struct.pack("<I", 2**31) + whole[size_field + 4 :])


def write_tables(top: Path) -> None:
    for name, ids in {"npy_table": [0, 1, 2, 3], "sparse_table": [0, 1, 2, 3], "shuffled": [1, 0, 2, 3]}.items():
        (top / name).mkdir()
        nodes = pd.DataFrame({"id": ids, "label": LABELS.astype(float), "split": ["train", "train", "val", "test"]})
        nodes.to_csv(top / name / "nodes.csv")
        pd.DataFrame(EDGES.T, columns=["src", "dst"]).to_csv(top / name / "edges.csv.gz")
        if name == "sparse_table":
            sparse.save_npz(top / name / "features.npz", sparse.csr_matrix(FEATURES))
        else:
            np.save(top / name / "features.npy", FEATURES)


def print_digests(*arrays: Any) -> None:
    bits = [np.asarray(array, "f4").ravel().view("u4") for array in arrays]
    print(*[(np.arange(1, len(b) + 1, dtype="u4") * (b >> 3) + b).sum(dtype="u4") for b in bits])


def digest(top: Path) -> None:
    def cora(name: str) -> Any:
        return pd.read_csv(top / f"cora/{name}.csv.gz", header=None).to_numpy()

    print_digests(cora("raw/node-feat"), cora("raw/node-label"), *cora("raw/edge").T, cora("split/random/valid"))

    z = np.load(top / "published/cora.npz")
    graph, features = (
        sparse.csr_matrix((z[f"{key}_data"], z[f"{key}_indices"], z[f"{key}_indptr"]), z[f"{key}_shape"]).tocoo()
        for key in ("adj", "attr")
    )
    print_digests(features.toarray(), z["labels"], graph.row, graph.col, [])

    z = np.load(top / "published/tolokers.npz")
    print_digests(z["node_features"], z["node_labels"], *z["edges"].T, np.flatnonzero(z["val_masks"][3]))

    twitch = str(top / "published/twitch-ptbr/musae_PTBR_")
    nodes, edges = pd.read_csv(twitch + "target.csv", index_col="new_id"), pd.read_csv(twitch + "edges.csv")
    lists = json.loads(Path(twitch + "features.json").read_text())
    ones = np.zeros((len(nodes), max(max(indices, default=0) for indices in lists.values()) + 1))
    for row, node in enumerate(nodes.index):
        ones[row, lists[str(node)]] = 1
    print_digests(ones, nodes["mature"], *(nodes.index.get_indexer(edges[end]) for end in edges), [])


if __name__ == "__main__":
    writers = [write_ogb, write_reddit, write_graphsaint, write_npz, write_damaged, write_tables]
    for step in writers if sys.argv[1] == "write" else [digest]:
        step(Path(sys.argv[2]))
