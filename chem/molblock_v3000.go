package chem

import "bytes"

func (r *molReader) readV3000() {
	if r.atomOf == nil {
		r.atomOf = map[int]int32{}
	}
	clear(r.atomOf)
	if r.field(0, 3) != 0 || r.field(3, 6) != 0 {
		r.fail("the counts line of a V3000 block must have zeros")
	}
	r.expect("BEGIN CTAB")
	r.expect("COUNTS")
	atoms, bonds := r.integer(r.word()), r.integer(r.word())
	r.checkCounts(atoms, bonds)
	if atoms > 0 {
		r.expect("BEGIN ATOM")
		for i := 0; i < atoms && r.nextV3000("its last atom"); i++ {
			r.readV3000Atom()
		}
		r.expect("END ATOM")
	}
	if bonds > 0 {
		r.expect("BEGIN BOND")
		for i := 0; i < bonds && r.nextV3000("its last bond"); i++ {
			r.readV3000Bond()
		}
		r.expect("END BOND")
	}
	for inGroups := false; r.nextV3000("END CTAB") && !r.takeWords("END CTAB"); {
		if r.takeWords("BEGIN") || r.takeWords("END") {
			inGroups = r.takeWords("SGROUP") && !inGroups
		} else if inGroups {
			r.readGroup()
		}
	}
	if r.next(`"M  END"`) && !r.startsWith("M  END") {
		r.fail(`expected "M  END"`)
	}
}

// nextV3000 leaves in line what follows "M  V30", joined with its continuations.
func (r *molReader) nextV3000(expected string) bool {
	const prefix = "M  V30 "
	r.joined = r.joined[:0]
	for more := true; more && r.next(expected); {
		if !r.startsWith(prefix) {
			r.fail("expected %q before %s", prefix, expected)
			break
		}
		r.line, more = bytes.CutSuffix(r.line[len(prefix):], []byte("-"))
		r.joined = append(r.joined, r.line...)
	}
	r.line = r.joined
	return r.err == nil
}

func (r *molReader) takeWords(words string) bool {
	r.line = bytes.TrimLeft(r.line, " \t")
	if len(r.line) < len(words) || !bytes.EqualFold(r.line[:len(words)], []byte(words)) {
		return false
	}
	r.line = r.line[len(words):]
	return true
}

func (r *molReader) expect(words string) {
	if r.nextV3000(words) && !r.takeWords(words) {
		r.fail("expected %s", words)
	}
}

// word takes the line's next word, in which quotes and brackets may hold spaces.
func (r *molReader) word() []byte {
	line := bytes.TrimLeft(r.line, " \t")
	end, quoted, depth := 0, false, 0
	for ; end < len(line) && (line[end] > ' ' || quoted || depth > 0); end++ {
		if quoted = quoted != (line[end] == '"'); !quoted {
			depth += oneIf(line[end] == '(') - oneIf(line[end] == ')')
		}
	}
	r.line = line[end:]
	return line[:end]
}

func (r *molReader) requiredWord() []byte {
	word := r.word()
	if len(word) == 0 {
		r.fail("a field is missing")
	}
	return word
}

// option takes the line's next KEY=value, with the key in capitals. The key is empty at the end.
func (r *molReader) option() (key, value []byte) {
	key, value, _ = bytes.Cut(r.word(), []byte("="))
	for i, c := range key {
		if isLower(c) {
			key[i] -= 'a' - 'A' // the line is our own copy
		}
	}
	return key, bytes.Trim(value, `"`)
}

// listItems returns the items of a list such as (2 5 7), which starts with their count.
func listItems(list []byte) []byte {
	_, items, _ := bytes.Cut(bytes.Trim(list, "( )"), []byte(" "))
	return bytes.TrimSpace(items)
}

func (r *molReader) readV3000Atom() {
	r.atomOf[r.integer(r.requiredWord())] = r.m.atomCount()
	symbol := bytes.Trim(r.requiredWord(), `"`)
	if string(symbol) == "NOT" {
		symbol = r.requiredWord()
	}
	if bytes.HasSuffix(symbol, []byte("]")) {
		symbol = anyAtom
	}
	position := [3][]byte{r.requiredWord(), r.requiredWord(), r.requiredWord()}
	a := r.addAtom(symbol, position, r.integer(r.requiredWord()))
	for key, value := r.option(); len(key) > 0; key, value = r.option() {
		switch string(key) {
		case "CHG":
			r.setCharge(a, r.integer(value))
		case "RAD":
			r.setRadical(a, r.integer(value))
		case "MASS":
			whole, _, _ := bytes.Cut(value, []byte("."))
			r.setIsotope(a, r.integer(whole))
		case "RGROUPS":
			first, _, _ := bytes.Cut(listItems(value), []byte(" "))
			r.setIsotope(a, r.integer(first))
		case "VAL":
			if valence := r.within(r.integer(value), -1, MaxNeighbours, "the valence"); valence != 0 {
				r.valences[a.written] = max(0, valence)
			}
		}
	}
}

var anyAtom = []byte("*")

func (r *molReader) atomIndexed(field []byte) int32 {
	index := r.integer(field)
	a, ok := r.atomOf[index]
	if !ok {
		r.fail("there is no atom %d", index)
	}
	return a
}

func (r *molReader) readV3000Bond() {
	r.requiredWord()
	kind := r.integer(r.requiredWord())
	b := r.addBond(r.atomIndexed(r.requiredWord()), r.atomIndexed(r.requiredWord()), kind)
	for key, value := r.option(); len(key) > 0; key, value = r.option() {
		if string(key) != "CFG" {
			continue
		}
		b.wedge = [4]wedge{0, wedgeUp, wavy, wedgeDown}[r.within(r.integer(value), 0, 3, "the bond's CFG")]
		if b.wedge == wavy && b.order != singleBond {
			b.wedge, b.either = 0, true
		}
	}
}

func (r *molReader) readGroup() {
	if r.takeWords("DEFAULT") {
		return
	}
	group := r.integer(r.word())
	for key, value := r.option(); len(key) > 0; key, value = r.option() {
		switch string(key) {
		case "ATOMS":
			for field := range bytes.FieldsSeq(listItems(value)) {
				r.noteGroupMember(group, r.atomIndexed(field))
			}
		case "FIELDDATA":
			r.noteGroupData(group, value)
		}
	}
}
