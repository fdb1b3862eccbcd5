package table

import (
	"bytes"
	"math"
	"regexp"
	"slices"
)

// An aside is a line among the rows of delimited text that is not data: a comment, the header again, or totals.

// aside judges a line that is not one of totals. The remark, which may be "", is for the user.
// A row of data can have one too.
func (p *parser) aside(c *cursor) (r remark, isAside bool) {
	rest, likeHeader := bytes.CutPrefix(c.text[c.at:], p.headerLine)
	switch {
	case p.headerLine != nil && likeHeader && (rest[0] == '\n' || rest[0] == '\r'):
		return repeatedHeader, true
	case !c.atHash():
		return "", false
	case !c.atHashRow(p.fullWidth): // a comment. The user is told only if it looks like a row, as "# 1, 2" does
		if cells := c.cellsAt(c.at); len(cells) == p.fullWidth && slices.ContainsFunc(cells[1:], isNumber) {
			return commentedRow, true
		}
		return "", true
	case !p.hashRows:
		return commentedRow, true
	case p.source.Listed[0].mostlyWords: // such as the colour #ff0000
		return "", false
	}
	return hashRow, false
}

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|mean|average|avg\.?)\s*(:|\(.*\))?$`)
	// A statistic's label could also be a name, so it counts only below a total or an average.
	statisticLabel = regexp.MustCompile(`(?i)^(min(imum)?|max(imum)?|median|count|sd|std?\.? ?(dev)?\.?):?$`)
	subtotalLabel  = regexp.MustCompile(`(?i)^sub-?total:?$`)
)

// totalRows returns the starts of a piece's rows that a spreadsheet added up, as their first filled cells say:
// subtotals anywhere, and totals and averages at the end of the file.
func (p *parser) totalRows(piece Piece) (starts map[int]bool) {
	// Most pieces are spared the walk over their rows.
	mayHave := piece.last || bytes.Contains(piece.Text, []byte("otal")) || bytes.Contains(piece.Text, []byte("OTAL"))
	if p.source.Format != Delimited || !mayHave {
		return nil
	}
	var all []int
	var labels [][]byte
	for c := (&cursor{dialect: p.source.dialect, text: piece.Text}); c.nextRow(0); c.skipRow() {
		all = append(all, c.at)
		label := c.cell()
		for len(label) == 0 && c.inRow {
			label = c.cell()
		}
		labels = append(labels, label)
	}
	footer := len(labels)
	if piece.last {
		footer = footerStart(labels)
	}
	starts = map[int]bool{}
	for i, label := range labels {
		group, ofGroup := bytes.CutSuffix(label, []byte(" Total")) // Excel's "North Total" follows the rows of "North"
		endsGroup := ofGroup && i > 0 && bytes.Equal(group, labels[i-1])
		if i >= footer || subtotalLabel.Match(label) || endsGroup {
			starts[all[i]] = true
		}
	}
	return starts
}

// footerStart returns the first of the rows of totals and statistics that end a file, or len(labels) if there are none.
// A label that also comes earlier is a category, and ends the search.
func footerStart(labels [][]byte) int {
	footer := len(labels)
	for i := footer - 1; i > 0; i-- {
		isCategory := slices.ContainsFunc(labels[:i], func(other []byte) bool { return bytes.Equal(other, labels[i]) })
		if totalLabel.Match(labels[i]) && !isCategory {
			footer = i
		} else if isCategory || !statisticLabel.Match(labels[i]) {
			break
		}
	}
	return footer
}

// dropSums leaves out a last row of totals under any label or none:
// its target is the sum of the others, and so is its cell in at least half of the columns of numbers.
func (t *Table) dropSums() {
	if t.Target == nil || t.Labels.Words != nil || !endsInSum(t.Target, 1) {
		return
	}
	a := t.Dense()
	_, last := a.Row(a.Rows - 1)
	columns, sums := 0, 0
	for j, v := range last {
		if math.IsNaN(v) || t.HasWords(j) {
			continue
		}
		columns++
		if endsInSum(t.values(j)) {
			sums++
		}
	}
	if 2*sums >= columns {
		a.Rows, t.Gaps = a.Rows-1, slices.ContainsFunc(last, math.IsNaN)
		a.Data, t.Target = a.Data[:a.Rows*a.Cols], t.Target[:a.Rows]
		t.Notes.Addf("Left out the last row, which holds the sums of the others.")
	}
}

// endsInSum reports whether the last of every stride-th value is the sum of those before it. Missing ones add nothing.
func endsInSum(values []float64, stride int) bool {
	const (
		fewestTerms = 3    // fewer add up by chance
		tolerance   = 1e-9 // for rounding in the sum
	)
	sum, terms, i := 0.0, 0, 0
	for ; i+stride < len(values); i += stride {
		if math.Abs(values[i]) > 0 {
			sum, terms = sum+values[i], terms+1
		}
	}
	return terms >= fewestTerms && math.Abs(values[i]-sum) < tolerance*math.Abs(sum)
}
