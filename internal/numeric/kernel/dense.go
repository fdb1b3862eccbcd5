package kernel

import (
	"math"
	"unsafe"
)

// Row numbers are not checked on the assembly paths: they must lie inside a.

var firstRow = []int{0}

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	var dst [1]float64
	dotRows(dst[:], y[:len(x)], firstRow, x)
	return dst[0]
}

// Norm returns ‖x‖.
func Norm(x []float64) float64 { return math.Sqrt(Dot(x, x)) }

// Distance returns ‖x − y‖.
func Distance(x, y []float64) float64 {
	var buffer [256]float64
	sum := 0.0
	for i := 0; i < len(x); i += len(buffer) {
		difference := buffer[:min(len(buffer), len(x)-i)]
		Combine(difference, One, x[i:], MinusOne, y[i:])
		sum += Dot(difference, difference)
	}
	return math.Sqrt(sum)
}

// DotRows sets dst[i] = x·(row rows[i] of a), where a has len(x) columns.
func DotRows(dst, a []float64, rows []int, x []float64) { dotRows(dst, a, rows[:len(dst)], x) }

func dotRowsGo(dst, a []float64, rows []int, x []float64) {
	for i, row := range rows {
		dst[i] = dotGo(a[row*len(x):][:len(x)], x)
	}
}

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for j, v := range x {
		s0 += v * y[j]
	}
	return (s0 + s1) + (s2 + s3)
}

// AddRows sets dst += Σ c[i]·a[i*stride:], in order of i. It prefetches the rows that follow, unless they are long.
func AddRows(dst, a []float64, stride int, c []float64) {
	if len(c) > 0 {
		addRows(dst, a[:(len(c)-1)*stride+len(dst)], stride, c)
	}
}

func addRowsGo(dst, a []float64, stride int, c []float64) {
	i := 0
	for ; i+1 < len(c); i += 2 {
		c0, c1, row0, row1 := c[i], c[i+1], a[i*stride:][:len(dst)], a[(i+1)*stride:][:len(dst)]
		for j := range dst {
			dst[j] = dst[j] + c0*row0[j] + c1*row1[j]
		}
	}
	if i < len(c) {
		for j, v := range a[i*stride:][:len(dst)] {
			dst[j] += c[i] * v
		}
	}
}

// AddAndDotRows sets dst += Σ u[i]·a[i*stride:], and then u[i] = x·a[i*stride:], in one reading of those rows.
// u must not be empty.
func AddAndDotRows(dst, a []float64, stride int, u, x []float64) {
	addAndDotRows(dst, a[:(len(u)-1)*stride+len(dst)], stride, u, x[:len(dst)])
}

func addAndDotRowsGo(dst, a []float64, stride int, u, x []float64) {
	addRowsGo(dst, a, stride, u)
	for i := range u {
		u[i] = dotGo(x, a[i*stride:])
	}
}

// AddPickedRows sets dst += Σ scale·c[i]·(row rows[i] of a), in order of i, where a has len(dst) columns.
// Unless ahead is 0, it prefetches what lies so many entries after each one that it reads.
func AddPickedRows(dst, a []float64, rows []int, scale float64, c []float64, ahead int) {
	addPickedRows(dst, a, rows[:len(c)], scale, c, ahead)
}

func addPickedRowsGo(dst, a []float64, rows []int, scale float64, c []float64, _ int) {
	for i, row := range rows {
		factor := scale * c[i]
		for j, v := range a[row*len(dst):][:len(dst)] {
			dst[j] += factor * v
		}
	}
}

// FillLanes makes x every vector of the panel dst.
func FillLanes(dst, x []float64) { fillLanes(dst[:len(x)*Width], x) }

func fillLanesGo(dst, x []float64) {
	for i := range dst {
		dst[i] = x[i/Width]
	}
}

// Prefetch starts to load the first few cache lines of the listed rows of a.
func Prefetch(a []float64, rows []int, cols int) {
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(a))), rows, 8*cols)
}

// PrefetchVector starts to load the first few cache lines of x.
func PrefetchVector(x []float64) { Prefetch(x, firstRow, len(x)) }

func prefetchGo(*byte, []int, int) {}
