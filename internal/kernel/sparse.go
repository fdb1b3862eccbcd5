package kernel

import "unsafe"

// Column numbers are not checked on the fast paths: they must lie inside x or dst.

// SparseDot returns Σ values[e]·x[columns[e]].
func SparseDot(columns []int32, values, x []float64) float64 {
	var even, odd float64
	values = values[:len(columns)]
	e := 0
	for ; e+1 < len(columns); e += 2 {
		even += values[e] * x[columns[e]]
		odd += values[e+1] * x[columns[e+1]]
	}
	if e < len(columns) {
		even += values[e] * x[columns[e]]
	}
	return even + odd
}

// SparseAdd sets dst[columns[e]] += c·values[e].
func SparseAdd(dst []float64, c float64, columns []int32, values []float64) {
	values = values[:len(columns)]
	for e, j := range columns {
		dst[j] += c * values[e]
	}
}

// PrefetchSparse starts to load the first few cache lines of a row.
func PrefetchSparse(columns []int32, values []float64) {
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(columns))), firstRow, 4*len(columns))
	Prefetch(values, firstRow, len(values))
}

// SparseProduct sets dst = M·x for panels dst and x. Row i of M is at starts[i]:starts[i+1] of columns and values.
func SparseProduct(dst []float64, starts []int, columns []int32, values, x []float64) {
	sparseProduct(dst, starts[:len(dst)/Width+1], columns, values, x)
}

func sparseProductGo(u []float64, starts []int, columns []int32, values, x []float64) {
	for i := range len(u) / Width {
		var sum Lanes
		for e := starts[i]; e < starts[i+1]; e++ {
			for t, v := range x[int(columns[e])*Width:][:Width] {
				sum[t] += values[e] * v
			}
		}
		copy(u[i*Width:], sum[:])
	}
}

// AddSparseTransposed sets dst += Mᵀ·u for panels dst and u, with M as in SparseProduct.
func AddSparseTransposed(dst []float64, starts []int, columns []int32, values, u []float64) {
	addSparseTransposed(u, starts[:len(u)/Width+1], columns, values, dst)
}

func addSparseTransposedGo(u []float64, starts []int, columns []int32, values, x []float64) {
	for i := range len(u) / Width {
		for e := starts[i]; e < starts[i+1]; e++ {
			sum := x[int(columns[e])*Width:][:Width]
			for t, v := range u[i*Width:][:Width] {
				sum[t] += values[e] * v
			}
		}
	}
}

// A Bundle is Width pieces of sparse rows, all of one length. Summing them side by side hides
// the latency of each addition, and sorting bundles by length makes the loop's end predictable.
type Bundle struct {
	Rows   [Width]uint16
	Length int32
}

// AddBundles sets dst += M·x. The entries of M follow one another in columns and values, bundle by bundle.
func AddBundles(dst []float64, bundles []Bundle, columns [][Width]uint16, values []Lanes, x []float64) {
	base := unsafe.Pointer(unsafe.SliceData(x))
	for i := range bundles {
		b := &bundles[i]
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		cs, vs := columns[:b.Length], values[:b.Length]
		for e := range cs {
			c, v := &cs[e], &vs[e]
			s0, s1, s2, s3 = s0+v[0]*at(base, c[0]), s1+v[1]*at(base, c[1]), s2+v[2]*at(base, c[2]), s3+v[3]*at(base, c[3])
			s4, s5, s6, s7 = s4+v[4]*at(base, c[4]), s5+v[5]*at(base, c[5]), s6+v[6]*at(base, c[6]), s7+v[7]*at(base, c[7])
		}
		columns, values = columns[b.Length:], values[b.Length:]
		for t, s := range (Lanes{s0, s1, s2, s3, s4, s5, s6, s7}) {
			dst[b.Rows[t]] += s
		}
	}
}

// AddUniformBundles is AddBundles for entries that all equal value.
func AddUniformBundles(dst []float64, bundles []Bundle, columns [][Width]uint16, value float64, x []float64) {
	base := unsafe.Pointer(unsafe.SliceData(x))
	for i := range bundles {
		b := &bundles[i]
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		cs := columns[:b.Length]
		for e := range cs {
			c := &cs[e]
			s0, s1, s2, s3 = s0+at(base, c[0]), s1+at(base, c[1]), s2+at(base, c[2]), s3+at(base, c[3])
			s4, s5, s6, s7 = s4+at(base, c[4]), s5+at(base, c[5]), s6+at(base, c[6]), s7+at(base, c[7])
		}
		columns = columns[b.Length:]
		for t, s := range (Lanes{s0, s1, s2, s3, s4, s5, s6, s7}) {
			dst[b.Rows[t]] += value * s
		}
	}
}

func at(base unsafe.Pointer, j uint16) float64 { return *(*float64)(unsafe.Add(base, 8*uintptr(j))) }
