package experiment

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"richex/internal/results"
)

// A shape is a kind of problem, and how a run meets it.
type shape struct {
	method, loss, term, smoothing string
	kinked, l1, set               bool
}

// accepted says which problems each method takes, written apart from the catalogue that it checks.
func (s shape) accepted() bool {
	nonSmooth := s.kinked || s.l1
	if s.smoothing != "" {
		takesSet := !s.set || s.method != "adam" && s.method != "adagrad"
		return nonSmooth && takesSet && !slices.Contains([]string{"subgradient", "sgd", "frank-wolfe", "ridge"}, s.method)
	}
	switch s.method {
	case "subgradient", "sgd":
		return true
	case "adagrad", "adam":
		return !s.l1 && !s.set
	case "frank-wolfe":
		return s.set && !nonSmooth
	case "ridge":
		return s.loss == "squared" && !s.l1 && !s.set
	}
	return !s.kinked
}

func (s shape) config() string {
	settings := map[string]string{"sgd": ", average: true, batch: 20, step: 1/R2/sqrt(k)", "ridge": ", lambda: 1e-6"}[s.method]
	if s.smoothing != "" {
		settings = ", lambda: 0.01, smoothing: " + s.smoothing
	}
	iterations := 4000
	if s.method == "svrg" && s.smoothing != "" { // its steps read one row, and are as short as that row is sharp
		iterations *= 15
	}
	return fmt.Sprintf(`data: {synthetic: {samples: 60, features: 4, decay: 0, signal: 2}}
problem: {loss: %s, %s}
iterations: %d
checkpoints: 8
runs: [{name: run, method: %s%s}]`, s.loss, s.term, iterations, s.method, settings)
}

func shapes() (all []shape) {
	cat := Catalogue()
	terms := []string{"l2: 0", "l2: 0.05", "l1: 0.03", "l1: 0.03, l2: 0.05"}
	terms = append(terms, "l2: 0.05, intercept: true", "l1: 0.03, intercept: true")
	for _, set := range cat.Sets {
		terms = append(terms, "constraint: {radius: 0.7, set: "+set+"}")
	}
	for _, method := range cat.Methods {
		for _, loss := range cat.Losses {
			for _, term := range terms {
				for _, smoothing := range append(cat.Smoothings, "") {
					all = append(all, shape{method.Name, loss.Name, term, smoothing, !loss.Smooth, strings.HasPrefix(term, "l1"), strings.HasPrefix(term, "constraint")})
				}
			}
		}
	}
	return all
}

func TestEveryMethodSolvesWhatItAcceptsAndRefusesTheRest(t *testing.T) {
	for _, s := range shapes() {
		t.Run(fmt.Sprint(s.method, " ", s.loss, " ", s.term, " ", s.smoothing), func(t *testing.T) {
			t.Parallel()
			if _, err := parse(s.config()); !s.accepted() {
				if err == nil || !strings.Contains(err.Error(), "test.yaml:5") {
					t.Errorf("want a refusal at the run's line, got %v", err)
				}
				return
			}
			e := load(t, s.config())
			r, err := e.Run(t.Context(), quietly(newStore(t)))
			if err != nil {
				t.Fatal(err)
			}
			best := r.Summary.Optimum
			if best.Certificate > 1e-10 || r.Summary.Status != results.Complete {
				t.Errorf("status %s, optimum %+v", r.Summary.Status, best)
			}
			for _, row := range r.Rows {
				if row.Gap < -best.Floor || row.Violation > 0 {
					t.Errorf("a point is below the optimum or outside the set: %+v", row)
				}
			}
			start := e.first.linear.Value(nil, e.first.problem.Start()) - best.Value
			if final := r.Rows[len(r.Rows)-1].Gap; !(final <= 0.1*start+1e-3) {
				t.Errorf("the gap went from %g to %g", start, final)
			}
		})
	}
}
