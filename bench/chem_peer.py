"""Time RDKit doing the work of OGB's smiles2graph on a file with one SMILES a line.

It makes the same RDKit calls, list look-ups and NumPy arrays.
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rdkit import Chem, RDLogger

ELEMENTS = list(range(1, 119))
TAGS = ["CHI_UNSPECIFIED", "CHI_TETRAHEDRAL_CW", "CHI_TETRAHEDRAL_CCW", "CHI_OTHER"]
DEGREES, CHARGES, HYDROGENS, RADICALS = list(range(11)), list(range(-5, 6)), list(range(9)), list(range(5))
HYBRIDISATIONS = ["SP", "SP2", "SP3", "SP3D", "SP3D2"]
TYPES = ["SINGLE", "DOUBLE", "TRIPLE", "AROMATIC"]
STEREO = ["STEREONONE", "STEREOZ", "STEREOE", "STEREOCIS", "STEREOTRANS", "STEREOANY"]


def place(known: Sequence[object], value: object) -> int:
    """Look a value up; an unknown one comes after the rest."""
    try:
        return known.index(value)
    except ValueError:
        return len(known)


def graph(molecule: Chem.Mol) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return atom rows, edges in both directions, and their rows."""
    atoms = [
        [
            place(ELEMENTS, atom.GetAtomicNum()),
            place(TAGS, str(atom.GetChiralTag())),
            place(DEGREES, atom.GetTotalDegree()),
            place(CHARGES, atom.GetFormalCharge()),
            place(HYDROGENS, atom.GetTotalNumHs()),
            place(RADICALS, atom.GetNumRadicalElectrons()),
            place(HYBRIDISATIONS, str(atom.GetHybridization())),
            int(atom.GetIsAromatic()),
            int(atom.IsInRing()),
        ]
        for atom in molecule.GetAtoms()
    ]
    edges, rows = [], []
    for bond in molecule.GetBonds():
        first, second = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        row = [place(TYPES, str(bond.GetBondType())), place(STEREO, str(bond.GetStereo())), int(bond.GetIsConjugated())]
        edges += [(first, second), (second, first)]
        rows += [row, row]
    return np.array(atoms, dtype=np.int64), np.array(edges, dtype=np.int64).T, np.array(rows, dtype=np.int64)


def main() -> None:
    """Print the rate of one pass, without the time to start."""
    RDLogger.DisableLog("rdApp.*")
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    start = time.perf_counter()
    for line in lines:
        if molecule := Chem.MolFromSmiles(line):
            graph(molecule)
    print(json.dumps({"graphs_per_second": len(lines) / (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
