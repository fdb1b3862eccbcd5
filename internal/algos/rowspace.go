package algos

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// On wide data a linear formula steps in α, where x = Aᵀα, with the margins AAᵀα.
//
// If some rows depend on others, as with duplicates or centred columns, then many α give the same x. The slopes at the
// optimum lie in the null space of Aᵀ, so α would grow along it for ever, and its rounding would reach the margins.
// A long run therefore keeps α on a basis of the rows, and folds the other rows' slopes onto that basis.

const (
	// safeGrowth is how many times its natural size α may get. The margins then keep half their digits,
	// and the gap, which is quadratic in their error, keeps all.
	safeGrowth = 1 << 26
	// foldTolerance is the relative error that folding may cause in a gradient. It is the rounding of a basis whose
	// Gram matrix has the condition number safeGrowth, ε·√safeGrowth, with a margin of 5.
	foldTolerance = 1e-11
)

// mayDrift reports whether α can grow beyond safeGrowth. No stable linear method takes it further than k² times
// one step (Markov's inequality for polynomials), and an l2 term holds it within R2/l2 of them.
func mayDrift(p *problems.Linear, iterations int) bool {
	k := float64(iterations)
	return k*k > safeGrowth && p.Op.MeanRowSquare > safeGrowth*p.L2
}

// A dependence says how some rows of the data follow from the others. The zero value has no such rows.
type dependence struct {
	rows []int
	// Row j of relations is a vector r with Aᵀr = 0. It is −1 at rows[j], and 0 at the other dependent rows.
	relations *matrix.Dense
}

// findDependence splits the rows into a well-conditioned basis and the rest. It fails if some row is nearly,
// but not quite, a combination of the others: the rows' space is then too inexact for a long run.
func findDependence(env *Env, gram *matrix.Dense) (d dependence, ok bool) {
	factor, basis, rest := pivotedCholesky(env.Context, gram)
	if len(rest) == 0 {
		return d, true
	}
	d = dependence{rest, matrix.NewDense(len(rest), gram.Rows)}
	for j, row := range rest {
		if env.Context.Err() != nil {
			return d, false
		}
		// Back substitution writes the factor's row as a combination of those of the basis.
		_, relation := d.relations.Row(j)
		_, left := factor.Row(row)
		for i, pivot := range slices.Backward(basis) {
			_, pivotRow := factor.Row(pivot)
			relation[pivot] = left[i] / pivotRow[i]
			kernel.Add(left[:i], kernel.Splat(-relation[pivot]), pivotRow[:i])
		}
		relation[row] = -1
	}
	return d, d.holds(env)
}

// pivotedCholesky factors a Gram matrix as F·Fᵀ. It takes into the basis the row that is furthest, for its length,
// from those before, until the rest are within 1/√safeGrowth of their span. Row basis[i] of F ends at column i.
func pivotedCholesky(ctx context.Context, gram *matrix.Dense) (factor *matrix.Dense, basis, rest []int) {
	n := gram.Rows
	factor = matrix.NewDense(n, n)
	outside := make([]float64, n) // the share of each row's squared norm that the basis does not explain
	for i := range n {
		rest = append(rest, i)
		if gram.Data[i*n+i] > 0 {
			outside[i] = 1
		}
	}
	for len(rest) > 0 && ctx.Err() == nil {
		pivot := slices.MaxFunc(rest, func(a, b int) int { return cmp.Compare(outside[a], outside[b]) })
		if outside[pivot] < 1.0/safeGrowth {
			break
		}
		rest = slices.DeleteFunc(rest, func(i int) bool { return i == pivot })
		column := len(basis)
		pivotRow := factor.Data[pivot*n:][:column]
		length := math.Sqrt(outside[pivot] * gram.Data[pivot*n+pivot])
		factor.Data[pivot*n+column] = length
		for _, i := range rest {
			entry := (gram.Data[pivot*n+i] - kernel.Dot(factor.Data[i*n:][:column], pivotRow)) / length
			factor.Data[i*n+column] = entry
			if entry != 0 {
				outside[i] -= entry * entry / gram.Data[i*n+i]
			}
		}
		basis = append(basis, pivot)
	}
	return factor, basis, rest
}

// holds tests the relations on the data itself, since its Gram matrix cannot show an error below √ε.
// One random combination of them stands for all (Freivalds, 1977).
func (d dependence) holds(env *Env) bool {
	p, rng := env.Linear, rand.New(rand.NewPCG(1, 1))
	combination, norms := kernel.Make(len(p.B)), p.Op.RowNorms()
	for j, row := range d.rows {
		if norms[row] > 0 {
			d.relations.AddRow(combination, (1+rng.Float64())/norms[row], j)
		}
	}
	_, columns := p.A.Dims()
	residual := kernel.Make(columns)
	p.Op.MulTransposed(env.Pool, residual, combination)
	return kernel.Norm(residual) <= foldTolerance*math.Sqrt(float64(len(d.rows)))
}

// fold moves the dependent rows' coefficients onto the basis, which leaves Aᵀα as it is.
// alpha holds a vector or a panel for each class, and scratch is as long.
func (d dependence) fold(alpha []float64, width int, scratch []float64) {
	if len(d.rows) == 0 {
		return
	}
	n, moved := d.relations.Cols, scratch[:len(d.rows)*width]
	for ofClass := range slices.Chunk(alpha, n*width) {
		for j, row := range d.rows {
			copy(moved[j*width:][:width], ofClass[row*width:])
		}
		if width == 1 {
			kernel.AddRows(ofClass, d.relations.Data, n, moved)
		} else {
			kernel.AddProduct(ofClass, d.relations.Data, 1, n, moved)
		}
	}
}

// A rowSpaceBatch steps in α, and is seen as x = Aᵀα.
type rowSpaceBatch struct {
	*lockstep
	problem *problems.Linear
}

func (b rowSpaceBatch) Iterate(dst []float64, t int) { b.lift(dst, t, b.lockstep.Iterate) }
func (b rowSpaceBatch) Sum(dst []float64, t int)     { b.lift(dst, t, b.lockstep.Sum) }

func (b rowSpaceBatch) lift(dst []float64, t int, read func([]float64, int)) {
	alpha := make([]float64, b.problem.Scores()*len(b.problem.B))
	read(alpha, t)
	b.problem.Stack().MulTransposed(nil, dst, alpha)
}
