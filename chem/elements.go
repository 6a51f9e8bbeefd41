package chem

import "strings"

// Atomic numbers that rules single out.
const (
	wildcard   = 0
	hydrogen   = 1
	helium     = 2
	boron      = 5
	carbon     = 6
	nitrogen   = 7
	oxygen     = 8
	fluorine   = 9
	neon       = 10
	phosphorus = 15
	sulfur     = 16
	chlorine   = 17
	argon      = 18
	arsenic    = 33
	selenium   = 34
	bromine    = 35
	tellurium  = 52
	iodine     = 53
	actinium   = 89
	oganesson  = 118
)

// anyValence ends the valences of an element that has no upper limit.
const anyValence = -1

type element struct {
	symbol    string
	outer     int   // electrons in the outer shell, as RDKit counts them
	valences  []int // ascending
	commonest int   // mass number
	metal     bool
}

func (e *element) usualValence() int   { return e.valences[0] }
func (e *element) highestValence() int { return e.valences[len(e.valences)-1] }

// elementByLetters is indexed by a symbol's capital, then by 1 + its small letter.
var elementByLetters = func() (table [26][27]uint8) {
	for number := hydrogen; number <= oganesson; number++ {
		symbol, second := elements[number].symbol, byte(0)
		if len(symbol) == 2 {
			second = symbol[1] - 'a' + 1
		}
		table[symbol[0]-'A'][second] = uint8(number)
	}
	return table
}()

// elementNamed also knows the provisional names of elements 110 to 118.
func elementNamed(symbol []byte) (number uint8, ok bool) {
	switch {
	case len(symbol) == 0 || !isUpper(symbol[0]):
	case len(symbol) == 1:
		number = elementByLetters[symbol[0]-'A'][0]
	case len(symbol) == 2 && isLower(symbol[1]):
		number = elementByLetters[symbol[0]-'A'][symbol[1]-'a'+1]
	case len(symbol) == 3 && string(symbol[:2]) == "Uu":
		if i := strings.IndexByte("nubtqphso", symbol[2]); i >= 0 {
			number = uint8(110 + i)
		}
	}
	return number, number != 0
}

var elements = [oganesson + 1]element{
	{"*", 0, []int{anyValence}, 0, false},
	{"H", 1, []int{1}, 1, false},
	{"He", 2, []int{0}, 4, false},
	{"Li", 1, []int{1, anyValence}, 7, true},
	{"Be", 2, []int{2}, 9, true},
	{"B", 3, []int{3}, 11, false},
	{"C", 4, []int{4}, 12, false},
	{"N", 5, []int{3}, 14, false},
	{"O", 6, []int{2}, 16, false},
	{"F", 7, []int{1}, 19, false},
	{"Ne", 8, []int{0}, 20, false},
	{"Na", 1, []int{1, anyValence}, 23, true},
	{"Mg", 2, []int{2, anyValence}, 24, true},
	{"Al", 3, []int{3}, 27, true},
	{"Si", 4, []int{4}, 28, false},
	{"P", 5, []int{3, 5}, 31, false},
	{"S", 6, []int{2, 4, 6}, 32, false},
	{"Cl", 7, []int{1}, 35, false},
	{"Ar", 8, []int{0}, 40, false},
	{"K", 1, []int{1, anyValence}, 39, true},
	{"Ca", 2, []int{2, anyValence}, 40, true},
	{"Sc", 3, []int{anyValence}, 45, true},
	{"Ti", 4, []int{anyValence}, 48, true},
	{"V", 5, []int{anyValence}, 51, true},
	{"Cr", 6, []int{anyValence}, 52, true},
	{"Mn", 7, []int{anyValence}, 55, true},
	{"Fe", 8, []int{anyValence}, 56, true},
	{"Co", 9, []int{anyValence}, 59, true},
	{"Ni", 10, []int{anyValence}, 58, true},
	{"Cu", 11, []int{anyValence}, 63, true},
	{"Zn", 2, []int{anyValence}, 64, true},
	{"Ga", 3, []int{3}, 69, true},
	{"Ge", 4, []int{4}, 74, true},
	{"As", 5, []int{3, 5}, 75, false},
	{"Se", 6, []int{2, 4, 6}, 80, false},
	{"Br", 7, []int{1}, 79, false},
	{"Kr", 8, []int{0}, 84, false},
	{"Rb", 1, []int{1, anyValence}, 85, true},
	{"Sr", 2, []int{2, anyValence}, 88, true},
	{"Y", 3, []int{anyValence}, 89, true},
	{"Zr", 4, []int{anyValence}, 90, true},
	{"Nb", 5, []int{anyValence}, 93, true},
	{"Mo", 6, []int{anyValence}, 98, true},
	{"Tc", 7, []int{anyValence}, 97, true},
	{"Ru", 8, []int{anyValence}, 102, true},
	{"Rh", 9, []int{anyValence}, 103, true},
	{"Pd", 10, []int{anyValence}, 106, true},
	{"Ag", 11, []int{anyValence}, 107, true},
	{"Cd", 2, []int{anyValence}, 114, true},
	{"In", 3, []int{3}, 115, true},
	{"Sn", 4, []int{2, 4}, 120, true},
	{"Sb", 5, []int{3, 5}, 121, true},
	{"Te", 6, []int{2, 4, 6}, 130, false},
	{"I", 7, []int{1, 3, 5}, 127, false},
	{"Xe", 8, []int{0, 2, 4, 6}, 132, false},
	{"Cs", 1, []int{1}, 133, true},
	{"Ba", 2, []int{2, anyValence}, 138, true},
	{"La", 3, []int{anyValence}, 139, true},
	{"Ce", 4, []int{anyValence}, 140, true},
	{"Pr", 3, []int{anyValence}, 141, true},
	{"Nd", 4, []int{anyValence}, 142, true},
	{"Pm", 5, []int{anyValence}, 145, true},
	{"Sm", 6, []int{anyValence}, 152, true},
	{"Eu", 7, []int{anyValence}, 153, true},
	{"Gd", 8, []int{anyValence}, 158, true},
	{"Tb", 9, []int{anyValence}, 159, true},
	{"Dy", 10, []int{anyValence}, 164, true},
	{"Ho", 11, []int{anyValence}, 165, true},
	{"Er", 12, []int{anyValence}, 166, true},
	{"Tm", 13, []int{anyValence}, 169, true},
	{"Yb", 14, []int{anyValence}, 174, true},
	{"Lu", 15, []int{anyValence}, 175, true},
	{"Hf", 4, []int{anyValence}, 180, true},
	{"Ta", 5, []int{anyValence}, 181, true},
	{"W", 6, []int{anyValence}, 184, true},
	{"Re", 7, []int{anyValence}, 187, true},
	{"Os", 8, []int{anyValence}, 192, true},
	{"Ir", 9, []int{anyValence}, 193, true},
	{"Pt", 10, []int{anyValence}, 195, true},
	{"Au", 11, []int{anyValence}, 197, true},
	{"Hg", 2, []int{anyValence}, 202, true},
	{"Tl", 3, []int{anyValence}, 205, true},
	{"Pb", 4, []int{2, 4}, 208, true},
	{"Bi", 5, []int{3, 5}, 209, true},
	{"Po", 6, []int{2, 4, 6}, 209, true},
	{"At", 7, []int{1, 3, 5}, 210, false},
	{"Rn", 8, []int{0}, 222, false},
	{"Fr", 1, []int{1}, 223, true},
	{"Ra", 2, []int{2, anyValence}, 226, true},
	{"Ac", 3, []int{anyValence}, 227, true},
	{"Th", 4, []int{anyValence}, 232, true},
	{"Pa", 3, []int{anyValence}, 231, true},
	{"U", 4, []int{anyValence}, 238, true},
	{"Np", 5, []int{anyValence}, 236, true},
	{"Pu", 6, []int{anyValence}, 238, true},
	{"Am", 7, []int{anyValence}, 241, true},
	{"Cm", 8, []int{anyValence}, 243, true},
	{"Bk", 9, []int{anyValence}, 247, true},
	{"Cf", 10, []int{anyValence}, 249, true},
	{"Es", 11, []int{anyValence}, 252, true},
	{"Fm", 12, []int{anyValence}, 257, true},
	{"Md", 13, []int{anyValence}, 258, true},
	{"No", 14, []int{anyValence}, 259, true},
	{"Lr", 15, []int{anyValence}, 262, true},
	{"Rf", 2, []int{anyValence}, 267, true},
	{"Db", 2, []int{anyValence}, 268, true},
	{"Sg", 2, []int{anyValence}, 271, true},
	{"Bh", 2, []int{anyValence}, 270, true},
	{"Hs", 2, []int{anyValence}, 269, true},
	{"Mt", 2, []int{anyValence}, 278, true},
	{"Ds", 2, []int{anyValence}, 281, true},
	{"Rg", 2, []int{anyValence}, 281, true},
	{"Cn", 2, []int{anyValence}, 285, true},
	{"Nh", 2, []int{anyValence}, 284, true},
	{"Fl", 2, []int{anyValence}, 289, true},
	{"Mc", 2, []int{anyValence}, 288, true},
	{"Lv", 2, []int{anyValence}, 293, true},
	{"Ts", 2, []int{anyValence}, 292, true},
	{"Og", 2, []int{anyValence}, 294, true},
}
