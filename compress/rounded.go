package compress

import "math"

// A rounded matrix is three frames: a byte for each row's step, one for each column's, and the
// cells as signed bytes. A cell's value is that times both steps, where byte b stands for 2^((b − 128)/4).

func stepByte(step float64) byte {
	return byte(min(max(math.Ceil(4*math.Log2(step))+128, 0), 255))
}

func stepOf(b byte) float64 { return math.Exp2((float64(b) - 128) / 4) }

// worthwhileStep returns the step at which one more bit of a value just pays, if an error δ in it costs weight·δ².
func worthwhileStep(price, weight float64) float64 {
	return math.Sqrt(6 * price / (math.Ln2 * max(weight, 1e-30)))
}

// appendRounded rounds cells in place. It coarsens a row's step where that is needed to fit a byte.
func appendRounded(blob []byte, cells []float32, rowSteps, columnSteps []float64) []byte {
	cols := len(columnSteps)
	rowBytes, columnBytes, symbols := make([]byte, len(rowSteps)), make([]byte, cols), make([]byte, len(cells))
	for j, step := range columnSteps {
		columnBytes[j] = stepByte(step)
	}
	across := stepsOf(columnBytes)
	for i, step := range rowSteps {
		row := cells[i*cols:][:cols]
		for j, x := range row {
			step = max(step, math.Abs(float64(x))/across[j]/math.MaxInt8)
		}
		rowBytes[i] = stepByte(step)
		step = stepOf(rowBytes[i])
		for j, x := range row {
			multiple := int8(min(max(math.Round(float64(x)/(step*across[j])), -math.MaxInt8), math.MaxInt8))
			symbols[i*cols+j], row[j] = byte(multiple), float32(float64(multiple)*step*across[j])
		}
	}
	return appendFrame(appendFrame(appendFrame(blob, rowBytes), columnBytes), symbols)
}

func stepsOf(bytes []byte) []float64 {
	steps := make([]float64, len(bytes))
	for i, b := range bytes {
		steps[i] = stepOf(b)
	}
	return steps
}

func (f *frames) rounded(rows, cols int) []float32 {
	down, across, cells := stepsOf(f.next(rows)), stepsOf(f.next(cols)), make([]float32, rows*cols)
	for i, symbol := range f.next(rows * cols) {
		cells[i] = float32(float64(int8(symbol)) * down[i/cols] * across[i%cols])
	}
	return cells
}
