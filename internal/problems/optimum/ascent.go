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
	s          *solver
	lanes      int       // kernel.Width with several classes, as a row reads panels faster; else 1
	x, v       []float64 // the same, unless there is an l1 term
	anchor     []float64 // the x that v is pulled to, if there is an l1 term
	rho        float64
	level      float64 // of the soft threshold, times ρ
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
	_, kinked := p.Loss.(problems.Smoothable)
	a, sparse := p.A.(*matrix.Sparse)
	return kinked && (g.thresholds || g.prox == nil && p.L2 > 0) && sparse && min(a.Rows, a.Cols) >= minAscentSide
}

func newAscent(s *solver) *ascent {
	a := &ascent{
		s: s, lanes: 1, relaxation: 1, rho: s.p.L2, level: s.penalty.l1, squares: make([]float64, s.n),
		active: make([]activeRow, 0, s.n), sums: make([]float64, s.classes),
		u: kernel.Make(kernel.Padded(s.classes)), low: make([]float64, s.classes),
		rng: rand.New(random.Source(0, "ascent")),
	}
	size, readings := s.d, 2*entryWork(s.p.A)
	if s.classes > 1 {
		a.lanes, size, readings = width, s.columns*kernel.Padded(s.classes), 2*float64(kernel.Padded(s.classes))
	}
	meanSquare, _ := s.overRows(func(first, end int) (sum, _ float64) {
		for i := first; i < end; i++ {
			_, values := s.p.A.Row(i)
			a.squares[i] = kernel.Dot(values, values)
			sum += a.squares[i]
		}
		return sum, 0
	})
	a.x = kernel.Make(size)
	if a.v = a.x; s.penalty.thresholds {
		a.v, a.anchor = kernel.Make(size), kernel.Make(size)
		a.rho = max(a.rho, meanSquare/(float64(s.n)*s.loss.unit), tiny)
		readings += 2 * entryWork(s.p.A) * float64(s.classes)
	}
	a.stepWork = stepWork*float64(s.classes) + readings*float64(s.p.A.Entries())/float64(s.n)
	return a
}

// ascend goes on from the start, x = 0, until only rounding is left or Newton's method would be quicker.
// It returns its last candidate, where it leaves the solver, and the best that it has seen.
func (s *solver) ascend(start candidate) (last, best candidate) {
	a, x := newAscent(s), kernel.Make(s.d)
	violation, best := a.check(x), start
	for a.pays(violation/s.loss.unit, best.gap/(best.value+tiny)) {
		final := finalViolation * eps * (s.loss.unit + s.termSize(x))
		if s.noteError(violation / final); violation <= final {
			break
		}
		end := s.work + max(stagePasses*s.pass, stageShare*s.work)
		for violation > final && s.work < end && !s.spent() {
			before := violation
			violation = a.sweep(before)
			a.relaxation = 1 + maxOvershoot*min(violation/before, 1) // the slower it falls, the more it pays
			a.moveAnchor()
		}
		if a.anchor != nil { // the gap then rises and falls
			a.export(x)
			best = best.with(a.assess(slices.Clone(x)))
			a.weaken()
		}
		violation = a.check(x)
	}
	last = a.assess(x)
	last.converged = last.excess <= maxExcess && last.gap <= finalViolation*last.rounding
	s.stiffness = min(max(s.loss.unit/violation, 1), warmStiffness)
	return last, best.with(last)
}

// assess is the solver's, with the multipliers of the l1 term.
func (a *ascent) assess(x []float64) candidate {
	if e := a.s.envelope; e != nil {
		e.level = a.level
		e.restore(x)
		for j := range e.dual {
			e.dual[j] = a.rho * (a.v[a.place(j)] - a.x[a.place(j)])
		}
	}
	return a.s.assess(x)
}

// pays reports whether to go on, given the violation and the gap, each as a share of its scale.
// If a factor fits, Newton's method can finish in a known amount of work. Otherwise it does better only where
// ascent crawls, as on columns of very unequal size.
func (a *ascent) pays(violation, gap float64) bool {
	s, free := a.s, a.s.d
	if a.anchor != nil {
		free = floats.Count(func(v float64) bool { return v != 0 }, a.x)
	}
	rank := len(a.active) // of Newton's W
	if s.classes > 1 {
		rank = floats.Count(func(y float64) bool { return 0 < y && y < 1 }, s.loss.slopes)
	}
	size := min(rank, free)
	handOver := min(newtonPasses*s.pass+newtonFactors*decompositionWork(float64(size)), s.budget/2)
	crawls := s.work > passesPerDigit*s.pass*max(-math.Log10(min(violation, gap)), 1)
	if a.anchor != nil { // a linear program gains its later digits slowly, and Newton's method none without a factor
		crawls = s.work > newtonPasses*s.pass && gap > roughGap
	}
	return !s.spent() && !crawls && (s.work < handOver || size > maxFactorSize(s.p.A))
}

// scale is what a multiplier adds to v, in units of its row.
func (a *ascent) scale() float64 { return -1 / (float64(a.s.n) * a.rho) }

// weaken lowers ρ. A weaker pull moves x more and y less, and leaves y nearer to a point of the dual.
func (a *ascent) weaken() {
	rho := max(a.rho/weakening, a.s.p.L2)
	kernel.Combine(a.v, kernel.Splat(a.rho/rho), a.v, kernel.Splat(1-a.rho/rho), a.anchor)
	a.rho = rho
	a.thresholdAll()
}

// place is where coordinate j is in a.x.
func (a *ascent) place(j int) int {
	class, column := j/a.s.columns, j%a.s.columns
	return (class/a.lanes*a.s.columns+column)*a.lanes + class%a.lanes
}

// moveAnchor pulls v to the current x.
func (a *ascent) moveAnchor() {
	for c, j := range a.s.intercepts { // the sum of the multipliers is how far each is from its anchor
		k := a.place(j)
		a.v[k] += a.scale() * a.sums[c]
		a.x[k] = a.v[k]
	}
	if a.anchor == nil {
		return
	}
	a.thresholdAll()
	kernel.Add(a.anchor, kernel.MinusOne, a.x)
	for _, j := range a.s.intercepts {
		a.anchor[a.place(j)] = 0
	}
	kernel.Add(a.v, kernel.Splat(a.s.p.L2/a.rho-1), a.anchor)
	copy(a.anchor, a.x)
	a.thresholdAll()
	a.s.work += rowWork * float64(a.s.d)
}

// thresholdAll sets x from v. Over an l1 ball, it first finds the level that takes x into the ball.
func (a *ascent) thresholdAll() {
	if set := a.s.penalty.set; set != nil {
		copy(a.x, a.v)
		set.Project(a.x)
		a.level = a.rho * floats.Distance(a.x, a.v, math.Inf(1))
		a.s.work += 8 * rowWork * float64(a.s.d)
		return
	}
	kernel.Clip(a.x, kernel.One, a.v, kernel.Splat(-a.level/a.rho), kernel.Splat(a.level/a.rho))
	kernel.Combine(a.x, kernel.One, a.v, kernel.MinusOne, a.x)
	a.freeIntercepts()
}

// freeIntercepts undoes the threshold on the intercepts.
func (a *ascent) freeIntercepts() {
	for _, j := range a.s.intercepts {
		a.x[a.place(j)] = a.v[a.place(j)]
	}
}

// threshold sets x from v on some columns.
func (a *ascent) threshold(columns []int32) {
	if a.anchor == nil {
		return
	}
	x, v, level := a.x, a.v, a.level/a.rho
	for c := range a.s.classes {
		first := c/width*width*a.s.columns + c%width
		for _, j := range columns {
			k := first + int(j)*a.lanes
			x[k] = v[k] - min(max(v[k], -level), level)
		}
	}
	a.freeIntercepts()
}

// export sets x to the current point.
func (a *ascent) export(x []float64) {
	for c := range a.s.classes {
		kernel.Lane(x[c*a.s.columns:][:a.s.columns], a.x[c/width*width*a.s.columns:], a.lanes, c%width)
	}
}

// check sets x, and returns the largest violation over all rows. It makes active those that it could move.
func (a *ascent) check(x []float64) (worst float64) {
	s, l := a.s, a.s.loss
	for c := range s.classes {
		if s.intercepts != nil {
			a.sums[c] = floats.SumCompensated(l.slopes[c*s.n:][:s.n])
		}
	}
	a.export(x)
	if s.classes > 1 {
		l.place(x)
	} else { // unlike a pass, this shares out the rows of wide data too
		s.overRows(func(first, end int) (_, _ float64) {
			for i := first; i < end; i++ {
				columns, values := s.p.A.Row(i)
				l.u[i] = kernel.SparseDot(columns, values, x)
			}
			return 0, 0
		})
		s.work += s.pass
	}
	l.subtractTargets(l.u)
	slacks := s.change[:s.n]
	for i := range slacks {
		violation, slack := judge(l.u[i], l.slopes[i], l.low[i], l.high[i])
		if s.classes > 1 {
			violation, slack = a.judgeClasses(i, l.u[i:], s.n)
		}
		worst, slacks[i] = max(worst, violation), slack
	}
	a.active = a.active[:0]
	for i, slack := range slacks {
		if slack <= worst {
			columns, values := s.p.A.Row(i)
			sigma := min(float64(s.n)*a.rho/a.squares[i], maxSquare)
			row := activeRow{columns, values, i, s.p.B[i], l.slopes[i], l.low[i], l.high[i], sigma}
			a.active = append(a.active, row)
		}
	}
	return worst
}
