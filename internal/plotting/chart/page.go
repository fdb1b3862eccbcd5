package chart

import (
	"bytes"
	_ "embed"
	"html/template"
	"strings"
	"sync"

	"richex/internal/analysis/tabulate"
	"richex/internal/system/parallel"
)

// A Page is one HTML file that works offline. Its curves can be read, hidden and saved.
type Page struct {
	Title    string
	Links    []Link // under the title
	Index    string // the path to the page of several experiments, if it is on one
	Warning  string // links to the rows that are Bad or Doubtful follow it
	Sections []Section
}

// A Section shows what it has, in this order. One with only a heading is left out.
type Section struct {
	Heading    string
	Minor      bool   // it is a part of the section before it
	Badge      string // beside the heading
	Warning    string
	Findings   []Finding
	Paragraphs []string
	Notes      []string // in small print
	Figures    []Figure
	Tables     []Table
	Links      []Link
	Code       string
	CodeLabel  string // if there is one, the code is folded away under it
}

// A Finding is a verdict on a subject, with its evidence.
type Finding struct {
	Subject, Verdict, Evidence string
	Tone                       Tone
}

// A Table may single out rows, and end each with links. Its slices are nil, or have an item for each row.
type Table struct {
	tabulate.Table
	Tones      []Tone
	Links      [][]Link
	LinkColumn string
}

// A Tone says how a row or a finding stands out.
type Tone string

// The tones, each a class of page.css.
const (
	Good     Tone = "good"
	Bad      Tone = "bad"
	Doubtful Tone = "doubtful"
	Best     Tone = "best"
)

// ReportName is the name of a Page's file.
const ReportName = "report.html"

// Figures lists the figures of all sections.
func (p Page) Figures() (figures []Figure) {
	for _, section := range p.Sections {
		figures = append(figures, section.Figures...)
	}
	return figures
}

// Files gives every figure of the page in each format, then the page itself.
func (p Page) Files(formats []string, pool *parallel.Pool) ([]File, error) {
	figures := p.Figures()
	embedded := make([]embeddedFigure, len(figures))
	files, err := encodeAll(figures, formats, pool, func(i int, d *drawing) { embedded[i] = d.embed() })
	if err != nil {
		return files, err
	}
	page, err := p.html(embedded)
	return append(files, File{Name: ReportName, Data: page}), err
}

// HTML gives the page alone.
func (p Page) HTML(pool *parallel.Pool) ([]byte, error) {
	figures := p.Figures()
	embedded := make([]embeddedFigure, len(figures))
	pool.Do(len(figures), func(i int) { embedded[i] = figures[i].draw().embed() })
	return p.html(embedded)
}

// A shownSection is a Section as page.html takes it.
type shownSection struct {
	Section
	ID      string
	Figures []embeddedFigure
	Tables  []shownTable
}

type shownTable struct {
	Table
	IDs []string // of its rows
}

func (s Section) empty() bool {
	return len(s.Warning)+len(s.Findings)+len(s.Paragraphs)+len(s.Tables)+len(s.Figures)+len(s.Links)+len(s.Code) == 0
}

func (p Page) html(embedded []embeddedFigure) ([]byte, error) {
	var sections []shownSection
	for _, s := range p.Sections {
		for i, f := range s.Figures {
			if title := Plain(f.Title); strings.HasPrefix(p.Title, title) || strings.HasPrefix(s.Heading, title) {
				embedded[i].Title = "" // which the reader has just seen
			}
		}
		shown := shownSection{Section: s, Figures: embedded[:len(s.Figures)]}
		for _, table := range s.Tables {
			shown.Tables = append(shown.Tables, shownTable{Table: table})
		}
		if !s.empty() {
			sections = append(sections, shown)
		}
		embedded = embedded[len(s.Figures):]
	}
	var out bytes.Buffer
	err := pageTemplate().Execute(&out, map[string]any{
		"Page": p, "Sections": sections, "Contents": contents(sections), "Alerts": alerts(sections), "Styles": pageStyles(),
		"Style": template.CSS(pageStyle), "Script": template.JS(rescaleScript + saveScript + pageScript),
	})
	if p.Index != "" {
		return WithIndex(out.Bytes(), p.Index), err
	}
	return out.Bytes(), err
}

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
	//go:embed rescale.js
	rescaleScript string
	//go:embed save.js
	saveScript string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pageHTML)) })
)
