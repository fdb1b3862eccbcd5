package plotting

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/results"
)

// describe says what was solved, and how well its optimum is known.
func describe(summary *results.Summary) []string {
	paragraphs := []string{describeProblem(summary)}
	switch {
	case summary.Problem.Loss == "": // x is as the formulas have it
	case summary.Solution.Units == results.PreparedUnits:
		paragraphs = append(paragraphs, "The weights in solution.csv apply to the rows after scaling, and not as they were read.")
	default:
		paragraphs = append(paragraphs, "The weights in solution.csv apply to the rows as they were read.")
	}
	return slices.Concat(paragraphs, []string{describeOptimum(summary)}, summary.Data.Notes)
}

func describeProblem(summary *results.Summary) string {
	data, problem := summary.Data, summary.Problem
	text := fmt.Sprintf("The %s loss", problem.Loss)
	if problem.Loss == "" {
		text = fmt.Sprintf("The problem below, in dimension %d", summary.Dimension())
	}
	add := func(applies bool, format string, values ...any) {
		if applies {
			text += fmt.Sprintf(format, values...)
		}
	}
	add(data.Samples > 0, " on %d samples of %d features", data.Samples, data.Features)
	add(data.TestSamples > 0, " (%d more held out)", data.TestSamples)
	add(len(data.Classes) > 0, ", in %d classes", len(data.Classes))
	add(problem.Intercept, ", with an intercept")
	add(problem.L1 > 0, ", with l1 = %g", problem.L1)
	add(problem.L2 > 0, ", with l2 = %g", problem.L2)
	add(problem.Set != "", ", over the %s of radius %g", problem.Set, problem.Radius)
	return text + "."
}

func describeOptimum(summary *results.Summary) string {
	optimum, uncertified := summary.Optimum, analysis.Uncertified(summary)
	switch {
	case optimum.NoValue:
		return "There is no objective, so estimates are judged by their distance to x*. " + uncertified
	case uncertified != "":
		return fmt.Sprintf("%s Gaps are to f(x*) = %.15g, whose error is estimated at %.1e.", uncertified, optimum.Value, optimum.Floor)
	case !optimum.Attained:
		return fmt.Sprintf("No minimiser exists. Gaps are to the infimum, f* = %.15g, with a certificate of %.1e.",
			optimum.Value, optimum.Certificate)
	}
	return fmt.Sprintf("The optimum is f* = %.15g, with a certificate of %.1e.", optimum.Value, optimum.Certificate)
}

// formulas lists those of a problem of one's own, each under its key. It is "" for a built-in loss.
func formulas(p config.Problem) string {
	if !p.IsOwn() {
		return ""
	}
	var params, parts []string
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		params = append(params, fmt.Sprintf("%s = %g", name, p.Params[name]))
	}
	add := func(key, lines string) {
		if lines != "" {
			parts = append(parts, strings.ReplaceAll(key+":\n"+strings.TrimSpace(lines), "\n", "\n  "))
		}
	}
	add("params", strings.Join(params, "\n"))
	add("define", string(p.Define))
	add("objective", string(p.Objective))
	add("start", string(p.Start))
	add("solution", string(p.Solution))
	return strings.Join(parts, "\n")
}
