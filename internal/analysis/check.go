package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// The outcomes of a claim.
const (
	Holds        = "holds"
	Fails        = "fails"
	Inconclusive = "inconclusive"
)

// A Verdict is what the results say about a claim.
type Verdict struct {
	Claim    string   `json:"claim"`
	Theory   string   `json:"theory"`
	AtLeast  *float64 `json:"at_least,omitempty"`
	AtMost   *float64 `json:"at_most,omitempty"`
	Measured *float64 `json:"measured"`
	Bound    Bound    `json:"bound,omitempty"` // set if noise hides a value behind Measured
	Outcome  string   `json:"verdict"`
	Reason   string   `json:"reason,omitempty"` // why it is inconclusive
}

// Check holds the results against each claim.
func Check(res *results.Results, claims []config.Claim) []Verdict {
	if len(claims) == 0 {
		return nil
	}
	runs := Arrange(res)
	verdicts := make([]Verdict, len(claims))
	for i, claim := range claims {
		verdicts[i] = judge(runs, claim)
	}
	return verdicts
}

func judge(runs []*Run, claim config.Claim) Verdict {
	v := Verdict{Claim: claim.Claim, Theory: claim.Theory, AtLeast: claim.AtLeast, AtMost: claim.AtMost, Outcome: Inconclusive}
	value, bound, err := evaluate(runs, claim)
	if err == nil && !kernel.Finite(value) {
		err = errors.New("the ratio divides by 0")
	}
	if err != nil {
		v.Reason = err.Error()
		return v
	}
	v.Measured, v.Bound = &value, bound
	least, most := value, value // that the truth may be
	switch bound {
	case UpperBound:
		least = 0
	case LowerBound:
		most = math.Inf(1)
	}
	atLeast, atMost := orElse(claim.AtLeast, math.Inf(-1)), orElse(claim.AtMost, math.Inf(1))
	switch {
	case most < atLeast || least > atMost:
		v.Outcome = Fails
	case least >= atLeast && most <= atMost:
		v.Outcome = Holds
	default:
		v.Reason = errInNoise.Error()
	}
	return v
}

var errInNoise = errors.New("noise hides the bias; more repeats or iterations would show it")

// Unmet counts the verdicts that fail or are inconclusive.
func Unmet(verdicts []Verdict) (count int) {
	for _, v := range verdicts {
		if v.Outcome != Holds {
			count++
		}
	}
	return count
}

func orElse(v *float64, otherwise float64) float64 {
	if v == nil {
		return otherwise
	}
	return *v
}

// evaluate measures a claim. The value is only a bound if it rests on a bias in the noise, which counts as its floor.
func evaluate(runs []*Run, claim config.Claim) (float64, Bound, error) {
	line, err := trace(runs, claim, claim.Of)
	if err != nil {
		return 0, "", err
	}
	of, err := reduce(line, claim.Measure)
	var bound Bound
	if of.InNoise {
		bound = UpperBound
	}
	if err != nil || claim.Against == nil {
		return of.Y, bound, err
	}
	other, err := trace(runs, claim, *claim.Against)
	if err != nil {
		return 0, "", err
	}
	against, err := reduce(other, claim.Measure)
	if against.InNoise {
		bound = LowerBound
	}
	switch {
	case of.InNoise && against.InNoise:
		return 0, "", errInNoise
	case claim.Measure == "median":
		ratio, err := reduce(ratios(line, other), claim.Measure)
		return ratio.Y, bound, err
	case err != nil:
		return 0, "", err
	case claim.Measure == "slope":
		return of.Y - against.Y, "", nil
	case of.AtFloor && against.AtFloor && runs[0].summary.LooseOptimum():
		return 0, "", errors.New("the optimum is known too loosely to tell the curves apart")
	case of.AtFloor && against.AtFloor:
		return 0, "", errors.New("both curves are at the floor")
	}
	return of.Y / against.Y, bound, nil
}

// trace gives a curve of the claim within its range, provided that the run got through that range.
func trace(runs []*Run, claim config.Claim, curve config.Curve) (Line, error) {
	i := slices.IndexFunc(runs, func(r *Run) bool { return r.Name == curve.Run })
	if i < 0 {
		return nil, fmt.Errorf("there is no run %q", curve.Run)
	}
	run, estimator := runs[i], cmp.Or(curve.Estimator, Richardson)
	if curve.Estimator == "" && curve.Order == 0 {
		estimator = results.Plain
	}
	estimate := run.Estimate(estimator, curve.Order)
	if estimate == nil {
		return nil, fmt.Errorf("%s has no rows for %s", run.Name, NameIn(run.Run, estimator, curve.Order))
	}
	choice, err := run.choice(curve.Parameter)
	if err != nil {
		return nil, err
	}
	x, y := cmp.Or(claim.X, K), cmp.Or(Quantity(claim.Y), run.Main())
	from, to := orElse(claim.From, 0), orElse(claim.To, math.Inf(1))
	line := estimate.Line(x, y, choice)
	end := line.Last()
	switch {
	case !run.Has(y):
		return nil, fmt.Errorf("the %s of %s is not measured", y, run.Name)
	case !run.Spans(x) && x != K:
		return nil, fmt.Errorf("%s has no %s", run.Name, x)
	case run.Status == results.Failed:
		return nil, fmt.Errorf("%s failed", run.Name)
	case run.Status == results.Partial && (end == nil || x == Parameter || end.X < to):
		return nil, fmt.Errorf("%s was interrupted at k = %d", run.Name, run.Reached)
	case run.Status == results.Stopped && (end == nil || x != Parameter && claim.To != nil && end.X < to):
		return nil, fmt.Errorf("%s stopped at k = %d", run.Name, run.Reached)
	case x == Parameter && estimate.divergesWithin(from, to), x != Parameter && end != nil && end.Diverged && end.X <= to:
		return nil, fmt.Errorf("%s diverged", run.Name)
	}
	line = line.Within(from, to)
	if claim.Measure == "slope" && x != Parameter {
		line = line.descent()
	}
	return line, nil
}

func (s *Estimate) divergesWithin(from, to float64) bool {
	return slices.ContainsFunc(s.Run.Parameters, func(parameter float64) bool {
		_, diverges := s.divergesAt(parameter)
		return diverges && Point{X: parameter}.within(from, to)
	})
}

// choice reads the parameter of a claim's curve. A number must name a value of the grid, to three digits.
func (r *Run) choice(text string) (Choice, error) {
	const threeDigits = 5e-3
	switch text {
	case "", "best":
		return Best, nil
	case "schedule":
		if !r.Grid() || r.Smoothing == "" {
			return Best, fmt.Errorf("%s has no grid of smoothing parameters for a schedule", r.Name)
		}
		return Choice{Schedule: true}, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if nearest := r.Parameters[r.nearest(value)]; err != nil || !(math.Abs(nearest-value) <= threeDigits*math.Abs(value)) {
		return Best, fmt.Errorf("%s has no parameter %s; the nearest is %.4g", r.Name, text, nearest)
	}
	return At(value), nil
}

// reduce gives the measure of a line as a point's Y. The point is InNoise if the measure may truly be lower.
func reduce(line Line, measure string) (Point, error) {
	sound := line.Where(Point.Sound)
	switch {
	case len(line) == 0:
		return Point{}, errors.New("no points in the range")
	case measure == "slope":
		if slope, ok := line.Slope(); ok {
			return Point{Y: slope}, nil
		}
		return Point{}, fmt.Errorf("too few points to fit (%d usable of %d)", len(line.Where(Point.Fits)), len(line))
	case measure == "final" && line.Last().Sound():
		return *line.Last(), nil
	case measure == "final", len(sound) == 0:
		return Point{}, errors.New("the estimate is infeasible")
	}
	slices.SortFunc(sound, func(a, b Point) int { return cmp.Compare(a.Y, b.Y) })
	n := len(sound)
	inNoise := slices.ContainsFunc(sound, func(p Point) bool { return p.InNoise })
	switch {
	case measure == "lowest":
		return Point{Y: sound[0].Y, AtFloor: sound[0].AtFloor, InNoise: inNoise}, nil
	case measure == "highest":
		return sound[n-1], nil
	case n < minPoints:
		return Point{}, fmt.Errorf("too few points for a median (%d)", n)
	}
	return Point{Y: (sound[(n-1)/2].Y + sound[n/2].Y) / 2, InNoise: inNoise}, nil
}

// ratios divides line by other at equal X, except where both are at the floor.
func ratios(line, other Line) (ratios Line) {
	for _, p := range line.Where(Point.Sound) {
		if base, ok := other.at(p.X); ok && (!p.AtFloor || !base.AtFloor) {
			ratios = append(ratios, Point{X: p.X, Y: p.Y / base.Y})
		}
	}
	return ratios
}
