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
	"slices"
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
	rowsInReport   = 300
	linksInRow     = 12
	sketchesInBook = 1000 // about a megabyte for each run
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

// Files gives sweep.csv, the figures, the report and the pages of the cells' curves. Figures that the user chose come alone.
func (o *Overview) Files(ctx context.Context, opts plotting.Options, pool *parallel.Pool) ([]results.File, error) {
	table := results.File{Name: TableFile, Data: o.csv.Bytes()}
	page, err := o.report(ctx, opts, pool)
	if err != nil {
		return []results.File{table}, err
	}
	files, err := opts.Files(page, pool)
	if err != nil {
		return []results.File{table}, exit.Failure(err)
	}
	if !slices.ContainsFunc(files, func(file results.File) bool { return file.Name == chart.ReportName }) {
		if len(files) == 0 {
			return nil, fmt.Errorf("%s: %w", o.Dir, opts.NoValues())
		}
		return files, nil
	}
	books, err := o.sketchbooks(page.Title)
	return slices.Concat(files, books, []results.File{table}), exit.Failure(err)
}

func (o *Overview) report(ctx context.Context, opts plotting.Options, pool *parallel.Pool) (page chart.Page, err error) {
	own, usual, err := o.figures(ctx, opts, pool)
	if err != nil {
		return page, err
	}
	figures, err := opts.Apply(slices.Concat(own, usual))
	if err != nil {
		return page, err
	}
	text, err := o.Config.YAML(o.Dir)
	help := []string{plotting.Help}
	if len(o.settings) > mostFacets {
		help = append(help, fmt.Sprintf("Each kind of figure is drawn for at most %d combinations of the other keys.", mostFacets))
	}
	links := make([]chart.Link, o.Len())
	for cell := range links {
		links[cell] = o.link(cell, opts.Home)
	}
	origin := fmt.Sprintf("Gathered by richex %s. Each of the %d folders under cells/ says how it was made. "+
		"A cell without a report gets one from richex plot . --cells.", machine.Version(), o.Len())
	page = chart.Page{Title: cmp.Or(o.Config.Title, "richex sweep"), Index: plotting.Index(o.Dir, opts.Home)}
	page.Warning = plotting.Unmet(o.verdicts())
	page.Sections = []chart.Section{
		o.result(),
		{Heading: "Figures", Notes: help, Figures: figures},
		{Heading: "Summary", Tables: []chart.Table{o.linkedTable(opts, links)}},
		{Heading: "Claims", Tables: o.scoresTables()},
		{Heading: "Config", Code: string(text)},
		{Heading: "Every cell's curves", Links: links},
		plotting.Reproduction(origin),
	}
	return page, err
}

// result says what extrapolation did over all the settings.
func (o *Overview) result() chart.Section {
	var summaries []*results.Summary
	pooled := true
	for _, s := range o.settings {
		summaries, pooled = append(summaries, s.summary), pooled && len(s.cells) > 1
	}
	section := plotting.Result(o.Config, pooled, summaries...)
	section.Warning, section.Paragraphs = o.warning(), o.troubles
	return section
}

// verdicts gives each claim's worst in any cell.
func (o *Overview) verdicts() (verdicts []analysis.Verdict) {
	for _, score := range o.Scores {
		verdicts = append(verdicts, analysis.Verdict{Claim: score.Claim, Outcome: score.outcome()})
	}
	return verdicts
}

// linkedTable is the Table with links to each row's cells, and the best rows marked.
func (o *Overview) linkedTable(opts plotting.Options, links []chart.Link) chart.Table {
	summary, rows := o.Table(opts, rowsInReport), o.rows(opts)
	summary.Title = ""
	summary.Notes = append(summary.Notes, "slope: over the last decade of k above the floor, or for ridge the first of lambda.", rankingNote)
	t := chart.Table{Table: summary, Tones: make([]chart.Tone, len(summary.Rows)), LinkColumn: "cell"}
	ranks := ranks(rows)
	for i, line := range t.Rows {
		if status := &line[len(line)-1]; ranks[i] == best {
			t.Tones[i] = chart.Best
		} else {
			*status = strings.Trim(*status+", "+ranks[i], ", ")
		}
		var some []chart.Link
		for _, cell := range rows[i].cells[:min(len(rows[i].cells), linksInRow)] {
			some = append(some, links[cell])
		}
		if more := len(rows[i].cells) - linksInRow; more > 0 {
			some = append(some, chart.Link{Text: fmt.Sprintf("and %d more, below", more)})
		}
		t.Links = append(t.Links, some)
	}
	return t
}

// link leads to a cell's curves: to its report, or else to its sketch. Home is the path to the study's folder.
func (o *Overview) link(cell int, home string) chart.Link {
	name := o.Name(cell)
	report := path.Join(results.CellsDir, name, chart.ReportName)
	if _, err := os.Stat(filepath.Join(o.Dir, report)); err == nil && o.states[cell] != Missing {
		return chart.Link{Text: name, Path: path.Join(home, report)}
	}
	if o.sketches[cell].Name == "" {
		return chart.Link{Text: name + " (" + o.states[cell] + ")"}
	}
	return chart.Link{Text: name, Path: bookName(cell), Fragment: name}
}

// bookName is the file that holds a cell's sketch.
func bookName(cell int) string { return fmt.Sprintf("cells-%d.html", 1+cell/sketchesInBook) }

func (o *Overview) sketchbooks(title string) (books []results.File, err error) {
	back := []chart.Link{{Text: "Back to the sweep", Path: chart.ReportName}}
	for first := 0; first < o.Len(); first += sketchesInBook {
		sketches := slices.Clone(o.sketches[first:min(first+sketchesInBook, o.Len())])
		sketches = slices.DeleteFunc(sketches, func(s chart.Sketch) bool { return s.Name == "" })
		if len(sketches) == 0 {
			continue
		}
		text, err := chart.Sketchbook(title, back, sketches)
		if err != nil {
			return nil, err
		}
		books = append(books, results.File{Name: bookName(first), Data: text})
	}
	return books, nil
}

// Exhibit is the sweep as one experiment on a page of several.
func (o *Overview) Exhibit(ctx context.Context, pool *parallel.Pool) (*plotting.Sweep, error) {
	own, usual, err := o.figures(ctx, plotting.Options{}, pool)
	return &plotting.Sweep{
		Title: o.Config.Title, Warning: o.warning(), Own: own, Usual: usual, Verdicts: o.verdicts(), Claims: o.scoresTables(),
	}, err
}

// scoresTables has one table, or none if there is no claim.
func (o *Overview) scoresTables() []chart.Table {
	if len(o.Scores) == 0 {
		return nil
	}
	t := chart.Table{Table: analysis.WithRanges(ScoresTable("", o.Scores), o.Config.Expect)}
	for _, score := range o.Scores {
		tones := map[string]chart.Tone{analysis.Fails: chart.Bad, analysis.Inconclusive: chart.Doubtful}
		t.Tones = append(t.Tones, tones[score.outcome()])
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
