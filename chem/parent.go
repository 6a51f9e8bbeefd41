package chem

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
)

// ParentKeys are Key and ScaffoldKey for splitting data: the same for all stereoisomers, salts, solvates,
// protonation states and isotopic forms of a compound. They are those of the parent, with none of those marks.
func (m *Molecule) ParentKeys() (compound, scaffold Key) {
	parent := m.plain.parent()
	compound = parent.hash()
	keep, hasRing := parent.scaffoldAtoms()
	if !hasRing {
		return compound, Key{}
	}
	parent.keepOnly(keep)
	return compound, parent.hash()
}

// parent returns a bare copy of the fragment that is the compound itself: organic and no usual
// counter-ion, then with a ring, then the largest.
func (m *Molecule) parent() *Molecule {
	fragmentOf, count := m.fragments()
	best, bestRank, bestKey := int32(0), -1, Key{}
	for fragment := int32(0); fragment < count && count > 1; fragment++ {
		bare, organic, hasRing := m.bareFragment(fragmentOf, fragment), false, false
		for i := range bare.atoms {
			organic, hasRing = organic || bare.atoms[i].element == carbon, hasRing || bare.atoms[i].inRing()
		}
		key := bare.hash()
		rank := (2*oneIf(organic && !counterIons()[key])+oneIf(hasRing))*(MaxAtoms+1) + len(bare.atoms)
		if cmp.Or(cmp.Compare(rank, bestRank), bytes.Compare(key[:], bestKey[:])) > 0 {
			best, bestRank, bestKey = fragment, rank, key
		}
	}
	return m.bareFragment(fragmentOf, best)
}

// fragments numbers each atom's connected part.
func (m *Molecule) fragments() (fragmentOf []int32, count int32) {
	w := m.work
	w.counts = filled(w.counts, len(m.atoms), -1)
	for first := range m.atomCount() {
		if w.counts[first] >= 0 {
			continue
		}
		w.counts[first], w.queue = count, append(w.queue[:0], first)
		for head := 0; head < len(w.queue); head++ {
			for _, l := range m.around(w.queue[head]) {
				if w.counts[l.atom] < 0 {
					w.counts[l.atom], w.queue = count, append(w.queue, l.atom)
				}
			}
		}
		count++
	}
	return w.counts, count
}

// bareFragment copies one fragment with only its elements, bonds and rings.
func (m *Molecule) bareFragment(fragmentOf []int32, fragment int32) *Molecule {
	w := m.work
	w.keep = resized(w.keep, len(m.atoms))
	for i := range m.atoms {
		w.keep[i] = fragmentOf[i] == fragment && m.atoms[i].element != hydrogen
	}
	bare := &w.scaffold
	bare.copyFrom(m)
	bare.keepOnly(w.keep)
	for i := range bare.atoms {
		a := &bare.atoms[i]
		a.charge, a.explicitH, a.implicitH, a.isotope, a.label = 0, 0, 0, 0, 0
	}
	for i := range bare.bonds {
		bare.bonds[i].label = 0
	}
	return bare
}

// counterIons holds the bare keys of the organic acids, bases and solvents that compounds are usually isolated with.
var counterIons = sync.OnceValue(func() map[Key]bool {
	keys := map[Key]bool{}
	var p Parser
	for smiles := range strings.FieldsSeq(`
		CO CCO CC(C)O CC(C)=O CS(C)=O CC#N CN(C)C=O CCOC(C)=O ClCCl ClC(Cl)Cl c1ccccc1 Cc1ccccc1 C1CCOC1 C1COCCO1
		OC=O CC(O)=O OC(=O)C(F)(F)F OC(=O)C(O)=O OC(=O)CC(O)=O OC(=O)CCC(O)=O OC(=O)C=CC(O)=O CC(O)C(O)=O
		OC(=O)CC(O)C(O)=O OC(=O)C(O)C(O)C(O)=O OC(=O)CC(O)(CC(O)=O)C(O)=O OCC(O)C(O)C(O)C(O)C(O)=O
		CS(O)(=O)=O COS(O)(=O)=O OS(=O)(=O)C(F)(F)F OCCS(O)(=O)=O
		OS(=O)(=O)c1ccccc1 Cc1ccc(cc1)S(O)(=O)=O OS(=O)(=O)c1ccc2ccccc2c1 OS(=O)(=O)c1cccc2c(cccc12)S(O)(=O)=O
		CC1(C)C2CCC1(CS(O)(=O)=O)C(=O)C2 OS(=O)(=O)NC1CCCCC1 O=C1NS(=O)(=O)c2ccccc12
		OC(=O)c1ccccc1 OC(=O)c1ccccc1O OC(=O)C(O)c1ccccc1 OC(=O)CNC(=O)c1ccccc1 OC(=O)c1ccc2ccccc2c1O
		OC(=O)c1cc2ccccc2c(Cc2c(O)c(cc3ccccc23)C(O)=O)c1O OC(=O)C(OC(=O)c1ccccc1)C(OC(=O)c1ccccc1)C(O)=O
		Oc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O OC(=O)c1cc(=O)[nH]c(=O)[nH]1 Cn1c(=O)n(C)c2nc(Cl)[nH]c2c1=O
		OCC(O)C(OC1OC(CO)C(O)C(O)C1O)C(O)C(O)C(O)=O OC1OC(C(O)=O)C(O)C(O)C1O OCC(O)C1OC(=O)C(O)=C1O
		c1ccccc1[B-](c1ccccc1)(c1ccccc1)c1ccccc1
		CCN(CC)CC NCCO OCCNCCO NC(CO)(CO)CO C[N+](C)(C)CCO CNCC(O)C(O)C(O)C(O)CO NCCCCC(N)C(O)=O NC(=N)NCCCC(N)C(O)=O
		c1ccncc1 C1CNCCN1 C1COCCN1 NC1CCCCC1 C1CCCCC1NC1CCCCC1 c1ccccc1CNCCNCc1ccccc1 OCCN1CCCC1`) {
		m, err := p.SMILES([]byte(smiles))
		if err != nil {
			panic(err)
		}
		fragmentOf, _ := m.fragments()
		keys[m.bareFragment(fragmentOf, 0).hash()] = true
	}
	return keys
})
