package optimum

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
	"richex/internal/problems"
)

// With a kinked loss and an l2 term, x = −Aᵀy/(n·l2) for the multipliers y, and the best y for one row has a closed
// form. Dual coordinate ascent (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008) takes those steps in random order.
// On large data it finds the rows on their kinks far sooner than Newton's method, and often all the digits too.
//
// An l1 term soft-thresholds that x, and so does an l1 ball, at a level that is found between sweeps.
// A coordinate without enough of an l2 term is pulled towards its last value, as in the proximal point method.
// So in general x = soft(v, l1/ρ), with v = pull − Aᵀy/(n·ρ).

const (
	minAscentSide  = 1000 // rows and columns, below which Newton's method is quick anyway
	finalViolation = 64   // in units of the rounding in a score
	maxOvershoot   = 0.5  // beyond the exact step, as a share of it; anything below 1 still gains
	rowsAhead      = 4    // that are being loaded into cache
	stepWork       = 400  // of a step, for each class, beside reading its row

	// All rows are checked again after each stage: the work of stagePasses or, if more, stageShare of the work so far.
	stagePasses, stageShare = 30, 1.0 / 16
	weakening               = 1.05 // of the pull, from one stage to the next

	// Newton's method typically needs so many passes and factors to finish.
	newtonPasses, newtonFactors = 300, 20
	// Ascent crawls if it takes more than passesPerDigit. With a pull, it does if newtonPasses leave it above roughGap:
	// on text, they leave under 1e-3 if few weights are away from 0, and over 2e-2 if there are about as many as rows.
	passesPerDigit, roughGap = 500, 0.01
)

// An ascent is the state of dual coordinate ascent. Its multipliers are the loss's slopes.
type ascent struct {
	*lagrangian
	lanes      int       // kernel.Width with several classes, as a row reads panels faster; else 1
	x, v       []float64 // the same, unless there is an l1 term
	anchor     []float64 // the x that v is pulled to, if there is an l1 term
	rho        float64   // ρ: the l2 term plus the pull
	level      float64   // of the soft threshold, times ρ
	stepWork   float64
	relaxation float64     // the step, as a multiple of the exact one
	squares    []float64   // of the rows' norms
	active     []activeRow // the rows that may still move
	sums       []float64   // of each class's multipliers
	u, low     []float64   // scratch for one row's classes
	rng        *rand.Rand
}

// ascends reports whether ascent is likely to pay. On dense data, Newton's method is about as quick.
func ascends(p *problems.Linear, g penalty) bool {
	a, sparse := p.A.(*matrix.Sparse)
	return isKinked(p.Loss) && (g.thresholds || g.prox == nil && p.L2 > 0) && sparse && min(a.Rows, a.Cols) >= minAscentSide
}

func newAscent(lg *lagrangian) *ascent {
	a := &ascent{
		lagrangian: lg, lanes: 1, relaxation: 1, rho: lg.p.L2, level: lg.penalty.l1, squares: make([]float64, lg.n),
		active: make([]activeRow, 0, lg.n), sums: make([]float64, lg.classes),
		u: kernel.Make(kernel.Padded(lg.classes)), low: make([]float64, lg.classes),
		rng: rand.New(random.Source(0, "ascent")),
	}
	size, readings := lg.d, 2*entryWork(lg.p.A)
	if lg.classes > 1 {
		a.lanes, size, readings = width, lg.columns*kernel.Padded(lg.classes), 2*float64(kernel.Padded(lg.classes))
	}
	meanSquare, _ := lg.overRows(func(first, end int) (sum, _ float64) {
		for i := first; i < end; i++ {
			_, values := lg.p.A.Row(i)
			a.squares[i] = kernel.Dot(values, values)
			sum += a.squares[i]
		}
		return sum, 0
	})
	a.x = kernel.Make(size)
	a.v = a.x
	if lg.penalty.thresholds {
		a.v, a.anchor = kernel.Make(size), kernel.Make(size)
		// With this ρ, a step on a typical row moves its multiplier by its residual over the size of a target.
		a.rho = max(a.rho, meanSquare/(float64(lg.n)*lg.loss.targetSize), tiny)
		readings += 2 * entryWork(lg.p.A) * float64(lg.classes)
	}
	a.stepWork = stepWork*float64(lg.classes) + readings*float64(lg.p.A.Entries())/float64(lg.n)
	return a
}

// ascend goes on from the start, x = 0, until only rounding is left or Newton's method would be quicker.
// It returns its last candidate, where it leaves the lagrangian, and the best that it has seen.
func ascend(lg *lagrangian, start candidate) (last, best candidate) {
	a, x := newAscent(lg), kernel.Make(lg.d)
	violation, best := a.check(x), start
	for a.pays(violation/lg.loss.targetSize, best.gap/(best.value+tiny)) {
		final := finalViolation * eps * (lg.loss.targetSize + lg.termSize(x))
		lg.noteError(violation / final)
		if violation <= final {
			break
		}
		end := lg.work + max(stagePasses*lg.pass, stageShare*lg.work)
		for violation > final && lg.work < end && !lg.spent() {
			before := violation
			violation = a.sweep(before)
			a.relaxation = 1 + maxOvershoot*min(violation/before, 1) // the slower it falls, the more it pays
			a.moveAnchor()
		}
		if a.anchor != nil { // the gap then rises and falls
			a.export(x)
			best = best.with(a.certify(slices.Clone(x)))
			a.weaken()
		}
		violation = a.check(x)
	}
	last = a.certify(x)
	last.converged = last.excess <= maxExcess && last.gap <= finalViolation*last.rounding
	lg.stiffness = min(max(lg.loss.targetSize/violation, 1), warmStiffness)
	return last, best.with(last)
}

// certify assesses x with the multipliers of the l1 term, ρ·(v − x).
func (a *ascent) certify(x []float64) candidate {
	if e := a.envelope; e != nil {
		e.level = a.level
		e.restore(x)
		for j := range e.dual {
			e.dual[j] = a.rho * (a.v[a.place(j)] - a.x[a.place(j)])
		}
	}
	return a.assess(x)
}

// pays reports whether to go on, given the violation and the gap, each as a share of its scale.
// If a factor fits, Newton's method can finish in a known amount of work. Otherwise it does better only where
// ascent crawls, as on columns of very unequal size.
func (a *ascent) pays(violation, gap float64) bool {
	free := a.d
	if a.anchor != nil {
		free = floats.Count(func(v float64) bool { return v != 0 }, a.x)
	}
	rank := len(a.active) // of Newton's W
	if a.classes > 1 {
		rank = floats.Count(func(y float64) bool { return 0 < y && y < 1 }, a.loss.slopes)
	}
	size := min(rank, free)
	handOver := min(newtonPasses*a.pass+newtonFactors*decompositionWork(float64(size)), a.budget/2)
	digits := max(-math.Log10(min(violation, gap)), 1)
	crawls := a.work > passesPerDigit*a.pass*digits
	if a.anchor != nil { // a linear program gains its later digits slowly, and Newton's method none without a factor
		crawls = a.work > newtonPasses*a.pass && gap > roughGap
	}
	return !a.spent() && !crawls && (a.work < handOver || size > maxFactorSize(a.p.A))
}

// scale is what a multiplier adds to v, in units of its row.
func (a *ascent) scale() float64 { return -1 / (float64(a.n) * a.rho) }

// weaken lowers ρ. A weaker pull moves x more and y less, and leaves y nearer to a point of the dual.
func (a *ascent) weaken() {
	rho := max(a.rho/weakening, a.p.L2)
	kernel.Combine(a.v, kernel.Splat(a.rho/rho), a.v, kernel.Splat(1-a.rho/rho), a.anchor)
	a.rho = rho
	a.thresholdAll()
}

// place is where coordinate j is in a.x.
func (a *ascent) place(j int) int {
	class, column := j/a.columns, j%a.columns
	return (class/a.lanes*a.columns+column)*a.lanes + class%a.lanes
}

// moveAnchor pulls v to the current x: the pull is (1 − l2/ρ)·anchor.
func (a *ascent) moveAnchor() {
	for c, j := range a.intercepts { // the sum of the multipliers is how far each is from its anchor
		k := a.place(j)
		a.v[k] += a.scale() * a.sums[c]
		a.x[k] = a.v[k]
	}
	if a.anchor == nil {
		return
	}
	a.thresholdAll()
	kernel.Add(a.anchor, kernel.MinusOne, a.x)
	for _, j := range a.intercepts {
		a.anchor[a.place(j)] = 0
	}
	kernel.Add(a.v, kernel.Splat(a.p.L2/a.rho-1), a.anchor)
	copy(a.anchor, a.x)
	a.thresholdAll()
	a.work += rowWork * float64(a.d)
}

// thresholdAll sets x from v. Over an l1 ball, it first finds the level that takes x into the ball.
func (a *ascent) thresholdAll() {
	if set := a.penalty.set; set != nil {
		copy(a.x, a.v)
		set.Project(a.x)
		a.level = a.rho * floats.Distance(a.x, a.v, math.Inf(1))
		a.work += proxWork * float64(a.d)
		return
	}
	kernel.Clip(a.x, kernel.One, a.v, kernel.Splat(-a.level/a.rho), kernel.Splat(a.level/a.rho))
	kernel.Combine(a.x, kernel.One, a.v, kernel.MinusOne, a.x)
	a.freeIntercepts()
}

// freeIntercepts undoes the threshold on the intercepts.
func (a *ascent) freeIntercepts() {
	for _, j := range a.intercepts {
		a.x[a.place(j)] = a.v[a.place(j)]
	}
}

// threshold sets x from v on some columns.
func (a *ascent) threshold(columns []int32) {
	if a.anchor == nil {
		return
	}
	x, v, level := a.x, a.v, a.level/a.rho
	for c := range a.classes {
		first := c/width*width*a.columns + c%width
		for _, j := range columns {
			k := first + int(j)*a.lanes
			x[k] = v[k] - min(max(v[k], -level), level)
		}
	}
	a.freeIntercepts()
}

// export sets x to the current point.
func (a *ascent) export(x []float64) {
	for c := range a.classes {
		kernel.Lane(x[c*a.columns:][:a.columns], a.x[c/width*width*a.columns:], a.lanes, c%width)
	}
}

// check sets x, and returns the largest violation over all rows. It makes active those that it could move.
func (a *ascent) check(x []float64) (worst float64) {
	l := a.loss
	for c := range a.classes {
		if a.intercepts != nil {
			a.sums[c] = floats.SumCompensated(l.slopes[c*a.n:][:a.n])
		}
	}
	a.export(x)
	if a.classes > 1 {
		l.place(x)
	} else { // unlike a pass, this shares out the rows of wide data too
		a.overRows(func(first, end int) (_, _ float64) {
			for i := first; i < end; i++ {
				columns, values := a.p.A.Row(i)
				l.u[i] = kernel.SparseDot(columns, values, x)
			}
			return 0, 0
		})
		a.work += a.pass
	}
	l.subtractTargets(l.u)
	slacks := l.u[:a.n] // each takes the place of its row's first residual
	for i := range slacks {
		violation, slack := rowViolation(l.u[i], l.slopes[i], l.low[i], l.high[i])
		if a.classes > 1 {
			violation, slack = a.classViolation(i, l.u[i:], a.n)
		}
		worst, slacks[i] = max(worst, violation), slack
	}
	a.active = a.active[:0]
	for i, slack := range slacks {
		if slack <= worst {
			columns, values := a.p.A.Row(i)
			// The exact step on yᵢ is σ times its residual, with σ = n·ρ/‖aᵢ‖².
			sigma := min(float64(a.n)*a.rho/a.squares[i], maxSquare)
			row := activeRow{columns, values, i, a.p.B[i], l.slopes[i], l.low[i], l.high[i], sigma}
			a.active = append(a.active, row)
		}
	}
	return worst
}
