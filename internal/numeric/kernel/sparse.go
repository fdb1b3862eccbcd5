package kernel

import "unsafe"

// Column numbers are not checked on the fast paths: they must lie inside x or dst.

// SparseDot returns Σ values[e]·x[columns[e]].
func SparseDot(columns []int32, values, x []float64) float64 {
	var s0, s1, s2, s3 float64
	values = values[:len(columns)]
	e := 0
	for ; e+4 <= len(columns); e += 4 {
		j, v := columns[e:e+4:e+4], values[e:e+4:e+4]
		s0, s1, s2, s3 = s0+v[0]*x[j[0]], s1+v[1]*x[j[1]], s2+v[2]*x[j[2]], s3+v[3]*x[j[3]]
	}
	for ; e < len(columns); e++ {
		s0 += values[e] * x[columns[e]]
	}
	return (s0 + s1) + (s2 + s3)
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
	PrefetchVector(values)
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

// An Ellpack is a sparse matrix in sliced ELLPACK form. A slice holds pieces of Width rows, all of one length.
// Summing those side by side hides the latency of each addition, and ordering the slices by length makes
// the loop's end predictable.
//
// For each slice, Index holds a line whose first element is the length, a line of the pieces' rows,
// and a line of columns for each entry. Values has a line for each line of columns, or is nil if all are 1.
type Ellpack struct {
	Index  [][Width]uint16
	Values []Lanes
}

// AddProduct sets dst += c·M·x.
func (m *Ellpack) AddProduct(dst []float64, c float64, x []float64) {
	addEllpackProduct(dst, m.Index, m.Values, c, x)
}

func addEllpackProductGo(dst []float64, index [][Width]uint16, values []Lanes, c float64, x []float64) {
	for len(index) > 0 {
		length, rows, v := int(index[0][0]), &index[1], One
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for e := range length {
			if len(values) > 0 {
				v, values = &values[0], values[1:]
			}
			j := &index[2+e]
			s0, s1, s2, s3 = s0+v[0]*x[j[0]], s1+v[1]*x[j[1]], s2+v[2]*x[j[2]], s3+v[3]*x[j[3]]
			s4, s5, s6, s7 = s4+v[4]*x[j[4]], s5+v[5]*x[j[5]], s6+v[6]*x[j[6]], s7+v[7]*x[j[7]]
		}
		for t, sum := range (Lanes{s0, s1, s2, s3, s4, s5, s6, s7}) {
			dst[rows[t]] += c * sum
		}
		index = index[2+length:]
	}
}
