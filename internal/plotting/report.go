package plotting

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// Help tells the reader of a page what can be done with its figures.
const Help = "Point at a curve, or tap it, to read its values; or Tab to a panel, and use the arrow keys. " +
	"Click an entry of the legend to hide or show its curve."

// report is the page of one experiment. Home is the path from the page to the results.
func report(source Source, figures []chart.Figure, home string) chart.Page {
	summary := analysis.WithEffects(source.Results)
	table := analysis.SummaryTable(summary)
	diagnoses := analysis.Diagnoses(summary)
	table.Title, table.Notes = "", table.Notes[:len(table.Notes)-len(diagnoses)]
	verdicts := analysis.Check(source.Results, source.Config.Expect)
	made := fmt.Sprintf("Made by richex %s on %s, with the %s kernels.", summary.Version, summary.Machine, summary.Kernel)
	if summary.Data.Hash != "" {
		made += fmt.Sprintf(" The data's hash is %s.", summary.Data.Hash)
	}
	result := Result(source.Config, false, summary)
	result.Warning = troubles(summary)
	page := chart.Page{
		Title:   cmp.Or(summary.Title, "richex report"),
		Index:   Index(source.Dir, home),
		Warning: Unmet(verdicts),
		Sections: []chart.Section{
			result,
			{Heading: "Figures", Notes: []string{Help}, Figures: figures},
			{Heading: "Summary", Tables: []chart.Table{{Table: table}}},
			{Heading: "Claims", Tables: claimsTables(source.Config.Expect, verdicts)},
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

// Result opens a report: what extrapolation did for each run of an experiment, or of the settings of a sweep.
// With seeds, each setting pools several of them.
func Result(cfg *config.Config, seeds bool, settings ...*results.Summary) chart.Section {
	section := chart.Section{Heading: "Result"}
	caveats := analysis.Caveats(settings...)
	for _, f := range analysis.Findings(settings...) {
		finding := chart.Finding{Subject: f.Run, Verdict: f.Verdict, Evidence: strings.Join(f.Evidence, " ")}
		switch {
		case f.Helped && !f.Harmed:
			finding.Tone = chart.Good
		case f.Harmed && !f.Helped:
			finding.Tone = chart.Bad
		}
		drawsOnce := func(run config.Run) bool { return run.Name == f.Run && run.Random() && cfg.Repeats == 1 && !seeds }
		if (f.Helped || f.Harmed) && slices.ContainsFunc(cfg.Runs, drawsOnce) {
			finding.Evidence += " This is one random draw, which may be lucky or unlucky: set repeats to measure the noise."
		}
		section.Findings = append(section.Findings, finding)
	}
	if len(caveats) > 0 {
		section.Notes = []string{strings.Join(caveats, " ")}
	}
	return section
}

// Index is the path to the index to which the report in dir links, if that is still there, so that a new report can link to it too.
// Home is the path from the new report to dir.
func Index(dir, home string) string {
	earlier, _ := os.ReadFile(filepath.Join(dir, chart.ReportName)) // there may be none
	index := chart.IndexOf(earlier)
	if _, err := os.Stat(filepath.Join(dir, index)); index == "" || err != nil {
		return ""
	}
	return path.Join(home, index)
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
			"these commands compute it all anew, test the claims on the new results, and compare those with these:"},
		Code: "richex run config.yaml --out again\nrichex check again --against .",
	}
}

// Unmet warns of the claims that do not hold, or is "".
func Unmet(verdicts []analysis.Verdict) string {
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
