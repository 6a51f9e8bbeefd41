"""Time the reading of a file with Python's usual packages, and print the seconds; or write tables to read."""

import gzip
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from chem_peer import graph
from peer_clock import briefly
from rdkit import Chem, RDLogger
from scipy.sparse import csr_array  # type: ignore[import-untyped]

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
    with zipfile.ZipFile(path) as archive:
        return archive.testzip()


def write_tables(ogb: Path, count: int, folder: Path) -> None:
    """Save the first nodes of a graph in OGB's layout, with text for ids, in the format that ends the folder's name."""
    nodes, labels, edges = (
        pd.read_csv(ogb / f"raw/{name}.csv.gz", header=None) for name in ("node-feat", "node-label", "edge")
    )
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
    else:
        read = {"molecules": molecules, "tables": tables, "sparse": sparse, "unpack": unpack}[job]
        print(briefly(lambda: read(path)))


if __name__ == "__main__":
    main()
