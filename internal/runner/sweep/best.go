package sweep

import (
	"math"

	"richex/internal/analysis"
	"richex/internal/results"
)

// The ranks of a row among its rivals: the rows that measure the same problem by the same quantity.
const (
	best        = "best"                   // lowest, in a table of one problem
	lowestOfOne = "lowest for its problem" // in a table of several
	tied        = "tied"
)

const rankingNote = "best, lowest: in final value, of the rows in which no cell diverged. tied: several are lowest, up to rounding. " +
	"The gaps of different problems rank nothing."

// ranks gives the rank of each row that has one, by its index.
func ranks(rows []row) map[int]string {
	type contest struct{ problem, by string }
	contests, problems := map[contest][]int{}, map[string]bool{}
	for i, r := range rows {
		c := contest{r.problem, r.By}
		contests[c] = append(contests[c], i)
		problems[r.problem] = true
	}
	ranks := map[int]string{}
	for _, rivals := range contests {
		leaders := lowest(rows, rivals)
		for _, i := range leaders {
			switch {
			case len(leaders) > 1:
				ranks[i] = tied
			case len(problems) == 1:
				ranks[i] = best
			case len(rivals) > 1:
				ranks[i] = lowestOfOne
			}
		}
	}
	return ranks
}

// lowest lists the rivals that may have the lowest final value: those within rounding of it, and those that are only
// known to lie below a floor. Rows that are infeasible, or in which a cell diverged, are left out.
func lowest(rows []row, rivals []int) (found []int) {
	var sound []int
	least, rounding := math.Inf(1), 0.0
	for _, i := range rivals {
		r := rows[i]
		diverged := r.statuses[keyOf(r.Curve)][results.Diverged] > 0
		if r.Final != nil && r.Status != results.Infeasible && !diverged {
			sound = append(sound, i)
			least = min(least, *r.Final)
		}
		rounding = max(rounding, r.summary.Optimum.Floor)
	}
	for _, i := range sound {
		if *rows[i].Final <= least+rounding || analysis.FinalBound(rows[i].Curve) == analysis.UpperBound {
			found = append(found, i)
		}
	}
	return found
}
