package spectrum

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

const (
	width     = kernel.Width
	minScale  = 1e-50 // of a block, below which all of it deflates
	minShared = 64    // rows of a block that is worth sharing among workers
	maxLeaf   = 200   // rows of a block whose factors are faster multiplied out
)

// A tree is the eigenvectors of a tridiagonal matrix, by Cuppen's divide and conquer (1981). Only its smallest
// factors are multiplied out, so building it and applying it both cost the square of the size.
type tree struct {
	size      int
	halves    []*tree // none for a leaf
	rotations []rotation
	mixed     []int     // the coordinates that joining the halves changes
	vectors   []float64 // by rows, the eigenvectors among those
}

type rotation struct {
	i, j int
	c, s float64
}

// divide overwrites diagonal with the eigenvalues, in no order. Lanes 0 and 1 of the
// panel ends become the first and the last component of each eigenvector.
func divide(ctx context.Context, pool *parallel.Pool, diagonal, off, ends []float64) *tree {
	t := &tree{size: len(diagonal)}
	if t.size == 1 {
		ends[0], ends[1] = 1, 1
		return t
	}
	if t.size < minShared {
		pool = nil
	}
	// T is two blocks, plus ρ·z·zᵀ across the cut.
	cut := t.size / 2
	link := off[cut-1]
	diagonal[cut-1] -= math.Abs(link)
	diagonal[cut] -= math.Abs(link)
	edges := []int{0, cut, t.size}
	t.halves = make([]*tree, 2)
	pool.Do(2, func(h int) {
		t.halves[h] = divide(ctx, pool, diagonal[edges[h]:edges[h+1]], off[edges[h]:], ends[edges[h]*width:])
	})
	z := make([]float64, t.size)
	for i := range z {
		if end := ends[i*width:]; i < cut {
			z[i], end[1] = end[1]/math.Sqrt2, 0
		} else {
			z[i], end[0] = end[0]/math.Copysign(math.Sqrt2, link), 0
		}
	}
	t.deflate(diagonal, z, 2*math.Abs(link))
	poles, weights := make([]float64, len(t.mixed)), make([]float64, len(t.mixed))
	for k, i := range t.mixed {
		poles[k], weights[k] = diagonal[i], z[i]
	}
	var roots []float64
	roots, t.vectors = rankOneUpdate(ctx, pool, poles, weights, 2*math.Abs(link))
	for k, i := range t.mixed {
		diagonal[i] = roots[k]
	}
	t.join([][]float64{ends}, 0)
	if t.size > maxLeaf {
		for _, half := range t.halves {
			if half.size <= maxLeaf {
				half.multiplyOut()
			}
		}
	}
	return t
}

// multiplyOut turns the tree into a leaf.
func (t *tree) multiplyOut() {
	leaf := tree{size: t.size, vectors: make([]float64, t.size*t.size)}
	for i := range t.size {
		leaf.mixed = append(leaf.mixed, i)
	}
	panels := unitPanels(t.size, leaf.mixed)
	t.synthesise(panels, 0)
	unpack(leaf.vectors, 0, t.size, panels...)
	*t = leaf
}

// deflate leaves out of t.mixed each coordinate where z is negligible,
// or can be rotated into a neighbour with the same eigenvalue.
func (t *tree) deflate(values, z []float64, rho float64) {
	tolerance := 2 * eps * max(floats.Norm(values, math.Inf(1)), rho, minScale)
	for _, j := range ascending(values) {
		if rho*math.Abs(z[j]) <= tolerance {
			continue
		}
		if last := len(t.mixed) - 1; last >= 0 {
			i := t.mixed[last]
			norm := math.Hypot(z[i], z[j])
			c, s := z[j]/norm, -z[i]/norm
			if gap := values[j] - values[i]; math.Abs(gap*c*s) <= tolerance {
				t.rotations = append(t.rotations, rotation{i, j, c, s})
				values[i], values[j], z[j] = values[i]+gap*s*s, values[j]-gap*s*s, norm
				t.mixed = t.mixed[:last]
			}
		}
		t.mixed = append(t.mixed, j)
	}
}

func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

// analyse takes the panels' rows from first on to their coordinates along the eigenvectors.
func (t *tree) analyse(panels [][]float64, first int) {
	for h, half := range t.halves {
		half.analyse(panels, first+h*(t.size/2))
	}
	t.join(panels, first)
}

// join takes panels from the halves' eigenvectors to those of the whole.
func (t *tree) join(panels [][]float64, first int) {
	for _, panel := range panels {
		for _, r := range t.rotations {
			rotate(panel, first+r.i, first+r.j, r.c, r.s)
		}
	}
	t.mix(panels, first, len(t.mixed), 1)
}

// synthesise undoes analyse.
func (t *tree) synthesise(panels [][]float64, first int) {
	t.mix(panels, first, 1, len(t.mixed))
	for _, panel := range panels {
		for _, r := range slices.Backward(t.rotations) {
			rotate(panel, first+r.i, first+r.j, r.c, -r.s)
		}
	}
	for h, half := range t.halves {
		half.synthesise(panels, first+h*(t.size/2))
	}
}

// mixSpaces holds the scratch of mix, as *[]float64.
var mixSpaces = sync.Pool{New: func() any { return new([]float64) }}

// mix multiplies the mixed coordinates by t.vectors or, with the strides swapped, by its transpose.
func (t *tree) mix(panels [][]float64, first, rowStride, colStride int) {
	const fewRows = 4 * width // that are not 0, as in a panel of unit vectors. They are taken one by one
	size := len(t.mixed) * width
	spare := mixSpaces.Get().(*[]float64)
	defer mixSpaces.Put(spare)
	if len(*spare) < 2*len(panels)*size {
		*spare = kernel.Make(2 * len(panels) * size)
	}
	space := *spare
	results := space[len(panels)*size:][:len(panels)*size]
	clear(results)
	var sources, targets [][]float64
	for p, panel := range panels {
		from, to := space[p*size:][:size], results[p*size:][:size]
		filled := make([]int, 0, fewRows+1)
		for m, i := range t.mixed {
			*row(from, m) = *row(panel, first+i)
			if len(filled) <= fewRows && *row(from, m) != *kernel.Zero {
				filled = append(filled, m)
			}
		}
		if len(filled) > min(fewRows, len(t.mixed)/width) {
			sources, targets = append(sources, from), append(targets, to)
			continue
		}
		for _, m := range filled {
			kernel.AddProduct(to, t.vectors[m*colStride:], rowStride, colStride, row(from, m)[:])
		}
	}
	kernel.AddProducts(targets, t.vectors, rowStride, colStride, sources)
	for p, panel := range panels {
		for m, i := range t.mixed {
			*row(panel, first+i) = *row(results[p*size:], m)
		}
	}
}

func row(panel []float64, i int) *kernel.Lanes { return (*kernel.Lanes)(panel[i*width:]) }

func rotate(panel []float64, i, j int, c, s float64) {
	x, y := panel[i*width:][:width], panel[j*width:][:width]
	for t := range x {
		x[t], y[t] = c*x[t]+s*y[t], c*y[t]-s*x[t]
	}
}
