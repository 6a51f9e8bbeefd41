"""Check a folder that featurize wrote against RDKit: FILE FOLDER TARGET SPLIT."""

import csv
import gzip
import importlib
import sys
from pathlib import Path

from rdkit import Chem, rdBase
from rdkit.Chem.Scaffolds import MurckoScaffold


def labelled(path: str, target: str) -> list[tuple[Chem.Mol, float]]:
    """Return the molecules that RDKit accepts, with their labels."""
    if path.endswith(".sdf"):
        return [(m, float(m.GetProp(target))) for m in Chem.SDMolSupplier(path) if m]
    with Path(path).open(encoding="utf-8") as file:
        rows = [(Chem.MolFromSmiles(r["smiles"]), float(r[target])) for r in csv.DictReader(file)]
    return [(m, label) for m, label in rows if m and m.GetNumAtoms()]


def main() -> None:
    path, folder, target, split = sys.argv[1:]
    sys.path.append(str(Path(__file__).parents[2] / "examples"))
    ogb = importlib.import_module("make_nci")

    def numbers(name: str) -> list[list[float]]:
        with gzip.open(Path(folder) / f"{name}.csv.gz", "rt") as file:
            return [[float(cell) for cell in row] for row in csv.reader(file)]

    with rdBase.BlockLogs():
        rows = labelled(path, target)
    molecules = [m for m, _ in rows]
    bonds = [bond for m in molecules for bond in m.GetBonds()]
    for name, want in {
        "graph-label": [[label] for _, label in rows],
        "num-node-list": [[m.GetNumAtoms()] for m in molecules],
        "num-edge-list": [[m.GetNumBonds()] for m in molecules],
        "node-feat": [ogb.atom_row(atom) for m in molecules for atom in m.GetAtoms()],
        "edge-feat": [ogb.bond_row(bond) for bond in bonds],
    }.items():
        assert numbers(f"raw/{name}") == want, name
    ends = [{bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} for bond in bonds]
    assert [set(row) for row in numbers("raw/edge")] == ends

    part_of: dict[str, str] = {}
    for part, share in {"train": 0.8, "valid": 0.1, "test": 0.1}.items():
        members = [molecules[int(row[0])] for row in numbers(f"split/{split}/{part}")]
        assert abs(len(members) / len(molecules) - share) < 0.01, part
        for m in members:
            key = Chem.MolToSmiles(m)
            if split == "scaffold":
                if len(Chem.GetMolFrags(m)) > 1:  # a salt goes with its parent
                    continue
                key = MurckoScaffold.MurckoScaffoldSmiles(mol=m, includeChirality=False)
            assert part_of.setdefault(key, part) == part, key


if __name__ == "__main__":
    main()
