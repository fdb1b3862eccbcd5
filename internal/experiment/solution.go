package experiment

import (
	"fmt"

	"richex/internal/results"
)

// chooseSolutions keeps the best feasible estimate of this checkpoint. The objective favours the least
// regularisation, so a direct method that has nothing else to go by gives each λ's plain estimate.
func (t *track) chooseSolutions(readings []reading) {
	t.Solutions, t.Best = nil, nil
	var best *reading
	for i := range readings {
		r := &readings[i]
		by, score := criterion(&r.row)
		switch {
		case r.row.Violation > 0 || t.spoiled(r):
		case t.method.Direct && by == "objective":
			if r.order == 0 {
				t.addSolution(fmt.Sprintf("%s lambda=%v", t.run.Name, r.parameter), r)
			}
		case best == nil:
			best = r
		default:
			if _, lowest := criterion(&best.row); score < lowest {
				best = r
			}
		}
	}
	if best != nil {
		by, _ := criterion(&best.row)
		t.addSolution(t.run.Name, best)
		t.Best = &results.Best{Estimator: best.estimator, Order: best.order, Parameter: optional(best.row.Parameter), Repeat: best.row.Repeat, By: by}
	}
}

func criterion(row *results.Row) (name string, score float64) {
	switch {
	case finite(row.TestLoss):
		return "test_loss", row.TestLoss
	case finite(row.Bias):
		return "risk", row.Bias + row.Variance
	}
	return "objective", row.Objective
}

func (t *track) addSolution(name string, r *reading) {
	x := make([]float64, t.in.features())
	t.form(x, r)
	t.Solutions = append(t.Solutions, results.Solution{Name: name, X: x})
}
