package chem

func (r *molReader) field(from, to int) int { return r.integer(r.columns(from, to)) }

func (r *molReader) readV2000() {
	if len(r.line) < 6 {
		r.fail("expected the counts of atoms and bonds")
	}
	atoms, bonds := r.field(0, 3), r.field(3, 6)
	r.checkCounts(atoms, bonds)
	for i := 0; i < atoms && r.next("its last atom"); i++ {
		r.readV2000Atom()
	}
	for i := 0; i < bonds && r.next("its last bond"); i++ {
		r.readV2000Bond()
	}
	r.readProperties()
}

func (r *molReader) readV2000Atom() {
	if len(r.line) < 32 {
		r.fail("expected an atom; the counts line may be wrong")
		return
	}
	a := r.addAtom(r.columns(31, 34), [3][]byte{r.line[:10], r.line[10:20], r.line[20:30]}, r.field(60, 63))
	if difference := r.field(34, 36); difference != 0 {
		r.setIsotope(a, a.kind().commonest+difference)
	}
	if code := r.field(36, 39); code != 0 {
		r.setCharge(a, 4-code)
	}
	a.fixedH = r.field(42, 45) > 0 // a query for so many hydrogens
	if valence := r.within(r.field(48, 51), 0, 15, "the valence"); valence != 0 {
		r.valences[a.written] = valence % 15
	}
}

func (r *molReader) atomNumbered(number int) int32 {
	return int32(r.within(number, 1, len(r.m.atoms), "the atom number") - 1)
}

func (r *molReader) readV2000Bond() {
	if len(r.line) < 9 {
		r.fail("expected a bond; the counts line may be wrong")
	}
	kind := r.field(6, 9)
	if kind == 10 {
		kind = 0 // only V3000 has hydrogen bonds
	}
	b := r.addBond(r.atomNumbered(r.field(0, 3)), r.atomNumbered(r.field(3, 6)), kind)
	switch r.field(9, 12) {
	case 1:
		b.wedge = wedgeUp
	case 3:
		b.either = true
	case 4:
		b.wedge = wavy
	case 6:
		b.wedge = wedgeDown
	}
}

func (r *molReader) readProperties() {
	chargesListed := false
	for first := true; r.next(`"M  END"`) && !r.startsWith("M  END"); first = false {
		if !chargesListed && (r.startsWith("M  CHG") || r.startsWith("M  RAD")) {
			chargesListed = true // which overrides all of the atom block's
			for i := range r.m.atoms {
				r.m.atoms[i].charge = 0
			}
		}
		switch {
		case r.startsWith("A") || r.startsWith("G"):
			r.next("the text of an alias")
		case r.startsWith("S  SKP"):
			for lines := r.field(6, 9); lines > 0 && r.next(`"M  END"`); {
				lines--
			}
		case r.startsWith("M") && len(r.m.atoms) > 0:
			r.readProperty()
		case r.startsWith("$$$$"):
			r.fail(`expected "M  END"`)
		case first && !r.startsWith("M") && !r.startsWith("V") && !r.startsWith("S"):
			r.fail(`expected a property or "M  END"; the counts line may be wrong`)
		}
	}
}

func (r *molReader) readProperty() {
	switch string(r.columns(3, 6)) {
	case "CHG", "ZCH":
		r.readAtomValues(r.setCharge)
	case "RAD":
		r.readAtomValues(r.setRadical)
	case "ISO", "RGP":
		r.readAtomValues(r.setIsotope)
	case "HYD":
		r.readAtomValues(func(a *atom, hydrogens int) {
			if hydrogens >= 0 {
				a.explicitH = uint8(r.within(hydrogens, 0, MaxNeighbours, "the count of hydrogens"))
			}
		})
	case "ZBO":
		r.readPairs(func(bond, order int) {
			if index := r.within(bond, 1, len(r.m.bonds), "the bond number") - 1; r.err == nil && order == 0 {
				r.m.bonds[index].order = zeroBond
			}
		})
	case "ALS":
		r.m.atoms[r.atomNumbered(r.field(7, 10))].element = wildcard
	case "SAL":
		for at := 13; len(r.columns(at, at+4)) > 0; at += 4 {
			r.noteGroupMember(r.field(6, 10), r.atomNumbered(r.field(at, at+4)))
		}
	case "SED":
		r.noteGroupData(r.field(6, 10), r.columns(11, 80))
	}
}

func (r *molReader) readPairs(set func(number, value int)) {
	for i := range r.field(6, 9) {
		set(r.field(9+8*i, 13+8*i), r.field(13+8*i, 17+8*i))
	}
}

func (r *molReader) readAtomValues(set func(*atom, int)) {
	r.readPairs(func(number, value int) { set(&r.m.atoms[r.atomNumbered(number)], value) })
}
