"""OGB's atom and bond columns. A value that is not listed takes the next code."""

from rdkit import Chem


def codes(names: type, known: str) -> dict[object, int]:
    """Number some of an RDKit enumeration's values."""
    return {getattr(names, name): code for code, name in enumerate(known.split())}


TAGS = codes(Chem.ChiralType, "CHI_UNSPECIFIED CHI_TETRAHEDRAL_CW CHI_TETRAHEDRAL_CCW CHI_OTHER")
HYBRIDISATIONS = codes(Chem.HybridizationType, "SP SP2 SP3 SP3D SP3D2")
TYPES = codes(Chem.BondType, "SINGLE DOUBLE TRIPLE AROMATIC")
STEREO = codes(Chem.BondStereo, "STEREONONE STEREOZ STEREOE STEREOCIS STEREOTRANS STEREOANY")


def atom_row(atom: Chem.Atom) -> list[int]:
    """Return the nine atom columns."""
    charge = atom.GetFormalCharge()
    return [
        (atom.GetAtomicNum() - 1) % 119,
        TAGS.get(atom.GetChiralTag(), 4),
        min(atom.GetTotalDegree(), 11),
        charge + 5 if abs(charge) <= 5 else 11,
        min(atom.GetTotalNumHs(), 9),
        min(atom.GetNumRadicalElectrons(), 5),
        HYBRIDISATIONS.get(atom.GetHybridization(), 5),
        int(atom.GetIsAromatic()),
        int(atom.IsInRing()),
    ]


def bond_row(bond: Chem.Bond) -> list[int]:
    """Return the three bond columns. OGB has no code for an atropisomer, and fails on one; here it has no stereo."""
    return [TYPES.get(bond.GetBondType(), 4), STEREO.get(bond.GetStereo(), 0), int(bond.GetIsConjugated())]
