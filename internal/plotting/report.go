package plotting

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// Help tells the reader of a page what can be done with its figures.
const Help = "Point at a curve, or tap it, to read its values. Click an entry of the legend to hide or show its curve."

// report is the page of one experiment. Home is the path from the page to the results.
func report(source Source, figures []chart.Figure, home string) chart.Page {
	summary := &source.Results.Summary
	table := analysis.SummaryTable(summary)
	diagnoses := analysis.Diagnoses(summary)
	table.Title, table.Notes = "", table.Notes[:len(table.Notes)-len(diagnoses)]
	verdicts := analysis.Check(source.Results, source.Config.Expect)
	made := fmt.Sprintf("Made by richex %s on %s, with the %s kernels.", summary.Version, summary.Machine, summary.Kernel)
	if summary.Data.Hash != "" {
		made += fmt.Sprintf(" The data's hash is %s.", summary.Data.Hash)
	}
	page := chart.Page{
		Title:   cmp.Or(summary.Title, "richex report"),
		Warning: unmet(verdicts),
		Sections: []chart.Section{
			{Heading: "Summary", Warning: troubles(summary), Tables: []chart.Table{{Table: table}}},
			{Heading: "Claims", Tables: claimsTables(source.Config.Expect, verdicts)},
			{Heading: "Figures", Paragraphs: []string{Help}, Figures: figures},
			{Heading: "Diagnosis", Paragraphs: diagnoses},
			{Heading: "Problem", Paragraphs: describe(summary), Code: formulas(source.Config.Problem)},
			{Heading: "Config", Code: string(source.Results.Config)},
			Reproduction(made),
		},
	}
	if setting, isCell := settingOf(source.Dir); isCell {
		page.Title += ": " + setting
		page.Links = []chart.Link{{Text: "Back to the sweep", Path: path.Join(home, "../..", chart.ReportName)}}
	}
	return page
}

// settingOf reads the values of a sweep's keys from the name of a cell's folder.
func settingOf(dir string) (setting string, isCell bool) {
	dir, _ = filepath.Abs(dir)
	cells := filepath.Dir(dir)
	setting = strings.NewReplacer(",", ", ", "=", " = ", "-over-", "/", ".all.", ".*.").Replace(filepath.Base(dir))
	return setting, filepath.Base(cells) == results.CellsDir && results.IsSweep(filepath.Dir(cells))
}

// Reproduction is a report's last section. Its commands have no comments, which zsh would take for arguments.
func Reproduction(origin string) chart.Section {
	return chart.Section{
		Heading: "How to reproduce",
		Paragraphs: []string{origin, "The config above is config.yaml in the results' folder. From there, " +
			"these commands compute it all anew, redraw the figures without the data, and test the claims:"},
		Code: "richex run config.yaml --out again\nrichex plot . --format pdf\nrichex check .",
	}
}

// unmet warns of the claims that do not hold, or is "".
func unmet(verdicts []analysis.Verdict) string {
	if count := analysis.Unmet(verdicts); count > 0 {
		return fmt.Sprintf("%d of %d claims failed or were inconclusive.", count, len(verdicts))
	}
	return ""
}

var tones = map[string]chart.Tone{
	analysis.Holds: chart.Good, analysis.Fails: chart.Bad, analysis.Inconclusive: chart.Doubtful,
}

// claimsTables has one table, or none if there is no claim.
func claimsTables(claims []config.Claim, verdicts []analysis.Verdict) []chart.Table {
	if len(claims) == 0 {
		return nil
	}
	table := chart.Table{Table: analysis.WithRanges(analysis.ClaimsTable("", verdicts), claims)}
	for _, v := range verdicts {
		table.Tones = append(table.Tones, tones[v.Outcome])
	}
	return []chart.Table{table}
}

func troubles(summary *results.Summary) string {
	var sentences []string
	if summary.Status == results.Partial {
		sentences = append(sentences,
			"These results are partial: the run was interrupted, and the same command resumes it.")
	}
	for _, warning := range analysis.Warnings(summary) {
		sentences = append(sentences, "Warning: "+warning)
	}
	for _, r := range summary.Runs {
		if r.Failure != "" {
			sentences = append(sentences, fmt.Sprintf("%s failed: %s.", r.Name, strings.TrimSuffix(r.Failure, ".")))
		}
		if len(r.Divergences) > 0 {
			k, hint := r.Divergences[0].K, strings.TrimSuffix(r.Divergences[0].Hint, ".")
			sentences = append(sentences, fmt.Sprintf("%s diverged at k = %d: %s.", r.Name, k, hint))
		}
		if r.Log != "" {
			sentences = append(sentences, "The end of its output is in "+r.Log+".")
		}
	}
	return strings.Join(sentences, " ")
}
