"""Write the examples from RDKit's sample of NCI structures: two tables, and an OGB folder."""

import csv
import gzip
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import rdMolDescriptors
from rdkit.Chem.Scaffolds import MurckoScaffold

SOURCE = Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi"
OUTPUT = Path(__file__).parent / "nci"

CHIRAL_TAGS = ["CHI_UNSPECIFIED", "CHI_TETRAHEDRAL_CW", "CHI_TETRAHEDRAL_CCW", "CHI_OTHER"]
HYBRIDISATIONS = ["SP", "SP2", "SP3", "SP3D", "SP3D2"]
BOND_TYPES = ["SINGLE", "DOUBLE", "TRIPLE", "AROMATIC"]
BOND_STEREO = ["STEREONONE", "STEREOZ", "STEREOE", "STEREOCIS", "STEREOTRANS"]


def code(value: object, known: Sequence[object]) -> int:
    """Return the value's place among the known ones. All others share the next."""
    return known.index(value) if value in known else len(known)


def atom_row(atom: Chem.Atom) -> list[int]:
    """Return OGB's nine atom columns."""
    return [
        code(atom.GetAtomicNum(), range(1, 119)),
        code(str(atom.GetChiralTag()), CHIRAL_TAGS),
        code(atom.GetTotalDegree(), range(11)),
        code(atom.GetFormalCharge(), range(-5, 6)),
        code(atom.GetTotalNumHs(), range(9)),
        code(atom.GetNumRadicalElectrons(), range(5)),
        code(str(atom.GetHybridization()), HYBRIDISATIONS),
        int(atom.GetIsAromatic()),
        int(atom.IsInRing()),
    ]


def bond_row(bond: Chem.Bond) -> list[int]:
    """Return OGB's three bond columns."""
    return [
        code(str(bond.GetBondType()), BOND_TYPES),
        code(str(bond.GetStereo()), BOND_STEREO),
        int(bond.GetIsConjugated()),
    ]


def scaffold_split(molecules: Sequence[Chem.Mol]) -> dict[str, list[int]]:
    """Split 80/10/10, keeping each scaffold together and training on the commonest."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, molecule in enumerate(molecules):
        groups[MurckoScaffold.MurckoScaffoldSmiles(mol=molecule)].append(index)
    room = {"train": 0.8 * len(molecules), "valid": 0.1 * len(molecules), "test": len(molecules)}
    parts: dict[str, list[int]] = {name: [] for name in room}
    for group in sorted(groups.values(), key=len, reverse=True):
        name = next(name for name in parts if len(parts[name]) + len(group) <= room[name])
        parts[name] += group
    return {name: sorted(part) for name, part in parts.items()}


def write(name: str, rows: Iterable[Sequence[object]]) -> None:
    """Write a gzipped table with no time stamp, so that its bytes are reproducible."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    path = OUTPUT / f"{name}.csv.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


def write_tables(lines: Sequence[str]) -> None:
    """Write every fifth structure as a library, and the rest with labels if RDKit accepts them."""
    labelled, library = ["id,smiles,logp"], []
    for index, line in enumerate(lines):
        smiles, number = line.split()
        if index % 5 == 0:
            library.append(f"{smiles} NCI-{number}")
        elif molecule := Chem.MolFromSmiles(smiles):
            logp, _ = rdMolDescriptors.CalcCrippenDescriptors(molecule)
            labelled.append(f"NCI-{number},{smiles},{logp:.2f}")
    for name, rows in {"logp.csv": labelled, "library.smi": library}.items():
        OUTPUT.with_name(name).write_text("\n".join(rows) + "\n", encoding="ascii")


def main() -> None:
    """Write every file. The folder leaves out the structures that RDKit rejects."""
    lines = SOURCE.read_text(encoding="ascii").splitlines()
    molecules: list[Chem.Mol] = []
    table: list[tuple[str, str, str]] = []
    with rdBase.BlockLogs():
        write_tables(lines)
        for line in lines:
            smiles, number = line.split()
            if molecule := Chem.MolFromSmiles(smiles):
                logp, _ = rdMolDescriptors.CalcCrippenDescriptors(molecule)
                molecules.append(molecule)
                table.append((str(int(logp > 3)), smiles, number))
    bonds = [bond for molecule in molecules for bond in molecule.GetBonds()]

    write("raw/num-node-list", ([molecule.GetNumAtoms()] for molecule in molecules))
    write("raw/num-edge-list", ([molecule.GetNumBonds()] for molecule in molecules))
    write("raw/node-feat", (atom_row(a) for molecule in molecules for a in molecule.GetAtoms()))
    write("raw/edge", ([bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] for bond in bonds))
    write("raw/edge-feat", map(bond_row, bonds))
    write("raw/graph-label", (row[:1] for row in table))
    write("mapping/mol", [("lipophilic", "smiles", "mol_id"), *table])
    for name, part in scaffold_split(molecules).items():
        write(f"split/scaffold/{name}", ([index] for index in part))
    print(f"wrote {len(molecules)} of {len(lines)} structures to {OUTPUT}")


if __name__ == "__main__":
    main()
