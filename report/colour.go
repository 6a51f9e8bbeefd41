package report

import (
	"fmt"
	"image/color"
	"math"
)

// colour is 0xRRGGBB.
type colour uint32

const grey colour = 0xC4C4C4

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// RGBA implements color.Color.
func (c colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xFF}.RGBA()
}

// nthColour starts with Okabe and Ito's colours, which colour-blind readers can tell
// apart, without their yellow. It goes on round the hues by the golden angle, so none repeats.
func nthColour(n int) colour {
	palette := []colour{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000, 0x6A3D9A}
	if n < len(palette) {
		return palette[n]
	}
	sin, cos := math.Sincos(float64(n) * math.Pi * (3 - math.Sqrt(5)))
	r, g, b := color.YCbCrToRGB(uint8(90+25*(n%3)), uint8(128+70*cos), uint8(128+70*sin))
	return colour(r)<<16 | colour(g)<<8 | colour(b)
}

// shade returns the ith of n blues, from light to dark, for series that have an order.
func shade(i, n int) colour {
	between := func(light, dark int) colour { return colour(light + (dark-light)*(i+1)/n) }
	return between(0xC6, 0x08)<<16 | between(0xE0, 0x24)<<8 | between(0xF5, 0x5B)
}
