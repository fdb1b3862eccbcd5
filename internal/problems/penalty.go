package problems

import (
	"math"

	"richex/internal/numeric/kernel"
)

// A Penalty is the non-smooth term g beside the loss: an l1 term, or the indicator of a set.
// Methods meet it through its proximal step alone.
type Penalty interface {
	// Prox moves each point of x to the y that minimises step·g(y) + ‖y − x‖²/2.
	// x is a vector if width is 1, and else a panel. scratch is at least as long.
	Prox(x []float64, width int, step *kernel.Lanes, scratch []float64)
}

// PenaltyOf returns the set's indicator, or else the l1 term. It is nil if there is neither.
func PenaltyOf(l1 float64, set Set) Penalty {
	switch {
	case set != nil:
		return Indicator{set}
	case l1 > 0:
		return L1(l1)
	}
	return nil
}

// L1 is its value times ‖x‖₁.
type L1 float64

// Prox is the soft threshold: x − clip(x, −level, level), with level = step·l1.
func (l1 L1) Prox(x []float64, _ int, step *kernel.Lanes, scratch []float64) {
	level := kernel.Scaled(float64(l1), step)
	kernel.Clip(scratch[:len(x)], kernel.One, x, kernel.Scaled(-1, level), level)
	kernel.Add(x, kernel.MinusOne, scratch)
}

// Indicator is 0 on a set, and infinite outside it.
type Indicator struct{ Set Set }

// Prox is the projection, whatever the step.
func (g Indicator) Prox(x []float64, width int, _ *kernel.Lanes, scratch []float64) {
	if width == 1 {
		g.Set.Project(x)
		return
	}
	point := scratch[:len(x)/width]
	for t := range width {
		kernel.Lane(point, x, width, t)
		g.Set.Project(point)
		kernel.SetLane(x, width, t, point)
	}
}

// Prox is the penalty's proximal step, which leaves an intercept as it is.
func (p *Linear) Prox(x []float64, width int, step *kernel.Lanes, scratch []float64) {
	for s := range p.spans(len(x), width) {
		p.Penalty.Prox(x[s.from:s.to], width, step, scratch)
	}
}

// L1 implements Objective.
func (p *Linear) L1() float64 { return weightOf(p.Penalty) }

// Set implements Objective.
func (p *Linear) Set() Set { return setOf(p.Penalty) }

func weightOf(g Penalty) float64 {
	weight, _ := g.(L1)
	return float64(weight)
}

func setOf(g Penalty) Set {
	indicator, _ := g.(Indicator)
	return indicator.Set
}

// addPenalty adds l1‖x‖₁ + (l2/2)‖x‖², for coordinates that lie stride apart.
func addPenalty(sum *kernel.Sum, x []float64, stride int, l1, l2 float64) {
	if l1 == 0 && l2 == 0 {
		return
	}
	for j := 0; j < len(x); j += stride {
		if size := math.Abs(x[j]); size != 0 { // wide data leaves most coordinates at 0
			sum.Add(size * (l1 + l2/2*size))
		}
	}
}

// penaltyTerms are what an oracle needs to add the l1 and l2 terms to a gradient.
type penaltyTerms struct {
	l1, l2    kernel.Lanes // l1 is 0 if the caller meets that term itself
	smoothing *Smoothing
	sharpness kernel.Lanes // 1/λ
}

func newPenaltyTerms(opts OracleOptions, l1, l2 float64) penaltyTerms {
	terms := penaltyTerms{l2: *kernel.Splat(l2), smoothing: quadratic, sharpness: *sharpest}
	if opts.Smoothing != nil {
		terms.smoothing = opts.Smoothing
		for t, lambda := range opts.Lambda {
			terms.sharpness[t] = min(1/lambda, sharpest[t])
		}
	}
	if !opts.SkipL1 {
		terms.l1 = *kernel.Splat(l1)
	}
	return terms
}
