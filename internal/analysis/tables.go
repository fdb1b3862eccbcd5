package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"richex/internal/results"
	"richex/internal/tabulate"
)

// SummaryTable is the closing table of the summary's curves. Its notes end with the Diagnoses.
func SummaryTable(summary *results.Summary) tabulate.Table {
	t := tabulate.Table{
		Title: summary.Title,
		Columns: []tabulate.Column{
			{Name: "run"}, {Name: "estimate"},
			{Name: "best at", Numeric: true, Optional: true},
			{Name: "final gap", Numeric: true},
			{Name: "risk", Numeric: true, Optional: true},
			{Name: "test loss", Numeric: true, Optional: true},
			{Name: "slope", Numeric: true},
			{Name: "gain", Numeric: true, Optional: true},
			{Name: "overtakes at", Numeric: true, Optional: true},
			{Name: "status", Optional: true},
		},
		Records: summary.Curves,
	}
	runs := map[string]results.Run{}
	for _, run := range summary.Runs {
		runs[run.Name] = run
	}
	for _, c := range summary.Curves {
		run := runs[c.Run]
		finals := map[Quantity]string{Gap: format(c.FinalGap, scientific)}
		if c.By != string(Gap) {
			finals[Quantity(c.By)] = format(c.Final, func(v float64) string { return significant(v, 4) })
		} else if c.Final != nil && c.FinalGap != nil && *c.FinalGap < *c.Final {
			finals[Gap] = "≤ " + scientific(*c.Final)
		}
		var parameter, status string
		if c.FromGrid && c.Parameter != nil {
			parameter = run.ParameterName + " " + short(*c.Parameter)
		}
		gain := format(c.Gain, ratio)
		if gain != "" {
			gain = map[string]string{"lower": "≥ ", "upper": "≤ "}[c.GainBound] + gain
		}
		if c.Status != results.Complete {
			status = c.Status
		}
		t.Rows = append(t.Rows, []string{
			c.Run, estimateName(c.Estimator, c.Order, run.Average), parameter, finals[Gap], finals[Risk], finals[TestLoss],
			format(c.Slope, hundredths), gain, format(c.OvertakesAt, short), status,
		})
	}
	t.Notes = append(notes(summary.Curves), Diagnoses(summary)...)
	return t
}

// Diagnoses says how each run's plain sequence behaves as k grows.
// The advice is about extrapolating over iterations, so a run that extrapolates over something else does not get it.
func Diagnoses(summary *results.Summary) (lines []string) {
	for _, run := range summary.Runs {
		d := run.Diagnosis
		if d == nil || !slices.ContainsFunc(summary.Curves, func(c results.Curve) bool { return c.Run == run.Name }) {
			continue
		}
		line := run.Name
		if d.Parameter != nil && slices.ContainsFunc(summary.Curves, func(c results.Curve) bool { return c.Run == run.Name && c.FromGrid }) {
			line += " at " + run.ParameterName + " " + short(*d.Parameter)
		}
		if line += ", as k grows: " + d.Behaviour + "."; run.Over == "" || run.Over == "iterations" {
			line += " " + d.Advice
		}
		lines = append(lines, tabulate.OneLine(line))
	}
	return lines
}

// notes explains the columns that need it.
func notes(curves []results.Curve) (notes []string) {
	for _, note := range []struct {
		text    string
		applies func(results.Curve) bool
	}{
		{"gain: how many times lower the gap is than the run's plain estimate's, at the last k.",
			func(c results.Curve) bool { return c.Gain != nil && c.K > 0 }},
		{"overtakes at: the passes over the data from which it stays ahead at equal cost.",
			func(c results.Curve) bool { return c.OvertakesAt != nil }},
		{"ridge: the gain is in risk or test loss where known; the slope is of the gap against lambda.",
			func(c results.Curve) bool { return c.K == 0 && c.Final != nil }},
	} {
		if slices.ContainsFunc(curves, note.applies) {
			notes = append(notes, note.text)
		}
	}
	return notes
}

// ClaimsTable sets theory beside measurement.
func ClaimsTable(title string, verdicts []Verdict) tabulate.Table {
	t := tabulate.Table{
		Title: title,
		Columns: []tabulate.Column{
			{Name: "claim"}, {Name: "theory", Optional: true}, {Name: "accepted", Numeric: true}, {Name: "measured", Numeric: true}, {Name: "verdict"},
		},
		Records: verdicts,
	}
	for _, v := range verdicts {
		bound := func(v float64) string { return significant(v, 6) }
		least, most := format(v.AtLeast, bound), format(v.AtMost, bound)
		accepted := least + " to " + most
		if least == "" {
			accepted = "≤ " + most
		} else if most == "" {
			accepted = "≥ " + least
		}
		outcome := v.Outcome
		if v.Reason != "" {
			outcome += ": " + v.Reason
		}
		t.Rows = append(t.Rows, []string{v.Claim, v.Theory, accepted, format(v.Measured, ratio), outcome})
	}
	return t
}

func format(v *float64, write func(float64) string) string {
	if v == nil {
		return ""
	}
	return write(*v)
}

func scientific(v float64) string { return fmt.Sprintf("%.2e", v) }

func hundredths(v float64) string { return fmt.Sprintf("%.2f", v) }

// ratio is short, but keeps the zeros of a value near 1, which would look exact without them.
func ratio(v float64) string {
	if size := math.Abs(v); size >= 1 && size < 10 {
		return hundredths(v)
	}
	return short(v)
}

func short(v float64) string { return significant(v, 3) }

// significant rounds v, and writes an exponent only where plain digits would be long.
func significant(v float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if size := math.Abs(rounded); size != 0 && (size < 1e-3 || size >= 1e6) {
		return strings.Replace(strconv.FormatFloat(rounded, 'e', -1, 64), "e+", "e", 1)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
