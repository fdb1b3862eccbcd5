package plotting

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// Label names a quantity on an axis.
func Label(q analysis.Quantity) string {
	if q.Definition() == nil {
		return string(q)
	}
	return chart.Math(q.Definition().Label)
}

func (v view) xLabel(r run) string {
	switch {
	case v.x == analysis.K:
		return chart.Math("iteration $k$")
	case v.x == analysis.Gradients:
		return r.costUnit() + ", for all runs of an estimate"
	case v.x == analysis.Seconds:
		return "seconds, for all of a run’s trajectories"
	case r.ParameterName == "step":
		return "step size " + r.letter()
	case r.ParameterName == "lambda" && r.Direct():
		return "regularisation " + r.letter()
	case r.ParameterName == "lambda" && r.Smoothing != "":
		return "smoothing " + r.letter()
	}
	return r.letter()
}

// costUnit is what the axis of gradients counts.
func (r run) costUnit() string {
	if r.res.Summary.Data.Samples == 0 {
		return "gradient evaluations"
	}
	return "passes over the data"
}

// symbol is the letter of the run's parameter, or else its name.
func (r run) symbol() string {
	return cmp.Or(map[string]string{"step": "γ", "lambda": "λ"}[r.ParameterName], r.ParameterName)
}

// letter is the symbol, in italics if it is not a name.
func (r run) letter() string {
	if r.symbol() == r.ParameterName {
		return r.ParameterName
	}
	return chart.Math("$" + r.symbol() + "$")
}

// heading is the run's name, with the rule of its step unless the name says it.
func (r run) heading() string {
	switch {
	case r.StepRule == "" || strings.Contains(r.label, r.StepRule):
		return r.label
	case strings.Contains(r.StepRule, "/"):
		return r.label + chart.Math(": step $"+strings.Replace(r.StepRule, "sqrt(k)", `\sqrt k`, 1)+"$")
	}
	return r.label + ": " + r.StepRule
}

func (g group) fileName() string {
	x := g.x
	if x == analysis.Parameter {
		parameter := g.subjects[0].ParameterName
		x = results.FileNames([]string{parameter})[parameter] // defaults numbers the figures if two then collide
	}
	name := strings.ReplaceAll(string(g.y), "_", "-") + "-vs-" + x
	switch {
	case g.linear:
		name += "-linear"
	case g.schedule:
		name += "-schedule"
	}
	return withSuffix(name, g.name)
}

func withSuffix(name, suffix string) string {
	if suffix == "" {
		return name
	}
	return name + "-" + suffix
}

// estimateLabel names an estimate in a legend.
func estimateLabel(e *analysis.Estimate) string {
	name := e.Name()
	switch {
	case e.Run.Continuation && !e.Extrapolates():
		return "restarts and warm starts"
	case !e.Extrapolates() || e.Estimator == "":
		return name
	}
	return strings.ToUpper(name[:1]) + strings.Replace(name[1:], " ", ", order ", 1)
}

// exponent sets a fraction as a superscript, unless it is 1.
func exponent(numerator, denominator int) string {
	if numerator == denominator {
		return ""
	}
	return chart.Math("$^{" + big.NewRat(int64(numerator), int64(denominator)).RatString() + "}$")
}

// warning names the runs that did not finish.
func warning(runs []run) string {
	var parts []string
	for _, r := range runs {
		var part string
		switch {
		case r.Status == results.Partial:
			part = fmt.Sprintf("%s is partial: interrupted at k = %d", r.label, r.Reached)
		case r.Status == results.Failed:
			part = fmt.Sprintf("%s failed after k = %d", r.label, r.Reached)
		case len(r.Divergences) > 0 && r.Grid():
			part = r.label + " diverged for some " + r.symbol()
		case len(r.Divergences) > 0:
			part = fmt.Sprintf("%s diverged at k = %d", r.label, r.Divergences[0].K)
		}
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

// label says what tells a trace from the panel's others: its run, its estimate and its parameter.
func (p panel) label(t trace) string {
	own := chart.Math(t.wish.Label)
	namesRun := t.baseline || len(p.subjects()) > 1 || !t.extrapolates() && len(p.runs()) > 1
	var parts []string
	switch {
	case own != "" && t.labelsRun:
		parts = []string{own, estimateLabel(t.estimate)}
	case own != "" && len(p.runs(func(other trace) bool { return other.wish == t.wish })) > 1:
		return t.label + ", " + own
	case own != "":
		return own
	case namesRun && len(t.Estimates) == 1:
		parts = []string{t.label}
	case namesRun:
		parts = []string{t.label, estimateLabel(t.estimate)}
	default:
		parts = []string{estimateLabel(t.estimate)}
	}
	if choice := p.choiceLabel(t); choice != "" {
		parts = append(parts, choice)
	}
	return strings.Join(parts, ", ")
}

// choiceLabel gives a trace's fixed or scheduled parameter or, against the parameter, its k if the axis has another.
func (p panel) choiceLabel(t trace) string {
	switch subjects := p.subjects(); {
	case len(subjects) == 0:
	case p.x == analysis.Parameter && t.Status != results.Diverged && !t.Direct() && t.LastK != subjects[0].LastK:
		return chart.Math("$k = " + chart.Number(float64(t.LastK), 12) + "$")
	case p.x == analysis.Parameter || !t.Grid():
	case t.choice.Fixed:
		return t.letter() + chart.Math("$ = "+chart.Number(t.Nearest(t.choice.Value), 3)+"$")
	case t.choice.Schedule:
		factor := ""
		if t.Schedule != 0 && t.Schedule != 1 {
			factor = chart.Number(t.Schedule, 3) + " "
		}
		return chart.Math("$λ = "+factor+"k$") + exponent(-2, t.estimate.Order+2)
	}
	return ""
}

// footnote says what a reader must know of a trace, whatever its label and with or without a title.
func (p panel) footnote(t trace) string {
	oracle := t.Grid() && t.choice == analysis.Best && (p.x != analysis.Parameter || t.baseline) && !t.Direct()
	switch {
	case t.Continuation:
		return chart.Math("Continuation in $λ$: our method, not Bach’s. Each curve is one trajectory, with no oracle.")
	case oracle && (p.wish.Draw == config.DrawPath || p.x == analysis.Parameter):
		return "An oracle picks the " + t.letter() + " that ends best, knowing the optimum."
	case oracle:
		return "An oracle picks the best " + t.letter() + chart.Math(" at each $k$, knowing the optimum.")
	}
	return ""
}

// remark says how to read a trace, where that is not the usual way.
func (p panel) remark(t trace) string {
	semiLog := p.linear && p.wish.Y.Scale != "linear" && !p.y.Definition().Linear
	switch {
	case t.baseline:
		return "Thin lines are runs without extrapolation, which the axes do not follow."
	case t.choice.Schedule:
		return "Each point is a run of k iterations with the λ of the grid that is nearest to the schedule's."
	case semiLog && p.x != analysis.Parameter:
		return "On these axes, linear convergence is a straight line."
	}
	return ""
}
