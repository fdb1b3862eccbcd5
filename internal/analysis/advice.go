package analysis

import (
	"fmt"
	"math"
	"slices"

	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/extrap/diagnosis"
	"richex/internal/problems/optimum"
	"richex/internal/results"
)

// A diagnosis is made without the optimum, so the measured curves overrule it:
// it only explains a gain that is missing, or suggests what has not been tried.

const (
	clearGain    = 1.2  // from which the table speaks for itself
	sameExponent = 0.15 // the relative difference within which a diagnosis cannot tell exponents apart
)

// Advise gives each run's diagnosis its advice.
func Advise(summary *results.Summary) {
	for _, run := range summary.Runs {
		if run.Diagnosis != nil {
			run.Diagnosis.Advice = advice(run, summary.Curves)
		}
	}
}

// Diagnoses has a line for each run of which there is something to say beyond the closing table.
func Diagnoses(summary *results.Summary) (lines []string) {
	for _, run := range summary.Runs {
		if text := advice(run, summary.Curves); text != "" {
			lines = append(lines, tabulate.OneLine(run.Name+": "+text))
		}
	}
	return lines
}

func advice(run results.Run, all []results.Curve) string {
	curves := slices.DeleteFunc(slices.Clone(all), func(c results.Curve) bool { return c.Run != run.Name })
	settled := func(c results.Curve) bool {
		return c.Estimator != results.Last && c.Status != results.Complete || c.Gain != nil && *c.Gain >= clearGain || c.OvertakesAt != nil
	}
	d := run.Diagnosis
	if d == nil || len(curves) == 0 || run.Status != results.Complete || slices.ContainsFunc(curves, settled) {
		return ""
	}
	tried := func(estimator string) bool {
		return slices.ContainsFunc(curves, func(c results.Curve) bool { return c.Estimator == estimator })
	}
	switch power := d.Behaviour == diagnosis.Power; {
	case run.Over == "" && power:
		return fmt.Sprintf(
			"its iterates near their limit like k^-%.2g; try extrapolate: {over: iterations, exponent: %.2[1]g}.",
			d.Exponent,
		)
	case run.Over != "iterations":
	case power && math.Abs(d.Exponent-run.Exponent) > sameExponent*run.Exponent:
		return fmt.Sprintf("its iterates near their limit like k^-%.2g; try exponent: %.2[1]g.", d.Exponent)
	case d.Behaviour == diagnosis.Geometric && !tried("anderson"):
		return "its error does not fall like a power of k, as Richardson assumes; try with: anderson."
	case d.Behaviour == diagnosis.Oscillating && !run.Average && run.Method != config.KindCommand:
		return "its iterates oscillate, so there is no direction to follow; try average: true."
	case d.Behaviour == diagnosis.Noisy:
		return "its iterates are noisy, and extrapolation over iterations amplifies noise."
	}
	return ""
}

// Uncertified says where the optimum comes from if it has no certificate, and is "" if it has one.
func Uncertified(summary *results.Summary) string {
	return map[string]string{
		optimum.Given:    "x* is the config's solution, and is not certified.",
		optimum.Searched: "x* comes from a local search, and is not certified.",
	}[summary.Optimum.Source]
}

var worseThanStart = map[Quantity]string{Gap: "above f(x0), where it started", Distance: "farther from x* than it started"}

// Warnings says what a user must not miss, even if the table goes unread.
func Warnings(summary *results.Summary) (warnings []string) {
	best := summary.Optimum
	if !best.Attained {
		warnings = append(warnings,
			"no minimiser exists, as some direction lowers the loss for ever. Gaps are to the infimum. Set problem.l2 to have one.")
	}
	if summary.LooseOptimum() {
		remedy := "Scaling the data or a larger problem.l2 makes it easier to find."
		if best.Source != "" {
			remedy = "Give problem.solution in full precision, if you know it."
		}
		warnings = append(warnings, fmt.Sprintf(
			"the optimum is known only to within %.2g, and smaller gaps cannot be measured. %s", best.Certificate, remedy))
	}
	for _, run := range summary.Runs {
		if run.Status == results.Stopped && run.Hint != "" {
			warnings = append(warnings, fmt.Sprintf("run %q stopped early: %s.", run.Name, run.Hint))
		}
		if !slices.ContainsFunc(summary.Curves, func(c results.Curve) bool {
			return c.Run == run.Name && c.Estimator == results.Plain && c.Status == results.AboveStart
		}) {
			continue
		}
		warning := fmt.Sprintf("run %q ends %s", run.Name, worseThanStart[MainQuantity(summary)])
		if run.Hint != "" {
			warning += ". Its step may be too large: " + run.Hint
		}
		warnings = append(warnings, warning+".")
	}
	return warnings
}
