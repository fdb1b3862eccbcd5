package diagnosis

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"
)

// ErrTooFewTerms is the error of a request that more terms would meet.
var ErrTooFewTerms = errors.New("too few terms")

// A Result is the estimated limit of a sequence, and how it was found.
type Result struct {
	Diagnosis
	Estimator  string
	Order      int
	Logs       int       // so many of Richardson's first powers also came with a logarithmic factor
	Fitted     bool      // by least squares
	Limit      []float64 // nil if the terms diverge or have not settled, unless an estimator was asked for
	Error      float64   // estimates the Euclidean distance from Limit to the true limit
	LastError  float64   // the same for the last term
	From, To   float64   // the indices of the first and last terms that Limit draws on
	AtFloor    bool      // rounding allows no smaller error, however many terms follow
	Asymptotic bool      // the last terms converge at a steady order, as the estimator's model has them do

	verdict verdict
	options Options
	all     *series // with the terms that the verdict leaves out
}

// Memory is the bytes that Extrapolate needs, at most, beside the terms themselves.
func Memory(count, width int) float64 {
	return 8 * (float64(count)*float64(min(width, sketchWidth)+4) + 6*float64(width))
}

// Extrapolate estimates the limit of the terms, whose indices may have any order and spacing.
// It reads each term once, and then those that the estimate needs once more.
func Extrapolate(ctx context.Context, indices []float64, terms Terms, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	sorted, err := putInOrder(indices, terms, o)
	if err != nil {
		return nil, err
	}
	if o.Average && (sorted.repeated || o.Stderr != nil) {
		return nil, errors.New("running means cannot be taken of repeats, or of terms with standard errors")
	}
	if count := sorted.distinct(); count < (Options{Exponent: o.Exponent}).Fewest() {
		return nil, fmt.Errorf("%w: %d with distinct positive indices, and it takes at least %d, "+
			"or 2 with a known exponent", ErrTooFewTerms, count, FewestTerms)
	}
	s, err := readSeries(ctx, sorted, o)
	if err != nil {
		return nil, err
	}
	s, noise := s.pool(o.Stderr)
	v, err := decide(ctx, s, noise, o)
	if err != nil {
		return nil, err
	}
	return v.result(ctx, s, o)
}

// decide fits noisy measurements by least squares, and searches among the estimators for all other terms.
func decide(ctx context.Context, s *series, noise *measurements, o Options) (verdict, error) {
	mayFit := (o.With == "" || o.With == extrap.Richardson) && o.Order < s.len()
	if noise != nil && mayFit && !s.outruns(noise) {
		return s.fit(noise, o), nil
	}
	v := judgeAll(ctx, s, o)
	if noise == nil && s.toZero && v.dropped == 0 && !v.settled && v.gain(v.choice) < provenGain {
		noise = s.scatter()
	}
	if noise != nil && mayFit && (v.hasLimit() || !s.outruns(noise)) {
		return s.fit(noise, o), nil
	}
	if err := v.obey(o); err != nil {
		return v, err
	}
	if noise != nil { // an estimator that is no fit has at least the noise of the last term
		v.choice.error = max(v.choice.error, safety*noise.stderr[s.len()-1])
	}
	return v, nil
}

func (v verdict) result(ctx context.Context, all *series, o Options) (r *Result, err error) {
	c := v.choice
	r = &Result{
		Estimator: c.method.Estimator, Order: c.order, Logs: c.method.Logs, Fitted: v.measured != nil,
		From: v.index(c.nodes[0].first), To: v.index(c.nodes[len(c.nodes)-1].last),
		verdict: v, options: o, all: all,
	}
	r.Behaviour, r.Exponent, r.ExponentStep, r.Steadiness = v.behaviour, v.exponent, v.step, v.trend.steadiness
	if v.observed && v.preferred == nil { // the order took three terms
		r.From = v.index(min(c.nodes[0].first, v.len()-FewestTerms))
	}
	if v.hasLimit() || v.preferred != nil {
		if r.Limit, err = v.inFull(ctx, c); err != nil {
			return nil, err
		}
		if !kernel.AllFinite(r.Limit) {
			return nil, fmt.Errorf("the estimate by %s overflows", r.Estimator)
		}
		image, floor := make([]float64, v.width), max(v.roundingFloor(), v.shortfall())
		v.project(image, r.Limit)
		inUnits := func(e float64) float64 {
			return clamp(v.unit*max(e, floor), math.SmallestNonzeroFloat64, math.MaxFloat64)
		}
		r.Error, r.LastError = inUnits(c.error+vector.Distance(image, c.limit)), inUnits(v.final.error)
		if v.source.index(v.skipped+v.len()-1) != all.index(all.len()-1) {
			r.LastError = inUnits(vector.Distance(c.limit, all.last()))
		}
		r.Asymptotic = !r.Fitted && v.isAsymptotic()
		r.AtFloor = v.dropped > 0 || max(c.error, floor) < equalWithin*v.roundingFloor() && v.rounding.doubt == 0
	}
	r.Advice = r.advice()
	return r, ctx.Err()
}

// WithErrorAtLeast returns the result with no smaller error, as other evidence than its terms may call for.
func (r *Result) WithErrorAtLeast(least float64) *Result {
	wider := *r
	wider.Error, wider.LastError = max(r.Error, least), max(r.LastError, least)
	wider.Advice = wider.advice()
	return &wider
}

// inFull returns the candidate's estimate in the terms' own coordinates.
func (s *series) inFull(ctx context.Context, c *candidate) ([]float64, error) {
	if len(s.origin) == s.width {
		return floats.AddScaledTo(make([]float64, s.width), s.origin, s.unit, c.limit), nil
	}
	if !c.method.byCoordinate {
		return s.sum(ctx, c.nodes, c.weights())
	}
	nodes := make([]node, len(c.nodes))
	for i, n := range c.nodes {
		x, err := s.sum(ctx, c.nodes[i:i+1], []float64{1})
		if err != nil {
			return nil, err
		}
		nodes[i] = node{k: n.k, x: x}
	}
	limit, _ := c.method.apply(c.order, nodes)
	return limit, nil
}
