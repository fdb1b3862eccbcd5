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
	dotRows(dst[:], y[:len(x)], firstRow, x, 0)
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
// Unless ahead is 0, it prefetches what lies so many entries after each one that it reads.
func DotRows(dst, a []float64, rows []int, x []float64, ahead int) {
	dotRows(dst, a, rows[:len(dst)], x, ahead)
}

func dotRowsGo(dst, a []float64, rows []int, x []float64, _ int) {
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

// FillLanes makes x every vector of the panel dst.
func FillLanes(dst, x []float64) { fillLanes(dst[:len(x)*Width], x) }

func fillLanesGo(dst, x []float64) {
	for i := range dst {
		dst[i] = x[i/Width]
	}
}

// Product sets dst = M·x for panels dst and x, where M[i][k] = a[i*rowStride + k*colStride].
func Product(dst, a []float64, rowStride, colStride int, x []float64) {
	checkedProduct(dst, a, rowStride, colStride, x, 0)
}

// AddProduct is Product for dst += M·x.
func AddProduct(dst, a []float64, rowStride, colStride int, x []float64) {
	checkedProduct(dst, a, rowStride, colStride, x, 1)
}

func checkedProduct(dst, a []float64, rowStride, colStride int, x []float64, keep int) {
	if rows, cols := len(dst)/Width, len(x)/Width; rows > 0 && cols > 0 {
		a = a[:(rows-1)*rowStride+(cols-1)*colStride+1]
	}
	addProduct(dst, a, rowStride, colStride, x, keep)
}

// addProductGo starts from zeros if keep is 0.
func addProductGo(dst, a []float64, rowStride, colStride int, x []float64, keep int) {
	if keep == 0 {
		clear(dst)
	}
	for i := range len(dst) / Width {
		s := dst[i*Width:][:Width]
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for k := range len(x) / Width {
			m, v := a[i*rowStride+k*colStride], x[k*Width:][:Width]
			s0, s1, s2, s3 = s0+m*v[0], s1+m*v[1], s2+m*v[2], s3+m*v[3]
			s4, s5, s6, s7 = s4+m*v[4], s5+m*v[5], s6+m*v[6], s7+m*v[7]
		}
		s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7] = s0, s1, s2, s3, s4, s5, s6, s7
	}
}

// AddSymmetricProduct is AddProduct for a symmetric M, of which it reads about half.
func AddSymmetricProduct(dst, a, x []float64) {
	n := len(x) / Width
	addSymmetricProduct(dst[:n*Width], a[:n*n], x[:n*Width])
}

func addSymmetricProductGo(dst, a, x []float64) { addProductGo(dst, a, len(x)/Width, 1, x, 1) }

// Prefetch starts to load the first few cache lines of the listed rows of a.
func Prefetch(a []float64, rows []int, cols int) {
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(a))), rows, 8*cols)
}

// PrefetchVector starts to load the first few cache lines of x.
func PrefetchVector(x []float64) { Prefetch(x, firstRow, len(x)) }

func prefetchGo(*byte, []int, int) {}
