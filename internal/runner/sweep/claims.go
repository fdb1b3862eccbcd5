package sweep

import (
	"cmp"
	"fmt"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/results"
)

// A Score counts the verdicts on one claim over the cells. In a cell that is not finished it is inconclusive.
type Score struct {
	Claim        string   `json:"claim"`
	Holds        int      `json:"holds"`
	Fails        int      `json:"fails"`
	Inconclusive int      `json:"inconclusive"`
	Least        *float64 `json:"least"` // of the values measured in the cells
	Greatest     *float64 `json:"greatest"`
	Unmet        []string `json:"unmet"` // the names of the cells in which it does not hold
}

// score checks a cell's claims, and adds the verdicts to the Scores.
func (o *Overview) score(i int, cell Cell) error {
	if cell.config == nil || len(cell.config.Expect) == 0 {
		return nil
	}
	claims := cell.config.Expect
	verdicts := make([]analysis.Verdict, len(claims))
	if cell.Finished() {
		res, err := results.Read(o.CellDir(i))
		if err != nil {
			return err
		}
		verdicts = analysis.Check(res, claims)
	}
	for j, verdict := range verdicts {
		if j == len(o.Scores) {
			o.Scores = append(o.Scores, &Score{Claim: claims[j].Claim, Unmet: []string{}})
		}
		o.Scores[j].add(o.Name(i), verdict)
	}
	return nil
}

func (s *Score) add(cell string, v analysis.Verdict) {
	switch v.Outcome {
	case analysis.Holds:
		s.Holds++
	case analysis.Fails:
		s.Fails++
	default:
		s.Inconclusive++
	}
	if v.Outcome != analysis.Holds {
		s.Unmet = append(s.Unmet, cell)
	}
	if x := v.Measured; x != nil {
		s.Least = new(min(*x, *cmp.Or(s.Least, x)))
		s.Greatest = new(max(*x, *cmp.Or(s.Greatest, x)))
	}
}

// outcome is the worst verdict in any cell.
func (s *Score) outcome() string {
	switch {
	case s.Fails > 0:
		return analysis.Fails
	case s.Inconclusive > 0:
		return analysis.Inconclusive
	}
	return analysis.Holds
}

// ScoresTable has a row for each claim.
func ScoresTable(title string, scores []*Score) tabulate.Table {
	t := tabulate.Table{Title: title, Records: scores, Columns: []tabulate.Column{
		{Name: "claim"}, {Name: "measured", Numeric: true}, {Name: "holds in", Numeric: true},
		{Name: "fails in", Numeric: true, Optional: true},
		{Name: "inconclusive in", Numeric: true, Optional: true},
		{Name: "such as", Optional: true},
	}}
	count := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	for _, s := range scores {
		var measured, example string
		if s.Least != nil {
			measured = tabulate.Ratio(*s.Least) + " to " + tabulate.Ratio(*s.Greatest)
		}
		if len(s.Unmet) > 0 {
			example = s.Unmet[0]
		}
		holds := fmt.Sprintf("%d of %d cells", s.Holds, s.Holds+len(s.Unmet))
		t.Rows = append(t.Rows, []string{s.Claim, measured, holds, count(s.Fails), count(s.Inconclusive), example})
	}
	return t
}
