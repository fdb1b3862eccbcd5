package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"richex/internal/analysis/tabulate"
	"richex/internal/extrap"
	"richex/internal/results"
)

// A Finding says in words what extrapolation did for one run.
type Finding struct {
	Run            string
	Helped, Harmed bool // some estimate did
	Verdict        string
	Evidence       []string // sentences
}

// A trial is one extrapolated curve of one setting.
type trial struct{ results.Curve }

func trialsOf(summary *results.Summary) (trials []trial) {
	for _, c := range summary.Curves {
		if extrapolated(c.Estimator) {
			trials = append(trials, trial{c})
		}
	}
	return trials
}

// Findings has one for each run of an experiment, or of the settings of a sweep. Those that extrapolate come first.
func Findings(settings ...*results.Summary) []Finding {
	var runs []results.Run
	trials := map[string][]trial{}
	for _, summary := range settings {
		for _, run := range summary.Runs {
			if !slices.ContainsFunc(runs, func(known results.Run) bool { return known.Name == run.Name }) {
				runs = append(runs, run)
			}
		}
		for _, t := range trialsOf(summary) {
			trials[t.Run] = append(trials[t.Run], t)
		}
	}
	var findings, others []Finding
	for _, run := range runs {
		if trials[run.Name] == nil {
			others = append(others, baseline(run, settings))
		} else {
			findings = append(findings, finding(run, trials[run.Name], settings))
		}
	}
	return append(findings, others...)
}

func finding(run results.Run, trials []trial, settings []*results.Summary) Finding {
	swept := len(settings) > 1
	some := func(effect string) bool {
		return slices.ContainsFunc(trials, func(t trial) bool { return t.Effect == effect })
	}
	f := Finding{Run: run.Name, Helped: some(results.Helped), Harmed: some(results.Harmed)}
	var verdict string
	switch {
	case f.Helped && f.Harmed:
		verdict = "helped in some cases and harmed in others"
	case f.Helped:
		verdict = "helped"
	case f.Harmed:
		verdict = "harmed"
	case some(results.HelpedAtEqualK):
		verdict = "did not repay its cost"
	case some(results.Tied) || some(results.WithinNoise) || some(results.Unsteady):
		verdict = "made no clear difference"
	default:
		verdict = "cannot be judged"
	}
	f.Verdict = fmt.Sprintf("Extrapolation over %s %s.", cmp.Or(run.Over, "its parameter"), verdict)
	for _, group := range alike(trials, swept) {
		f.Evidence = append(f.Evidence, sentence(group, trials, swept))
	}
	if !swept && standing(settings[0], run.Name, results.Last, trials) == ahead {
		f.Evidence = append(f.Evidence, "The last iterate, with no averaging, ends lower than any of these.")
	}
	return f
}

// alike groups the trials that one sentence can describe: the orders of an estimator or, in a sweep, the settings of an order.
func alike(trials []trial, swept bool) (groups [][]trial) {
	for _, t := range trials {
		i := slices.IndexFunc(groups, func(group []trial) bool {
			other := group[0]
			return other.Estimator == t.Estimator && (!swept || other.Order == t.Order) &&
				other.Effect == t.Effect && other.wording() == t.wording()
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], t)
	}
	slices.SortStableFunc(groups, func(a, b []trial) int {
		return cmp.Compare(b[0].Estimator, a[0].Estimator) // which puts Richardson first
	})
	return groups
}

// wording is what the trial did, with # in place of its factor.
func (t trial) wording() string {
	quantity := strings.NewReplacer(string(LeaveOneOut), "leave-one-out loss", "_", " ").Replace(t.By)
	if t.K > 0 {
		quantity = "final " + quantity
	}
	switch {
	case t.Status == results.Diverged && t.Effect == "":
		return "diverged, and the plain estimate failed too"
	case t.Status == results.Diverged:
		return "diverged, where the plain estimate did not"
	case t.Status == results.Infeasible:
		return "ended outside the feasible set"
	case t.Effect == results.Undecided:
		return "and the plain estimate both reached the floor, and the checkpoints do not show which was first"
	case t.Effect == "" || t.Gain == nil && t.Speedup == nil:
		return "has no end that can be compared with the plain estimate's"
	case t.Effect == results.WithinNoise:
		return "differed by no more than the noise"
	case t.Effect == results.Unsteady:
		return "was lower at some of the last checkpoints and higher at others"
	case t.Speedup != nil && t.Effect == results.Tied:
		return "reached the floor at about the same cost"
	case t.Speedup != nil && t.Effect == results.Helped:
		return "reached the floor # times sooner"
	case t.Speedup != nil:
		return "reached the floor # times later"
	case t.Effect == results.Tied:
		return "left the " + quantity + " about the same"
	case t.Effect == results.Harmed:
		return "made the " + quantity + " # times higher"
	}
	return "made the " + quantity + " # times lower"
}

// A factor is a ratio that may be only a lower bound.
type factor struct {
	value   float64
	atLeast bool
}

// factor is the size of the trial's effect, which is above 1 whether it helped or harmed.
func (t trial) factor() factor {
	ratio := *cmp.Or(t.Speedup, t.Gain)
	return factor{max(ratio, 1/ratio), t.Speedup == nil && t.GainBound != ""}
}

func (f factor) String() string {
	if f.atLeast {
		return "at least " + tabulate.Ratio(f.value)
	}
	return tabulate.Ratio(f.value)
}

// sentence describes a group of a run's trials.
func sentence(group, all []trial, swept bool) string {
	first, wording := group[0], group[0].wording()
	var factors, atEqualCost []factor
	for _, t := range group {
		if strings.Contains(wording, "#") {
			factors = append(factors, t.factor())
		}
		if t.EqualCostGain != nil && t.Effect != results.WithinNoise && t.Effect != results.Unsteady {
			atEqualCost = append(atEqualCost, factor{value: *t.EqualCostGain})
		}
	}
	text := subject(group) + " " + strings.Replace(wording, "#", amounts(factors, swept), 1)
	if len(atEqualCost) == len(group) {
		gain := "a gain of "
		if first.Effect == results.HelpedAtEqualK {
			gain = "a gain of only "
		}
		text += " (at equal cost, " + gain + amounts(atEqualCost, swept) + ")"
	}
	if swept {
		others := slices.DeleteFunc(slices.Clone(all), func(t trial) bool { return t.Estimator != first.Estimator || t.Order != first.Order })
		text = fmt.Sprintf("In %d of %d settings, %s", len(group), len(others), text)
	}
	return text + "."
}

// subject names the estimator of a group, with its orders.
func subject(group []trial) string {
	estimator := group[0].Estimator
	initial, size := utf8.DecodeRuneInString(estimator)
	name := strings.ToUpper(string(initial)) + estimator[size:]
	var orders []string
	for _, t := range group {
		orders = append(orders, strconv.Itoa(t.Order))
	}
	orders = slices.Compact(orders)
	switch {
	case !extrap.HasOrder(estimator):
		return name
	case len(orders) == 1:
		return name + " of order " + orders[0]
	}
	return name + " of orders " + enumerate(orders)
}

// amounts lists the factors or, over the settings of a sweep, gives their range.
func amounts(factors []factor, swept bool) string {
	if swept && len(factors) > 0 {
		byValue := func(a, b factor) int { return cmp.Compare(a.value, b.value) }
		ends := []string{slices.MinFunc(factors, byValue).String(), slices.MaxFunc(factors, byValue).String()}
		return strings.Join(slices.Compact(ends), " to ")
	}
	var texts []string
	for _, f := range factors {
		texts = append(texts, f.String())
	}
	if len(slices.Compact(slices.Clone(texts))) == 1 {
		return texts[0]
	}
	return enumerate(texts)
}

// enumerate writes "a, b and c".
func enumerate(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// baseline describes a run that has no extrapolated curve.
func baseline(run results.Run, settings []*results.Summary) Finding {
	f := Finding{Run: run.Name, Verdict: "It is not extrapolated."}
	if run.Over != "" {
		f.Verdict = "It ended before it could be extrapolated."
	}
	var wins, draws int
	for _, summary := range settings {
		switch standing(summary, run.Name, results.Plain, trialsOf(summary)) {
		case ahead:
			wins++
		case level:
			draws++
		}
	}
	say := func(count int, text string) {
		if len(settings) > 1 {
			text += fmt.Sprintf(" in %d of %d settings", count, len(settings))
		}
		if count > 0 {
			f.Evidence = append(f.Evidence, text+".")
		}
	}
	say(wins, "It ends lower than every extrapolated estimate")
	say(draws, "It ends about as low as the best extrapolated estimate")
	return f
}

// How an estimate can end beside its rivals.
const (
	behind = iota // or it cannot be compared
	level
	ahead
)

// standing compares the final value of one estimate of a run with those of the rivals that have a sound one.
func standing(summary *results.Summary, run, estimator string, rivals []trial) int {
	sound := func(c results.Curve) bool { return c.Final != nil && c.Status != results.Infeasible }
	i := slices.IndexFunc(summary.Curves, func(c results.Curve) bool { return c.Run == run && c.Estimator == estimator })
	if i < 0 || !sound(summary.Curves[i]) {
		return behind
	}
	c := summary.Curves[i]
	rivals = slices.DeleteFunc(slices.Clone(rivals), func(t trial) bool { return !sound(t.Curve) || t.By != c.By })
	switch {
	case len(rivals) == 0 || slices.ContainsFunc(rivals, func(t trial) bool { return clearlyBelow(t.Curve, c) }):
		return behind
	case slices.ContainsFunc(rivals, func(t trial) bool { return !clearlyBelow(c, t.Curve) }):
		return level
	}
	return ahead
}

// clearlyBelow reports whether a ends below b by the leastEffect, and by more than their noise.
func clearlyBelow(a, b results.Curve) bool {
	const reach = 2 // standard errors, as in a 95% interval
	high, low := *a.Final+reach*a.StandardErrors[a.By], *b.Final-reach*b.StandardErrors[b.By]
	return FinalBound(b) != UpperBound && leastEffect*high <= low
}

// Caveats says how the Findings of these settings must be read.
func Caveats(settings ...*results.Summary) []string {
	var curves []results.Curve
	for _, summary := range settings {
		for _, t := range trialsOf(summary) {
			curves = append(curves, t.Curve)
		}
	}
	return notesOn(curves, []note{
		{"Each estimate is compared with the plain one of its own run. A difference below 10% counts as none.",
			func(results.Curve) bool { return true }},
		{"Where both reach the floor, which is the least error that can be measured, the costs of getting there are compared.",
			func(c results.Curve) bool { return c.Speedup != nil }},
		{"Some curves left the floor again, so their final values say little.",
			func(c results.Curve) bool { return c.Speedup != nil && c.Status == results.Rebounded }},
		{"The floor is high, because the optimum is known only roughly.", hasStatus(results.Unresolved)},
		{"A higher order costs more for each iteration. At equal cost it stops earlier, and a gain below 1 is a loss.",
			func(c results.Curve) bool { return c.EqualCostGain != nil }},
		{"Each estimate has the best value of its grid, picked knowing the truth, and the search is not charged.", UsesOracle},
		{"Some best values lie at the grid's edge, so a wider grid could change the result.", hasStatus(results.AtEdge)},
	})
}
