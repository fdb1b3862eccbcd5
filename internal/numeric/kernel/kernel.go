// Package kernel does the arithmetic on slices, with AVX-512, AVX2 or NEON, or in portable Go.
//
// A panel holds Width vectors interleaved: coordinate j of vector t is at j*Width+t. Elementwise
// functions take their constants as Lanes, so each vector of a panel has its own; for a single
// vector, Splat the constant. Their dst may be one of the inputs.
//
// On one path, no element of a result depends on its position or on its neighbours, so how
// work is split never changes the bytes.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

import "richex/internal/system/pages"

// Width is the number of vectors in a panel.
const Width = 8

// Lanes holds one value for each vector of a panel.
type Lanes = [Width]float64

// Splat returns v in every lane.
func Splat(v float64) *Lanes { return &Lanes{v, v, v, v, v, v, v, v} }

// Scaled returns c·lanes.
func Scaled(c float64, lanes *Lanes) *Lanes {
	scaled := *lanes
	for t := range scaled {
		scaled[t] *= c
	}
	return &scaled
}

// Constant lanes. They must not be changed.
var (
	Zero     = Splat(0)
	One      = Splat(1)
	MinusOne = Splat(-1)
)

// WidthFor returns Width if so many vectors are faster as one panel, and 1 if they are faster one by one.
func WidthFor(vectors int) int {
	if vectors < 3 {
		return 1
	}
	return Width
}

// Lane copies vector t out of a panel of the given width.
func Lane(dst, panel []float64, width, t int) {
	for j := range dst {
		dst[j] = panel[j*width+t]
	}
}

// SetLane copies x into vector t of a panel of the given width.
func SetLane(panel []float64, width, t int, x []float64) {
	for j, v := range x {
		panel[j*width+t] = v
	}
}

// PickLanes copies the numbers from each offset of src on into a vector of the panel dst.
func PickLanes(dst, src []float64, offsets *[Width]int) {
	for j := range len(dst) / Width {
		to, from := (*Lanes)(dst[j*Width:]), src[j:]
		to[0], to[1], to[2], to[3] = from[offsets[0]], from[offsets[1]], from[offsets[2]], from[offsets[3]]
		to[4], to[5], to[6], to[7] = from[offsets[4]], from[offsets[5]], from[offsets[6]], from[offsets[7]]
	}
}

// Padded rounds n up to a multiple of Width.
func Padded(n int) int { return (n + Width - 1) / Width * Width }

// Make returns n zeros that start on a cache line, where vector loads are fastest.
func Make(n int) []float64 {
	// Go aligns an allocation whose size is a multiple of 512 bytes.
	return pages.Make[float64](n, (n+63)/64*64)
}

type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
	neon
)

// paths are those that this processor has, from the slowest to the fastest.
var paths = availablePaths()

var path = paths[len(paths)-1]

// Path names the instruction set in use.
func Path() string { return [...]string{"portable", "avx2", "avx512", "neon"}[path] }
