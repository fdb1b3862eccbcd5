package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"richex/internal/analysis"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/exit"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

const (
	rowsInReport = 300 // past which the report's table pools cells
	linksInRow   = 12
)

// warning says why the comparisons may mislead, or is "".
func (o *Overview) warning() string {
	switch {
	case o.mixed != "":
		return filepath.Base(o.mixed) + " changed between cells: run the sweep again"
	case o.Counts[Done] < o.Len():
		return "Cells: " + o.Counts.String()
	}
	return ""
}

// Files gives sweep.csv, the figures and the report. Figures in a style of the user's come alone.
func (o *Overview) Files(ctx context.Context, opts plotting.Options, pool *parallel.Pool) ([]results.File, error) {
	table := results.File{Name: TableFile, Data: o.csv.Bytes()}
	figures, err := o.figures(ctx, opts, pool)
	if err != nil {
		return []results.File{table}, err
	}
	text, err := o.Config.YAML(o.Dir)
	if err != nil {
		return []results.File{table}, err
	}
	origin := fmt.Sprintf("Gathered by richex %s. Each of the %d folders under cells/ says how it was made. "+
		"A cell without a report gets one from richex plot . --cells.", machine.Version(), o.Len())
	page := chart.Page{Title: cmp.Or(o.Config.Title, "richex sweep"), Sections: []chart.Section{
		{Heading: "Summary", Warning: o.warning(), Paragraphs: o.troubles, Tables: []chart.Table{o.linkedTable(opts)}},
		{Heading: "Claims", Tables: o.scoresTables()},
		{Heading: "Figures", Paragraphs: []string{plotting.Help}, Figures: figures},
		{Heading: "Config", Code: string(text)},
		plotting.Reproduction(origin),
	}}
	files, err := opts.Files(page, pool)
	if err != nil {
		return []results.File{table}, exit.Failure(err)
	}
	if opts.Restyles() {
		return files, nil
	}
	return append(files, table), nil
}

// linkedTable is the Table with links to each row's cells, and the best rows marked.
func (o *Overview) linkedTable(opts plotting.Options) chart.Table {
	summary, behind := o.table(opts, rowsInReport)
	summary.Title = ""
	summary.Notes = append(summary.Notes,
		"slope: over each cell's last decade of k above the floor, or for ridge its first of lambda.",
		rankingNote)
	t := chart.Table{Table: summary, Tones: make([]chart.Tone, len(behind)), LinkColumn: "cell"}
	for i, rank := range o.ranks(behind) {
		if status := &t.Rows[i][len(t.Columns)-1]; rank == best {
			t.Tones[i] = chart.Best
		} else {
			*status = strings.TrimPrefix(*status+", "+rank, ", ")
		}
	}
	for _, cells := range behind {
		var names []string
		for _, out := range cells.outcomes[:min(len(cells.outcomes), linksInRow)] {
			names = append(names, o.Name(int(out.cell)))
		}
		t.Links = append(t.Links, o.links(names, len(cells.outcomes), opts.Home))
	}
	return t
}

// links lead to the first of so many cells: to their reports, or to the folders of those that have none.
func (o *Overview) links(names []string, count int, home string) (links []chart.Link) {
	for _, name := range names {
		target := path.Join(results.CellsDir, name, chart.ReportName)
		if _, err := os.Stat(filepath.Join(o.Dir, target)); err != nil {
			target = path.Dir(target)
		}
		links = append(links, chart.Link{Text: name, Path: path.Join(home, target)})
	}
	if more := count - len(names); more > 0 {
		links = append(links, chart.Link{Text: fmt.Sprintf("and %d more", more), Path: path.Join(home, TableFile)})
	}
	return links
}

// scoresTables has one table, or none if there is no claim.
func (o *Overview) scoresTables() []chart.Table {
	if len(o.Scores) == 0 {
		return nil
	}
	t := chart.Table{Table: analysis.WithRanges(ScoresTable("", o.Scores), o.Config.Expect)}
	for _, score := range o.Scores {
		tone := chart.Tone("")
		switch {
		case score.Fails > 0:
			tone = chart.Bad
		case score.Inconclusive > 0:
			tone = chart.Doubtful
		}
		t.Tones = append(t.Tones, tone)
	}
	return []chart.Table{t}
}

// Save writes the Files into the study's folder: the numbers, even if they cannot be drawn.
func (o *Overview) Save(ctx context.Context, pool *parallel.Pool) error {
	files, err := o.Files(ctx, plotting.Options{}, pool)
	folder, openErr := results.OpenWhenFree(ctx, o.Dir, func() {})
	if openErr != nil {
		return openErr
	}
	defer folder.Close()
	return errors.Join(err, folder.Add(files))
}

// Saved reports whether the table in the study's folder is this overview's.
func (o *Overview) Saved() bool {
	table, _ := os.ReadFile(filepath.Join(o.Dir, TableFile))
	return bytes.Equal(table, o.csv.Bytes())
}
