package sequence

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"richex/internal/data/table"
)

// These match the words of a name, as table.NameWords gives them.
var (
	counterName = regexp.MustCompile(`^(global )?(steps?|epochs?|iter(ation)?s?)$`)
	clockName   = regexp.MustCompile(`^(time|elapsed|wall|relative time)( |$)|` +
		`(^| )(time|timestamp|runtime|walltime|elapsed|duration|clock|seconds?|secs?|ms)( s| min)?$`)
	settingName = regexp.MustCompile(`^(seed|repeat|replicate|trial|run|batch( idx)?)$|` +
		`^(lr|learning rate)( |$)| iters$`)
	stepSizeName = regexp.MustCompile(`^(h|dt|dx|step ?size|gamma|lambda|lr)$`)
)

// isNamed matches a column's name, or its last part, as in "train/epoch" and in wandb's "run - _step".
func isNamed(c table.Column, pattern *regexp.Regexp) bool {
	last := c.Name[strings.LastIndexByte(c.Name, '/')+1:]
	if _, metric, found := strings.Cut(last, " - "); found {
		last = metric
	}
	return pattern.MatchString(table.NameWords(c.Name)) || pattern.MatchString(table.NameWords(last))
}

// widestLog is the most columns that are looked at for bookkeeping. A wider table holds iterates.
const widestLog = 1000

// leaveOutColumns removes the coordinates that are not results, and names them. It spares them if nothing else is left.
func (g *grid) leaveOutColumns(cells []cellCounts, bookkeeping bool) {
	g.leaveOutBy(func(j int) string {
		switch c := cells[j]; {
		case g.heading.Column(j).RowNames:
			return "row names"
		case c.numbers == 0 && c.words+c.booleans > 0:
			return "text"
		case c.words == 0 && c.numbers < min(fewestTerms, g.rows):
			return "having too few values"
		}
		return ""
	})
	if bookkeeping && g.heading.Width <= widestLog {
		g.leaveOutBy(g.bookkeeping)
	}
}

func (g *grid) leaveOutBy(reasonFor func(j int) string) {
	var kept []int
	left := map[string][]int{}
	for _, j := range g.coordinates {
		if reason := reasonFor(j); reason == "" {
			kept = append(kept, j)
		} else {
			left[reason] = append(left[reason], j)
		}
	}
	if kept == nil {
		return
	}
	g.coordinates = kept
	for _, reason := range slices.Sorted(maps.Keys(left)) {
		g.notes.Addf("Left out as %s: %s; --columns chooses the columns.", reason, table.Names(g.columns(left[reason])))
	}
}

// unixTime is less than the seconds since 1970 of any log.
const unixTime = 1e9

// bookkeeping says what a column holds, if it describes the run and is no result of it.
func (g *grid) bookkeeping(j int) string {
	column := g.heading.Column(j)
	var values []float64
	for i := range g.rows {
		if v := g.row(i)[j]; !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	values = slices.Compact(values)
	varies := len(values) >= fewestTerms
	isClock := varies && slices.IsSorted(values) && (column.Name == "t" || values[0] > unixTime)
	isCounter := varies && table.NameWords(column.Name) != "" && !slices.ContainsFunc(values, isFraction)
	switch {
	case strings.HasSuffix(column.Name, "__MIN") || strings.HasSuffix(column.Name, "__MAX"):
		return "the bounds of another column"
	case isClock || isNamed(column, clockName):
		return "clocks"
	case isCounter || isNamed(column, counterName) || isNamed(column, settingName):
		return "counters or settings"
	}
	return ""
}

func isFraction(v float64) bool { return v != math.Floor(v) }

// refuseUnnamedIndex stops a column of indices from being taken for a coordinate, or from being passed over.
func (g *grid) refuseUnnamedIndex() error {
	if len(g.shape) > 1 || g.heading.Width == 1 || g.heading.Width > widestLog {
		return nil
	}
	// A step is finer than an epoch, and so the better index.
	named := slices.DeleteFunc(slices.Clone(g.heading.Listed), func(c table.Column) bool {
		return !isNamed(c, counterName)
	})
	finer := slices.IndexFunc(named, func(c table.Column) bool {
		return !strings.Contains(table.NameWords(c.Name), "epoch")
	})
	if first := g.heading.Column(0); len(named) == 0 && (isNamed(first, stepSizeName) || first.Name == "Time") {
		named = []table.Column{first}
	}
	if len(named) > 0 {
		index := named[max(finer, 0)]
		return fmt.Errorf("%v looks like an index: say --index %s, with --to zero for step sizes, "+
			"or --index %s if it is a coordinate", index, optionValue(index), NoIndex)
	}
	return g.refuseCounter()
}

var plainName = regexp.MustCompile(`^[\w/.]+$`)

// optionValue refers to a column in a way that is safe in a shell.
func optionValue(c table.Column) string {
	if plainName.MatchString(c.Name) {
		return c.Name
	}
	return fmt.Sprint(c.Place + 1)
}

// refuseCounter finds a column that starts with distinct whole numbers from 0 up, beside a column that does not.
// Row names that only count the rows say nothing, and pass.
func (g *grid) refuseCounter() error {
	const looked, largestCount = 20, 1e12
	rows := min(g.rows, looked)
	counts := make([][]float64, g.heading.Width)
	for i := range rows {
		for j, v := range g.row(i) {
			if v >= 0 && v < largestCount && !isFraction(v) && !slices.Contains(counts[j], v) {
				counts[j] = append(counts[j], v)
			}
		}
	}
	if rows < fewestTerms || !slices.ContainsFunc(counts, func(c []float64) bool { return len(c) < rows }) {
		return nil
	}
	for j, c := range counts {
		column := g.heading.Column(j)
		if len(c) == rows && (!column.RowNames || c[0] > 1 || c[rows-1]-c[0] != float64(rows-1)) {
			return fmt.Errorf("%v looks like iteration counts (%s,…): say --index %s, or --index %s if it is not",
				column, joinNumbers(c[:3]), optionValue(column), NoIndex)
		}
	}
	return nil
}
