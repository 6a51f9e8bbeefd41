package kernel

import "math"

// Reference is the plain Go set: the definition that the others are tested
// against, and the fallback on other processors.
var Reference = Set{
	Name: "go", Panel: referencePanel, BurnFlops: 8 * 2,
	Gemm: gemmGo, GemmPairs: gemmPairsGo, PairRows: pairRowsGo,
	Copy: copyGo, Transpose: transposeGo,
	Activate: activateGo, ActivateBack: activateBackGo,
	NormBack: normBackGo, Moments: momentsGo,
	Gather: gatherGo, GatherBack: gatherBackGo,
	Max: maxGo, Dots: dotsGo, Adam: adamGo, Burn: burnGo,
}

const referencePanel = 256

func gemmGo(a Gemm)      { gemmOf(&a, false) }
func gemmPairsGo(a Gemm) { gemmOf(&a, true) }

func gemmOf(a *Gemm, pairs bool) {
	var space [referencePanel]float32
	sums := space[:a.Cols]
	for i := range a.Rows {
		copy(sums, a.Init.Row(i, a.Cols))
		for k := range a.Depth {
			if factor, row := &a.A[i*a.ARow+k*a.AStep], a.B.Data[k*a.B.Stride:][:len(sums)]; pairs {
				addPairProducts(sums, pair(factor), row)
			} else {
				addProducts(sums, *factor, row)
			}
		}
		copyGo(Copy{Dst: a.Dst.At(i, 0), Src: Block{Data: sums}, Rows: 1, Cols: a.Cols})
	}
}

// addProducts is unrolled, since it is nearly all of a step where there are no vector kernels.
func addProducts(sums []float32, factor float32, row []float32) {
	for j := 0; j < len(row); j += 4 {
		s, b := (*[4]float32)(sums[j:j+4]), (*[4]float32)(row[j:j+4])
		s[0], s[1], s[2], s[3] = s[0]+factor*b[0], s[1]+factor*b[1], s[2]+factor*b[2], s[3]+factor*b[3]
	}
}

func addPairProducts(sums []float32, factor *[2]uint16, row []float32) {
	for j := range row {
		b := pair(&row[j])
		sums[j] += widen(factor[0])*widen(b[0]) + widen(factor[1])*widen(b[1])
	}
}

func pairRowsGo(a PairRows) {
	for i := 0; i < a.Rows; i += 2 {
		dst := a.Dst.Row(i/2, a.Cols)
		for j := range dst {
			*pair(&dst[j]) = [2]uint16{round(a.Src.Cell(i, j))}
			if i+1 < a.Rows {
				pair(&dst[j])[1] = round(a.Src.Cell(i+1, j))
			}
		}
	}
}

func copyGo(a Copy) {
	for i := range a.Rows {
		if !a.Dst.Half && !a.Src.Half {
			copy(a.Dst.Row(i, a.Cols), a.Src.Row(i, a.Cols))
			continue
		}
		for j := range a.Cols {
			a.Dst.SetCell(i, j, a.Src.Cell(i, j))
		}
	}
}

func transposeGo(a Transpose) {
	for i := range a.Rows {
		for j, x := range a.Src.Row(i, a.Cols) {
			a.Dst.Data[j*a.Dst.Stride+i] = x
		}
	}
}

func leaky(v, slope float32) float32 { return max(v, slope*v) }

func leakyDerivative(v, slope float32) float32 {
	if v > 0 {
		return 1
	}
	return slope
}

// affine rounds once, as the vector kernels do, so all agree on a cell's sign.
func (a *Activation) affine(x float32, col int) float32 {
	return float32(float64(a.Scale[col])*float64(x) + float64(a.Shift[col]))
}

func (a *Activation) drop(x float32, row, col int) float32 {
	if a.ColumnKeys == nil {
		return x
	}
	h := uint32(row)*rowSalt + a.ColumnKeys[col]
	h = (h ^ h>>16) * mixOne
	h = (h ^ h>>15) * mixTwo
	if int32(h) > a.Threshold {
		return x * a.Boost
	}
	return 0
}

func (a *Activation) apply(x float32, row, col int) float32 {
	return a.drop(leaky(a.affine(x, col), a.Slope), row, col)
}

func activateGo(a Activate) {
	for i := range a.Rows {
		for j := range a.Cols {
			a.Dst.SetCell(i, j, a.Act.apply(a.Src.Cell(i, j), a.FirstRow+i, j))
		}
	}
}

func activateBackGo(a ActivateBack) {
	for i := range a.Rows {
		for j := range a.Cols {
			x := a.Src.Cell(i, j)
			g := a.Act.drop(a.Grad.Cell(i, j)*leakyDerivative(a.Act.affine(x, j), a.Act.Slope), a.FirstRow+i, j)
			a.Grad.SetCell(i, j, g)
			a.Sum[j] += g
			a.Cross[j] += g * (x - a.Mean[j])
		}
	}
}

func normBackGo(a NormBack) {
	for i := range a.Rows {
		for j := range a.Cols {
			a.Dst.SetCell(i, j, a.Scale[j]*a.Grad.Cell(i, j)+a.Count[i]*(a.Offset[j]+a.Tilt[j]*(a.Src.Cell(i, j)-a.Mean[j])))
		}
	}
}

func momentsGo(a Moments) {
	clear(a.Sum[:a.Cols])
	clear(a.Cross[:a.Cols])
	for i := range a.Rows {
		for j := range a.Cols {
			weighted := a.Weight[i] * (a.X.Cell(i, j) - a.Pivot[j])
			a.Sum[j] += weighted
			a.Cross[j] += weighted * (a.Y.Cell(i, j) - a.Pivot[j])
		}
	}
}

// sumEntries sets row to keep·row plus the terms of the i-th row of entries.
func sumEntries(row []float32, keep float32, entries *Entries, i int, term func(entry int32, col int) float32) {
	for j := range row {
		var total float32
		if keep != 0 {
			total = keep * row[j]
		}
		for first, end := entries.Start[i], entries.Start[i+1]; first < end; first += entriesPerRun {
			var run float32
			for e := first; e < min(first+entriesPerRun, end); e++ {
				run += term(e, j)
			}
			total += run
		}
		row[j] = total
	}
}

// add adds to a cell in float32.
func (b *Block) add(row int32, col int, x float32) { b.Data[int(row)*b.Stride+col] += x }

func gatherGo(a Gather) {
	for i := range a.Rows {
		sumEntries(a.Dst.Row(i, a.Cols), a.Keep, &a.Entries, i, func(e int32, j int) float32 {
			from := a.Entries.Index[e]
			x := a.Src.Cell(int(from), j)
			if a.Act.Scale != nil {
				x = a.Act.apply(x, int(from), j)
			}
			if a.Edge.Data != nil {
				x = leaky(x+a.Edge.Cell(int(a.Entries.Kind[e]), j), a.EdgeSlope)
			}
			return a.Entries.Coef[e] * x
		})
	}
}

func gatherBackGo(a GatherBack) {
	for i := range a.Rows {
		sumEntries(a.Dst.Row(i, a.Cols), a.Keep, &a.Entries, i, func(e int32, j int) float32 {
			kind := a.Entries.Kind[e]
			term := a.Entries.Coef[e] * a.Grad.Cell(int(a.Entries.Index[e]), j) * leakyDerivative(a.Own.Cell(i, j)+a.Other.Cell(int(kind), j), a.Slope)
			if a.OtherGrad.Data != nil {
				a.OtherGrad.add(kind, j, term)
			}
			return term
		})
	}
}

func maxGo(a Max) {
	for i := range a.Rows {
		winners := a.Winners.Row(i, a.Cols)
		for n, from := range a.Entries.Index[a.Entries.Start[i]:a.Entries.Start[i+1]] {
			for j, winner := range winners {
				if x := a.Src.Cell(int(from), j); n == 0 || x > a.Src.Cell(int(winner), j) || math.IsNaN(float64(x)) {
					winners[j] = float32(from)
				}
			}
		}
		for j, winner := range winners {
			a.Dst.SetCell(i, j, a.Src.Cell(int(winner), j))
		}
	}
}

func dotsGo(a Dots) {
	for i := range a.Rows {
		for e := a.Entries.Start[i]; e < a.Entries.Start[i+1]; e++ {
			var dot float64
			for j := range a.Cols {
				dot += float64(a.Own.Cell(i, j)) * float64(a.Other.Cell(int(a.Entries.Index[e]), j))
			}
			a.Dst.add(a.Entries.Kind[e], 0, float32(dot))
		}
	}
}

func adamGo(a Adam) {
	for j, g := range a.Grad[:a.Cols] {
		g += a.Decay * a.Weight[j]
		a.First[j] += a.FirstGain * (g - a.First[j])
		a.Second[j] += a.SecondGain * (g*g - a.Second[j])
		root := float32(math.Sqrt(float64(a.Second[j])))
		a.Weight[j] -= a.Rate * (a.First[j] / (root*a.RootScale + a.Epsilon))
	}
}

func burnGo(a Burn) { _ = burnChains(a.Rounds, 0.5) }

// burnChains stays a call so that the compiler cannot drop its arithmetic.
//
//go:noinline
func burnChains(rounds int, x float32) float32 {
	var a, b, c, d, e, f, g, h float32 = 1, 2, 3, 4, 5, 6, 7, 8
	for range rounds {
		a, b, c, d, e, f, g, h = a*x+x, b*x+x, c*x+x, d*x+x, e*x+x, f*x+x, g*x+x, h*x+x
	}
	return a + b + c + d + e + f + g + h
}
