package experiment

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"richex/internal/extrap"
	"richex/internal/results"
)

const anytime = "{name: auto, method: accelerated, smoothing: %s, lambda: auto, extrapolate: {orders: [1, 2]}}"

func TestContinuationBeatsTheGridOnEveryKindOfKink(t *testing.T) {
	for i, problem := range []string{
		"{loss: hinge, l2: 0.01}", "{loss: absolute, l2: 0.01}", "{loss: squared, l1: 0.02}", "{loss: logistic, l1: 0.02}",
		"{loss: hinge, l1: 0.02}", "{loss: absolute, constraint: {set: l2-ball, radius: 0.5}}",
		"{loss: max-margin, l2: 0.05, intercept: true}", "{loss: softmax, l1: 0.02}", "{loss: squared, l1: 0.02, intercept: true}",
	} {
		for _, smoothing := range Catalogue().Smoothings {
			t.Run(problem+smoothing, func(t *testing.T) {
				t.Parallel()
				r := run(t, fmt.Sprintf("data: {synthetic: {samples: 50, features: 8}}\nproblem: %s\nseed: %d\ncheckpoints: 12\nruns: ["+anytime+
					", {name: grid, method: accelerated, smoothing: %[3]s, lambda: {from: 2^-18, to: 2, points: 20}, extrapolate: {orders: [1, 2]}}]",
					problem, i, smoothing))
				grid, floor := math.Inf(1), r.Summary.Optimum.Floor
				for _, row := range r.Rows {
					if row.Run == "grid" && row.K == 10000 && !(row.Violation > 0) {
						grid = min(grid, row.Gap)
					} else if row.Run == "auto" && (row.Gradients != float64(row.K) || row.Violation > 0 || row.Gap < -floor) {
						t.Errorf("a row is infeasible, or does not cost k: %+v", row)
					}
				}
				if ours, _ := find(t, r, "auto", extrap.Richardson, 1, 10000); ours.Gap > max(grid/5, 10*floor) {
					t.Errorf("order 1 ends at %g, and the grid at %g", ours.Gap, grid)
				}
			})
		}
	}
}

// Scaling the targets by s scales the absolute loss by s if l2 is divided by s, and the Lasso by s² if l1 is multiplied by it.
func TestContinuationDoesNotDependOnTheTargetsUnits(t *testing.T) {
	for problem, power := range map[string]float64{"{loss: absolute, l2: %[2]v}": 1, "{loss: squared, l1: %[1]v}": 2} {
		gapAt := func(s float64) float64 {
			row, _ := find(t, run(t, fmt.Sprintf("problem: "+problem+"\ndata: {synthetic: {samples: 60, features: 30, signal: %[3]v, noise: %[3]v}}"+
				"\niterations: 300\nruns: [%[4]s]", 0.02*s, 0.02/s, s, fmt.Sprintf(anytime, "quadratic"))), "auto", extrap.Richardson, 1, 300)
			return row.Gap / math.Pow(s, power)
		}
		for _, s := range []float64{0x1p-30, 0x1p30} {
			if got, want := gapAt(s), gapAt(1); !(math.Abs(got-want) < 1e-3*want) {
				t.Errorf("%s at scale %g: the gap is %g in the first units, for %g", problem, s, got, want)
			}
		}
	}
}

func TestContinuationResumesAtAnyIteration(t *testing.T) {
	e := load(t, smallData+"problem: {loss: hinge, l2: 0.1}\niterations: 150\ncheckpoints: 150\nruns: ["+fmt.Sprintf(anytime, "entropic")+"]")
	unbroken, err := e.Run(t.Context(), quietly(newStore(t)))
	if err != nil {
		t.Fatal(err)
	}
	store := newStore(t)
	for pieces := 1; ; pieces++ {
		ctx, interrupt := context.WithCancel(t.Context())
		r, _ := e.Run(ctx, Options{Store: store, Note: func(string) {}, SaveEvery: 1, Progress: func(phase string, _ float64) {
			if phase == PhaseRuns {
				interrupt()
			}
		}})
		interrupt()
		if r.Summary.Status == results.Complete {
			if pieces < 50 || fmt.Sprint(r.Rows) != fmt.Sprint(unbroken.Rows) {
				t.Errorf("the rows differ, or %d pieces are too few to tell", pieces)
			}
			return
		}
	}
}

func TestContinuationAtItsOptimumStaysFinite(t *testing.T) {
	r := run(t, "data: {synthetic: {samples: 5, features: 3, signal: 0, noise: 0}}\nproblem: {loss: absolute, l1: 1}\nruns: ["+fmt.Sprintf(anytime, "quadratic")+"]")
	if last := r.Rows[len(r.Rows)-1]; r.Summary.Status != results.Complete || last.K != 10000 || last.Gap != 0 {
		t.Errorf("%s: %+v", r.Summary.Status, last)
	}
}

func TestContinuationRefusesKeysThatItWouldIgnore(t *testing.T) {
	for _, keys := range []string{
		"method: gradient", "method: accelerated, average: true", "method: accelerated, step: 0.1", "method: accelerated, schedule: 2",
		"method: accelerated, extrapolate: iterations", "method: accelerated, extrapolate: {exponent: auto}", "method: ridge",
	} {
		if _, err := parse(smallData + "problem: {loss: squared, l1: 1}\nruns: [{lambda: auto, " + keys + "}]"); err == nil || !strings.Contains(err.Error(), "auto") {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
