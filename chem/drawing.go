package chem

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// wedge is how a single bond is drawn, from its first atom.
type wedge int8

const (
	wedgeDown wedge = -1
	wedgeUp   wedge = 1
	wavy      wedge = 2
)

type vector [3]float64

func (v vector) minus(w vector) vector   { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vector) dot(w vector) float64    { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vector) scaled(k float64) vector { return vector{k * v[0], k * v[1], k * v[2]} }
func (v vector) unit() vector            { return v.scaled(1 / math.Sqrt(v.dot(v))) }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// parseCoordinate takes a blank for 0.
func parseCoordinate(field []byte) (x float64, ok bool) {
	if field = bytes.TrimSpace(field); len(field) == 0 {
		return 0, true
	}
	x, err := strconv.ParseFloat(string(field), 64)
	if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
		return 0, false
	}
	return x, true
}

// drawing reads stereochemistry from coordinates and wedges.
type drawing struct {
	m      *Molecule
	points []vector // by atom, or none
}

func (d *drawing) reset(m *Molecule) { d.m, d.points = m, d.points[:0] }

func (d *drawing) towards(a, b int32) vector { return d.points[b].minus(d.points[a]) }

// markWavyBonds leaves open the geometry of the double bonds beside a wavy one.
func (d *drawing) markWavyBonds() {
	m := d.m
	for i := range m.bonds {
		b := &m.bonds[i]
		if b.wedge != wavy {
			continue
		}
		m.atoms[b.from].winding = 0
		for _, a := range [2]int32{b.from, b.to} {
			for _, l := range m.around(a) {
				if other := &m.bonds[l.bond]; other != b && other.order == doubleBond {
					other.either, other.geometry = true, 0
				}
			}
		}
	}
}

// findWindings goes by the positions if any atom is off the plane, and else by the wedges.
func (d *drawing) findWindings() {
	inSpace := slices.ContainsFunc(d.points, func(p vector) bool { return math.Abs(p[2]) > 1e-3 })
	for a := range int32(len(d.points)) {
		if d.m.atoms[a].degree < 3 {
			continue
		}
		var held [6]link
		links, wedged, unknown := held[:0], false, false
		for _, l := range d.m.around(a) {
			b := &d.m.bonds[l.bond]
			wedged = wedged || b.from == a && b.wedge != 0
			unknown = unknown || b.from == a && b.wedge == wavy || b.holds(a) && len(links) == len(held)
			if b.holds(a) && !unknown {
				links = append(links, l)
			}
		}
		switch {
		case unknown || len(links) < 3:
		case inSpace:
			d.windInSpace(a, links)
		case wedged && len(links) <= 4:
			d.m.atoms[a].winding = d.windingOfWedges(a, links)
		}
	}
}

// windingOf turns the signed volume of a centre's first three bonds into a winding.
func windingOf(volume, least float64) winding {
	return winding(oneIf(volume <= -least) - oneIf(volume >= least))
}

func (d *drawing) windInSpace(a int32, links []link) {
	const flat = 0.1 // in cubic ångströms
	at := &d.m.atoms[a]
	at.winding = 0
	if at.element >= phosphorus {
		if at.shape = d.shapeInSpace(a, links); at.shape != 0 {
			return
		}
	}
	// An error here is met again, and reported, when the molecule is sanitised.
	_ = at.assignValence()
	if places := len(links) + at.hydrogens(); places > 4 || places < 4 && at.element != sulfur && at.element != selenium {
		return
	}
	normal := d.towards(a, links[0].atom).cross(d.towards(a, links[1].atom))
	if at.winding = windingOf(normal.dot(d.towards(a, links[2].atom)), flat); at.winding == 0 && len(links) == 4 {
		at.winding = -windingOf(normal.dot(d.towards(a, links[3].atom)), flat)
	}
}

// shapeInSpace tells a shape by how many pairs of bonds point opposite ways.
func (d *drawing) shapeInSpace(a int32, links []link) shape {
	var opposed [6]bool
	pairs, others := 0, 0.0
	cosine := func(i, j int) float64 {
		return d.towards(a, links[i].atom).unit().dot(d.towards(a, links[j].atom).unit())
	}
	for i := range links {
		for j := range i {
			if cosine(i, j) < -0.9 {
				if opposed[i] || opposed[j] {
					return 0
				}
				opposed[i], opposed[j] = true, true
				pairs++
			}
		}
	}
	for i := range links {
		for j := range i {
			if !opposed[i] && !opposed[j] {
				others = cosine(i, j)
			}
		}
	}
	switch [2]int{len(links), pairs} {
	case [2]int{3, 1}, [2]int{4, 2}:
		return squarePlanar
	case [2]int{4, 1}:
		if others > math.Cos(100*math.Pi/180) {
			return octahedral
		}
		return bipyramidal
	case [2]int{5, 1}:
		return bipyramidal
	case [2]int{5, 2}, [2]int{6, 3}:
		return octahedral
	}
	return 0
}

// windingOfWedges goes by the first wedge, unless bonds overlap or a wedge of the other kind contradicts it.
func (d *drawing) windingOfWedges(a int32, links []link) (found winding) {
	const parallel = 0.9995 // the cosine of 1.8°
	var tips [4]vector
	var wedges [4]wedge
	for i, l := range links {
		tips[i] = d.towards(a, l.atom).unit()
		if b := &d.m.bonds[l.bond]; b.from == a {
			wedges[i] = b.wedge
		}
		for j := range i {
			if wedges[i] == wedges[j] && tips[i].dot(tips[j]) > parallel {
				return 0
			}
		}
	}
	first := -1
	for i, wedge := range wedges {
		if wedge == 0 {
			continue
		}
		lifted := tips
		if len(links) == 3 {
			// The centre stands in for the fourth tip. Nudged from the wedge, it reads a T as a Fischer projection.
			lifted[3] = tips[i].scaled(-0.009)
		}
		lifted[i][2] = float64(wedge)
		implied := windingOf(lifted[0].minus(lifted[3]).dot(lifted[1].minus(lifted[3]).cross(lifted[2].minus(lifted[3]))), 1e-9)
		if first < 0 {
			first, found = i, implied
		} else if implied != found && wedge != wedges[first] && (len(links) == 3 || tips[i].dot(tips[first]) < -parallel) {
			return 0
		}
	}
	return found
}

// findGeometries reads each double bond's geometry from the positions of its substituents.
func (d *drawing) findGeometries() {
	for i := range d.m.bonds {
		b := &d.m.bonds[i]
		if b.order != doubleBond || b.either {
			continue
		}
		first, firstOK := d.sideways(b.from, b.to, int32(i))
		second, secondOK := d.sideways(b.to, b.from, int32(i))
		switch {
		case !firstOK || !secondOK:
		case first == vector{} || second == vector{}:
			b.either = true
		case first.dot(second) > 0:
			b.geometry = sameSide
		default:
			b.geometry = oppositeSides
		}
	}
}

// sideways points from a double bond's axis towards atom a's first substituent; it is zero if they all lie along the axis.
func (d *drawing) sideways(a, across, double int32) (direction vector, hasSubstituent bool) {
	const straight = 0.999388 // the cosine of 2°
	axis := d.towards(a, across).unit()
	others, count := d.m.substituents(a, double)
	for i, l := range others[:count] {
		if order := d.m.bonds[l.bond].order; order != singleBond && order != aromaticBond {
			continue
		}
		hasSubstituent = true
		// Atoms in one place give NaN, which fails this test too.
		if arm := d.towards(a, l.atom).unit(); math.Abs(arm.dot(axis)) < straight {
			return arm.minus(axis.scaled(arm.dot(axis))).scaled(float64(1 - 2*i)), true
		}
	}
	return vector{}, hasSubstituent
}
