package sweep

import (
	"math"
	"slices"
	"strings"

	"richex/internal/analysis"
)

// What a row can be among those that judge the same problems by the same quantity.
const (
	best        = "best"                   // lowest, in a table of one problem
	lowestOfOne = "lowest for its problem" // in a table of several
	tied        = "tied"
)

const rankingNote = "best, lowest: in final value, of the rows in which no cell diverged. tied: several are lowest, up to rounding. " +
	"The gaps of different problems rank nothing."

// ranks gives the rank of each row that has one, by its index.
func (o *Overview) ranks(rows []group) map[int]string {
	type contest struct{ problems, by string }
	contests, problems := map[contest][]int{}, map[string]bool{}
	for i, row := range rows {
		c := contest{problemsOf(row), o.curves[row.outcomes[0].curve].by}
		contests[c], problems[c.problems] = append(contests[c], i), true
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

// problemsOf is equal for rows whose cells have the same data and problems.
func problemsOf(row group) string {
	var problems []string
	for _, out := range row.outcomes {
		problems = append(problems, out.problem)
	}
	slices.Sort(problems)
	return strings.Join(slices.Compact(problems), " ")
}

// lowest lists the rivals that may have the lowest final value: those within rounding of it, and those that are only
// known to lie below a floor. A row in which a cell diverged is out.
func lowest(rows []group, rivals []int) (found []int) {
	finals, least, rounding := map[int]pooled{}, math.Inf(1), 0.0
	for _, i := range rivals {
		if final := rows[i].pool(finalOf); final.Diverged == 0 && !math.IsNaN(final.median) {
			finals[i], least = final, min(least, final.median)
		}
		for _, out := range rows[i].outcomes {
			rounding = max(rounding, out.rounding)
		}
	}
	for i, final := range finals {
		if final.median <= least+rounding || final.bound == analysis.UpperBound {
			found = append(found, i)
		}
	}
	return found
}
