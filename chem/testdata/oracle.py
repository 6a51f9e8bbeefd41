"""Report what RDKit makes of molecules, as written or spelt anew.

Usage: oracle.py SPELLING. Each line of input is a JSON string: a SMILES, or for
"molblock" a MOL block. Each line of output is a JSON object with the text that was
read and, unless RDKit rejected it, OGB's features and the canonical SMILES.
"""

import json
import random
import sys
from collections.abc import Callable

from ogb_features import atom_row, bond_row
from rdkit import Chem, RDLogger
from rdkit.Chem import rdDepictor, rdDistGeom
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles


def shuffled(molecule: Chem.Mol) -> Chem.Mol:
    """Renumber the atoms at random."""
    return Chem.RenumberAtoms(molecule, random.sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms()))


def reordered(molecule: Chem.Mol) -> str:
    """Write aromatic SMILES in a random order."""
    return Chem.MolToSmiles(shuffled(molecule), canonical=False)


def kekule(molecule: Chem.Mol) -> str:
    """Write one of the Kekulé structures, in a random order."""
    molecule = shuffled(molecule)
    Chem.Kekulize(molecule, clearAromaticFlags=True, canonical=False)
    return Chem.MolToSmiles(molecule, canonical=False, kekuleSmiles=True)


def stereoisomer(molecule: Chem.Mol) -> str:
    """Write a random configuration at every carbon that can have one."""
    for atom in molecule.GetAtoms():
        if atom.GetAtomicNum() == 6 and atom.GetTotalDegree() == 4 and atom.GetDegree() >= 3:
            atom.SetChiralTag(random.choice([Chem.CHI_TETRAHEDRAL_CW, Chem.CHI_TETRAHEDRAL_CCW]))
    molecule.ClearComputedProps()
    return reordered(molecule)


def drawn(molecule: Chem.Mol, v3000: bool) -> str:
    """Write a MOL block with a flat drawing and wedges."""
    molecule = shuffled(molecule)
    rdDepictor.Compute2DCoords(molecule)
    return Chem.MolToMolBlock(molecule, forceV3000=v3000)


def embedded(molecule: Chem.Mol) -> str:
    """Write a MOL block with hydrogens, in space if a conformer is found soon."""
    molecule = Chem.AddHs(molecule)
    if molecule.GetNumAtoms() <= 70:
        rdDistGeom.EmbedMolecule(molecule, maxAttempts=1, randomSeed=1)
    return Chem.MolToMolBlock(molecule)


SMILES_WRITERS: dict[str, Callable[[Chem.Mol], str]] = {
    "reordered": reordered,
    "kekule": kekule,
    "stereoisomer": stereoisomer,
    "hydrogens": lambda molecule: reordered(Chem.AddHs(molecule)),
}
BLOCK_WRITERS: dict[str, Callable[[Chem.Mol], str]] = {
    "v2000": lambda molecule: drawn(molecule, v3000=False),
    "v3000": lambda molecule: drawn(molecule, v3000=True),
    "3d": embedded,
}


def report(text: str, spelling: str) -> dict[str, object]:
    """Spell one molecule as asked, and read that. The text is empty if it could not be spelt."""
    if write := (SMILES_WRITERS | BLOCK_WRITERS).get(spelling):
        source = Chem.MolFromSmiles(text)
        try:
            text = write(source) if source else ""
        except (ValueError, RuntimeError):
            text = ""
    is_block = spelling == "molblock" or spelling in BLOCK_WRITERS
    molecule = Chem.MolFromMolBlock(text) if is_block else Chem.MolFromSmiles(text)
    if molecule is None or not molecule.GetNumAtoms():
        return {"text": text}
    bonds = [molecule.GetBondWithIdx(i) for i in range(molecule.GetNumBonds())]
    found: dict[str, object] = {
        "text": text,
        "atomCodes": [code for i in range(molecule.GetNumAtoms()) for code in atom_row(molecule.GetAtomWithIdx(i))],
        "bondCodes": [code for bond in bonds for code in bond_row(bond)],
        "ends": [end for bond in bonds for end in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())],
    }
    try:
        found["canonical"] = Chem.MolToSmiles(molecule)
        if spelling == "written":
            found["scaffold"] = MurckoScaffoldSmiles(mol=molecule, includeChirality=True)
    except (ValueError, RuntimeError):
        pass  # RDKit reads some molecules that it cannot write.
    return found


def main() -> None:
    """Answer each line of standard input."""
    RDLogger.DisableLog("rdApp.*")
    random.seed(1)
    for line in sys.stdin:
        print(json.dumps(report(json.loads(line), sys.argv[1]), separators=(",", ":")))


if __name__ == "__main__":
    main()
