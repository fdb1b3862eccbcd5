package analysis

import (
	"slices"
	"strings"

	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/results"
)

// SummaryTable is the closing table of the summary's curves. Its notes end with the Diagnoses.
func SummaryTable(summary *results.Summary) tabulate.Table {
	main := MainQuantity(summary)
	t := tabulate.Table{
		Title: summary.Title,
		Columns: []tabulate.Column{
			{Name: "run"}, {Name: "estimate"},
			{Name: "best at", Numeric: true, Optional: true},
			{Name: "final " + string(main), Numeric: true},
			{Name: "squared bias", Numeric: true, Optional: true},
			{Name: "variance", Numeric: true, Optional: true},
			{Name: "risk", Numeric: true, Optional: true},
			{Name: "leave-one-out", Numeric: true, Optional: true},
			{Name: "test loss", Numeric: true, Optional: true},
			{Name: "slope", Numeric: true},
			{Name: "slope over", Numeric: true, Optional: true},
			{Name: "gain", Numeric: true, Optional: true},
			{Name: "at equal cost", Numeric: true, Optional: true},
			{Name: "speed-up", Numeric: true, Optional: true},
			{Name: "overtakes at", Numeric: true, Optional: true},
			{Name: "effect", Optional: true},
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
		finals := finalCells(c, main)
		var parameter string
		var status []string
		if c.FromGrid && c.Parameter != nil {
			parameter = run.ParameterName + " " + tabulate.Short(*c.Parameter)
		}
		gain := tabulate.Number(c.Gain, tabulate.Ratio)
		if gain != "" {
			gain = Bound(c.GainBound).Sign() + gain
		}
		if UsesOracle(c) {
			status = append(status, Oracle)
		}
		if c.Status != results.Complete {
			status = append(status, c.Status)
		}
		t.Rows = append(t.Rows, []string{
			c.Run, NameIn(run, c.Estimator, c.Order), parameter,
			finals[main], finals[Bias], finals[Variance], finals[Risk], finals[LeaveOneOut], finals[TestLoss],
			tabulate.Number(c.Slope, tabulate.Hundredths), slopeRange(c), gain, tabulate.Number(c.EqualCostGain, tabulate.Ratio),
			tabulate.Number(c.Speedup, tabulate.Ratio), tabulate.Number(c.OvertakesAt, tabulate.Short),
			c.Effect, strings.Join(status, ", "),
		})
	}
	t.Notes = append(notes(summary), Diagnoses(summary)...)
	return t
}

// finalCells writes each quantity that a curve has at its end: a mean with its standard error, or else the floor.
func finalCells(c results.Curve, main Quantity) map[Quantity]string {
	cells := map[Quantity]string{Variance: tabulate.Number(c.Variance, tabulate.Scientific)}
	write := func(q Quantity, mean *float64, style func(float64) string) {
		cells[q] = tabulate.Number(mean, style)
		if standardError, known := c.StandardErrors[string(q)]; known && mean != nil {
			cells[q] = tabulate.PlusMinus(cells[q], standardError)
		}
	}
	write(Gap, c.FinalGap, tabulate.Scientific)
	write(TestLoss, c.TestLoss, fourDigits)
	write(Bias, c.Bias, tabulate.Scientific)
	if c.Bias != nil && c.BiasFloor != nil && *c.Bias <= *c.BiasFloor {
		cells[Bias] = UpperBound.Sign() + tabulate.Scientific(*c.BiasFloor)
	}
	switch by := Quantity(c.By); {
	case by != main:
		write(by, c.Final, fourDigits)
	case c.Final != nil && (c.Status == results.AtFloor || c.FinalGap != nil && *c.FinalGap < *c.Final):
		cells[main] = UpperBound.Sign() + tabulate.Scientific(*c.Final)
	default:
		write(main, c.Final, tabulate.Scientific)
	}
	return cells
}

// Oracle marks a row whose parameter could not be chosen in practice, and OracleNote explains it.
const (
	Oracle     = "oracle"
	OracleNote = Oracle + ": the grid's best value is picked knowing the truth, and the search is not charged."
)

// UsesOracle reports whether a curve's parameter is picked with the true gap or the true risk.
func UsesOracle(c results.Curve) bool { return c.FromGrid && Quantity(c.By) != LeaveOneOut }

func slopeRange(c results.Curve) string {
	if len(c.SlopeRange) != 2 {
		return ""
	}
	if c.K == 0 {
		return span("lambda", &c.SlopeRange[0], &c.SlopeRange[1])
	}
	return span(K, &c.SlopeRange[0], &c.SlopeRange[1])
}

// span writes a range of x, of which either end may be open.
func span(x string, from, to *float64) string {
	low, high := tabulate.Number(from, tabulate.Short), tabulate.Number(to, tabulate.Short)
	switch {
	case from == nil && to == nil:
		return "all " + x
	case to == nil:
		return x + " ≥ " + low
	case from == nil:
		return x + " ≤ " + high
	}
	return x + " " + low + " to " + high
}

func fourDigits(v float64) string { return tabulate.Significant(v, 4) }

// A note is shown if it applies to any curve.
type note struct {
	text    string
	applies func(results.Curve) bool
}

func notesOn(curves []results.Curve, notes []note) (texts []string) {
	for _, n := range notes {
		if slices.ContainsFunc(curves, n.applies) {
			texts = append(texts, n.text)
		}
	}
	return texts
}

func hasStatus(status string) func(results.Curve) bool {
	return func(c results.Curve) bool { return c.Status == status }
}

func hasEffect(effect string) func(results.Curve) bool {
	return func(c results.Curve) bool { return c.Effect == effect }
}

// notes explains the columns that need it.
func notes(summary *results.Summary) []string {
	cost := "passes over the data"
	if summary.Data.Samples == 0 {
		cost = "number of gradients"
	}
	notes := notesOn(summary.Curves, []note{
		{"±: the standard error of the mean over the repeats.", func(c results.Curve) bool { return c.StandardErrors != nil }},
		{"squared bias: from x* to the mean of the repeats' estimates. ≤ gives the floor that noise sets.",
			func(c results.Curve) bool { return c.Bias != nil }},
		{OracleNote, UsesOracle},
		{results.Unresolved + ": the gap is below the error of the optimum, which is too large to show convergence.", hasStatus(results.Unresolved)},
		{results.Rebounded + ": the curve had been far lower, and rose again. A slope is that of its descent.", hasStatus(results.Rebounded)},
		{"gain: how many times lower the " + string(MainQuantity(summary)) + " is than the run's plain estimate's, at the last k.",
			func(c results.Curve) bool { return c.Gain != nil && c.K > 0 }},
		{"at equal cost: the gain, had it stopped when it had cost as much as the plain estimate does in all.",
			func(c results.Curve) bool { return c.EqualCostGain != nil }},
		{"speed-up: how many times sooner, in cost, it reaches the floor than the plain estimate. It then decides the effect.",
			func(c results.Curve) bool { return c.Speedup != nil }},
		{results.WithinNoise + ": the repeats disagree on which is lower.", hasEffect(results.WithinNoise)},
		{results.Unsteady + ": the last checkpoints disagree on which is lower.", hasEffect(results.Unsteady)},
		{results.Undecided + ": both reach the floor, and the checkpoints do not show which is first.", hasEffect(results.Undecided)},
		{results.HelpedAtEqualK + ": it costs more for each iteration, and at equal cost it is no lower.", hasEffect(results.HelpedAtEqualK)},
		{"overtakes at: the " + cost + " from which it stays ahead at equal cost.",
			func(c results.Curve) bool { return c.OvertakesAt != nil }},
		{"ridge: lambda is chosen by the risk or the leave-one-out loss, and never by held-out rows.",
			func(c results.Curve) bool { return c.By == string(Risk) || c.By == string(LeaveOneOut) }},
		{"ridge: the gain is in what chooses lambda.",
			func(c results.Curve) bool { return c.K == 0 && c.Gain != nil }},
		{"ridge: in these saved results the held-out rows chose lambda, so their loss is too low. " +
			"Run it again for a fair test.",
			func(c results.Curve) bool { return c.By == string(TestLoss) }},
		{"ridge: the slope is of the gap against lambda.",
			func(c results.Curve) bool { return c.K == 0 && c.Slope != nil }},
	})
	if note := Uncertified(summary); note != "" {
		notes = append(notes, note)
	}
	return notes
}

// ClaimsTable sets theory beside measurement.
func ClaimsTable(title string, verdicts []Verdict) tabulate.Table {
	t := tabulate.Table{
		Title: title,
		Columns: []tabulate.Column{
			{Name: "claim"}, {Name: "theory", Optional: true},
			{Name: "accepted", Numeric: true}, {Name: "measured", Numeric: true}, {Name: "verdict"},
		},
		Records: verdicts,
	}
	for _, v := range verdicts {
		bound := func(v float64) string { return tabulate.Significant(v, 6) }
		least, most := tabulate.Number(v.AtLeast, bound), tabulate.Number(v.AtMost, bound)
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
		measured := v.Bound.Sign() + tabulate.Number(v.Measured, tabulate.Ratio)
		t.Rows = append(t.Rows, []string{v.Claim, v.Theory, accepted, measured, outcome})
	}
	return t
}

// WithRanges adds to a table of claims, before its last column, what each claim measures and over which range.
func WithRanges(t tabulate.Table, claims []config.Claim) tabulate.Table {
	at := len(t.Columns) - 1
	t.Columns = slices.Insert(t.Columns, at, tabulate.Column{Name: "as"})
	for i := range t.Rows {
		var claim config.Claim // a sweep's later cells may have more claims than its first
		if i < len(claims) {
			claim = claims[i]
		}
		text := claim.Measure
		if claim.Against != nil && text == "slope" {
			text += " difference"
		} else if claim.Against != nil {
			text += " ratio"
		}
		if claim.Measure != "final" && claim.X != "" || claim.To != nil {
			text += ", " + strings.Replace(span(claim.X, claim.From, claim.To), "all "+Parameter, "whole grid", 1)
		}
		t.Rows[i] = slices.Insert(t.Rows[i], at, text)
	}
	return t
}
