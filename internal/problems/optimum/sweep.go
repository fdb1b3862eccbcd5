package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
)

// This file takes the steps of dual coordinate ascent, one row at a time.

// An activeRow holds in one place all that a step on a loss of one score reads.
type activeRow struct {
	columns                []int32
	values                 []float64
	index                  int
	b, y, low, high, sigma float64
}

// rowViolation returns by how much a residual breaks the optimality conditions, or else by how much it would have to
// change for the multiplier y to move.
func rowViolation(residual, y, low, high float64) (violation, slack float64) {
	if y == high && residual > 0 || y == low && residual < 0 {
		return 0, math.Abs(residual)
	}
	return math.Abs(residual), 0
}

// classViolation is rowViolation for row i of several classes. Only those with a residual of 0 may have a probability.
func (a *ascent) classViolation(i int, residuals []float64, stride int) (violation, slack float64) {
	likely, truth := 0, int(a.p.B[i])
	slack = math.Inf(1)
	for c := range a.classes {
		if y := a.loss.slopes[c*a.n+i]; y > 0 || c == truth && y > -1 {
			violation, likely = max(violation, -residuals[c*stride]), likely+1
		} else {
			slack = min(slack, -residuals[c*stride])
		}
	}
	if likely > 1 {
		slack = 0
	}
	return violation, slack
}

// sweep steps on each active row, and drops those with more slack than limit, as LIBLINEAR's shrinking does.
// It returns the largest violation.
func (a *ascent) sweep(limit float64) (worst float64) {
	rows, kept := a.active, 0
	a.rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	step := a.step
	if a.classes > 1 {
		step = a.stepClasses
	}
	for k := range rows {
		if k+rowsAhead < len(rows) {
			kernel.PrefetchSparse(rows[k+rowsAhead].columns, rows[k+rowsAhead].values)
		}
		violation, slack := step(&rows[k])
		worst = max(worst, violation)
		if slack <= limit {
			rows[kept] = rows[k]
			kept++
		}
	}
	a.active = rows[:kept]
	a.work += a.stepWork*float64(len(rows)) + callWork
	a.noteWork()
	return worst
}

// step returns a row's violation and slack, and moves its multiplier to clip(y + σ·residual).
func (a *ascent) step(r *activeRow) (violation, slack float64) {
	residual := kernel.SparseDot(r.columns, r.values, a.x) - r.b
	violation, slack = rowViolation(residual, r.y, r.low, r.high)
	if violation == 0 {
		return 0, slack
	}
	y := min(max(r.y+a.relaxation*r.sigma*residual, r.low), r.high)
	kernel.SparseAdd(a.v, a.scale()*(y-r.y), r.columns, r.values)
	a.threshold(r.columns)
	a.sums[0] += y - r.y
	r.y, a.loss.slopes[r.index] = y, y
	return violation, 0
}

// stepClasses is step for several classes.
func (a *ascent) stepClasses(r *activeRow) (violation, slack float64) {
	slopes := a.loss.slopes[r.index:]
	for c := 0; c < a.classes; c += width {
		a.p.Op.RowsTimesPanel(a.u[c:][:width], r.index, a.x[c*a.columns:])
	}
	u := packed(a.u, 1, a.classes)
	a.loss.subtractTarget(u, 0, r.b)
	violation, slack = a.classViolation(r.index, u.data, 1)
	if violation == 0 {
		return 0, slack
	}
	for c, residual := range u.data {
		u.data[c], a.low[c] = slopes[c*a.n]+a.relaxation*r.sigma*residual, 0
	}
	a.low[int(r.b)] = -1
	u.shiftToZeroSum(packed(a.low, 1, a.classes), 1)
	for c, y := range u.data {
		y = max(y, a.low[c])
		change := y - slopes[c*a.n]
		u.data[c], slopes[c*a.n] = a.scale()*change, y
		a.sums[c] += change
	}
	for c := 0; c < a.classes; c += width {
		a.p.Op.AddRowsToPanel(a.v[c*a.columns:], r.index, a.u[c:][:width])
	}
	a.threshold(r.columns)
	return violation, slack
}
