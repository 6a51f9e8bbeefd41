"""Time the reading of a file with Python's usual packages, and print the seconds; or write tables to read."""

import gzip
import json
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from chem_peer import graph
from peer_clock import briefly
from rdkit import Chem, RDLogger
from scipy.sparse import csr_array, load_npz, save_npz  # type: ignore[import-untyped]

# Each is pandas' fastest engine for its format.
TABLE_READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".csv": lambda path: pd.read_csv(path, engine="pyarrow"),
    ".gz": lambda path: pd.read_csv(path, engine="pyarrow"),
    ".xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    ".parquet": pd.read_parquet,
}


def molecules(path: Path) -> object:
    if ".sdf" not in path.suffixes:
        return [graph(m) for m in map(Chem.MolFromSmiles, pd.read_csv(path)["smiles"]) if m]
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return [graph(m) for m in Chem.ForwardSDMolSupplier(file) if m]


def tables(folder: Path) -> object:
    edges, nodes = (TABLE_READERS[path.suffix](path) for path in sorted(folder.iterdir()))
    ids, labels = pd.Index(nodes.pop("id")), nodes.pop("label").factorize()
    return nodes.to_numpy(np.float32), labels, ids.get_indexer(edges["source"]), ids.get_indexer(edges["target"])


def sparse(path: Path) -> object:
    with np.load(path) as arrays:
        features, edges = (
            csr_array(tuple(arrays[f"{of}_{part}"] for part in ("data", "indices", "indptr")), arrays[f"{of}_shape"])
            for of in ("attr", "adj")
        )
        return features.toarray(), edges.tocoo(), arrays["labels"], arrays["node_names"]


def unpack(path: Path) -> object:
    if path.is_dir():
        return [unpack(inner) for inner in path.iterdir()]
    with zipfile.ZipFile(path) as archive:
        return archive.testzip()


def graphsaint(folder: Path) -> object:
    classes, roles = (json.loads((folder / name).read_bytes()) for name in ("class_map.json", "role.json"))
    labels = np.array([classes[str(node)] for node in range(len(classes))])
    return load_npz(folder / "adj_full.npz"), np.float32(np.load(folder / "feats.npy")), labels, roles


def ogb_frames(ogb: Path) -> list[pd.DataFrame]:
    return [pd.read_csv(ogb / f"raw/{name}.csv.gz", header=None) for name in ("node-feat", "node-label", "edge")]


def write_graphsaint(ogb: Path, folder: Path) -> None:
    nodes, labels, edges = ogb_frames(ogb)
    count = len(nodes)
    folder.mkdir()
    save_npz(folder / "adj_full.npz", csr_array((np.ones(len(edges), bool), (edges[0], edges[1])), (count, count)))
    np.save(folder / "feats.npy", np.ascontiguousarray(nodes, np.float64))
    (folder / "class_map.json").write_text(json.dumps(labels[0].to_dict()))
    roles = {role: list(range(i, count, 3)) for i, role in enumerate(("tr", "va", "te"))}
    (folder / "role.json").write_text(json.dumps(roles))


def write_tables(ogb: Path, count: int, folder: Path) -> None:
    """Save the first nodes of a graph in OGB's layout, with text for ids, in the format that ends the folder's name."""
    nodes, labels, edges = ogb_frames(ogb)
    nodes = nodes.add_prefix("x").join(pd.DataFrame({"id": "n" + nodes.index.astype(str), "label": labels[0]}))[:count]
    edges = "n" + edges[(edges < count).all(axis=1)].astype(str).set_axis(["source", "target"], axis=1)
    folder.mkdir()
    for name, frame in {"nodes": nodes, "edges": edges}.items():
        path = folder / (name + "".join(folder.suffixes))
        if path.suffix == ".gz":
            frame.to_csv(path, index=False, compression={"method": "gzip", "compresslevel": 6})
        else:
            write = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}[path.suffix]
            write(path, index=False)


def main() -> None:
    RDLogger.DisableLog("rdApp.*")
    job, path = sys.argv[1], Path(sys.argv[2])
    if job == "write":
        write_tables(path, int(sys.argv[3]), Path(sys.argv[4]))
    elif job == "write-graphsaint":
        write_graphsaint(path, Path(sys.argv[3]))
    else:
        read = {reader.__name__: reader for reader in (molecules, tables, sparse, unpack, graphsaint)}[job]
        print(briefly(lambda: read(path)))


if __name__ == "__main__":
    main()
