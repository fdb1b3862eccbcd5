package kernel

import "sync"

// Panels returns so many panels of zeros.
func Panels(count, rows int) [][]float64 {
	panels, all := make([][]float64, count), Make(count*rows*Width)
	for p := range panels {
		panels[p] = all[p*rows*Width:][:rows*Width]
	}
	return panels
}

// Product sets dst = M·x for panels dst and x, where M[i][k] = a[i*rowStride + k*colStride].
func Product(dst, a []float64, rowStride, colStride int, x []float64) {
	product(dst, strided{a, rowStride, colStride}, x, x, 0)
}

// AddProduct is Product for dst += M·x.
func AddProduct(dst, a []float64, rowStride, colStride int, x []float64) {
	product(dst, strided{a, rowStride, colStride}, x, x, 1)
}

// A strided is the M of Product.
type strided struct {
	a                    []float64
	rowStride, colStride int
}

// Rows that lie a multiple of so many entries apart share a few sets of the first-level cache. Reading many of them
// side by side is then up to seven times slower, and reading them in turn half as fast.
const collideSideBySide, collideInTurn = 256, 512

func (m strided) collidesSideBySide() bool {
	return m.colStride == 1 && m.rowStride >= collideSideBySide && m.rowStride%collideSideBySide == 0
}

func (m strided) collidesInTurn() bool {
	return m.rowStride == 1 && m.colStride >= collideInTurn && m.colStride%collideInTurn == 0
}

// product starts from zeros if keep is 0. It prefetches next, a little at a time.
func product(dst []float64, m strided, x, next []float64, keep int) {
	const fewRows, tileRows = 4, 20 // the first do not collide, and the second stay in the first-level cache
	rows, cols := len(dst)/Width, len(x)/Width
	if rows > fewRows && m.collidesSideBySide() {
		if keep == 0 {
			clear(dst)
		}
		addInTiles([][]float64{dst}, m, [][]float64{x}, tileRows)
		return
	}
	if rows > 0 && cols > 0 {
		m.a = m.a[:(rows-1)*m.rowStride+(cols-1)*m.colStride+1]
	}
	addProduct(dst, m.a, m.rowStride, m.colStride, x, next, keep)
}

// addProductGo starts from zeros if keep is 0.
func addProductGo(dst, a []float64, rowStride, colStride int, x, _ []float64, keep int) {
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

// LaneProduct is Product where each lane has a matrix of its own: M[i][k] is the line at a[i*rowStride + k*colStride].
func LaneProduct(dst, a []float64, rowStride, colStride int, x []float64) {
	lastLine := (len(dst)/Width-1)*rowStride + (len(x)/Width-1)*colStride
	laneProduct(dst, a[:lastLine+Width], rowStride, colStride, x)
}

func laneProductGo(dst, a []float64, rowStride, colStride int, x []float64) {
	clear(dst)
	for i := range len(dst) / Width {
		sums := (*Lanes)(dst[i*Width:])
		for k := range len(x) / Width {
			m, v := (*Lanes)(a[i*rowStride+k*colStride:]), (*Lanes)(x[k*Width:])
			for t := range sums {
				sums[t] += m[t] * v[t]
			}
		}
	}
}

// AddProducts is AddProduct for several pairs of panels, with the same result, but M comes from memory only once
// for many of them. The x have one length, and no dst is longer than the next.
func AddProducts(dst [][]float64, a []float64, rowStride, colStride int, x [][]float64) {
	const together = 48
	for first := 0; first < len(dst); first += together {
		end := min(first+together, len(dst))
		addInTiles(dst[first:end], strided{a, rowStride, colStride}, x[first:end], maxTileRows)
	}
}

const maxTileRows, tileCols = 120, 128

// A tileSpace holds a tile of M, by rows or by columns, at a stride that does not collide.
type tileSpace [tileCols * (tileCols + Width)]float64

var tileSpaces = sync.Pool{New: func() any { return new(tileSpace) }}

// addInTiles keeps a tile of M in cache while all the panels use it (Goto and van de Geijn, 2008).
func addInTiles(dst [][]float64, m strided, x [][]float64, tileRows int) {
	space := tileSpaces.Get().(*tileSpace)
	defer tileSpaces.Put(space)
	rows, cols := len(dst[len(dst)-1])/Width, len(x[0])/Width
	for k := 0; k < cols; k += tileCols {
		for i := 0; i < rows; i += tileRows {
			tile := m.tile(i, k, min(tileRows, rows-i), min(tileCols, cols-k), space)
			for p := range dst {
				next := someRows(x[0], k+tileCols, tileCols)
				if p+1 < len(x) {
					next = someRows(x[p+1], k, tileCols)
				}
				product(someRows(dst[p], i, tileRows), tile, someRows(x[p], k, tileCols), next, 1)
			}
		}
	}
}

// tile returns the part of M from entry (i, k) on. It is a copy in space if M's own stride collides.
func (m strided) tile(i, k, rows, cols int, space *tileSpace) strided {
	const stride = tileCols + Width
	m.a = m.a[i*m.rowStride+k*m.colStride:]
	switch {
	case m.collidesSideBySide():
		for row := range rows {
			copy(space[row*stride:], m.a[row*m.rowStride:][:cols])
		}
		return strided{space[:], stride, 1}
	case m.collidesInTurn():
		for col := range cols {
			copy(space[col*stride:], m.a[col*m.colStride:][:rows])
		}
		return strided{space[:], 1, stride}
	}
	return m
}

// someRows returns so many rows of a panel from first on, or those of them that it has.
func someRows(panel []float64, first, count int) []float64 {
	return panel[min(first*Width, len(panel)):min((first+count)*Width, len(panel))]
}

// AddSymmetricProduct is AddProduct for a symmetric M. With AVX-512 it reads about half of M.
func AddSymmetricProduct(dst, a, x []float64) {
	n := len(x) / Width
	addSymmetricProduct(dst[:n*Width], a[:n*n], x[:n*Width])
}

func addSymmetricProductGo(dst, a, x []float64) { AddProduct(dst, a, len(x)/Width, 1, x) }
