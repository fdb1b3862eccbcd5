package chart

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"richex/internal/analysis/tabulate"
	"richex/internal/system/parallel"
)

// A Page is one HTML file that works offline. Its curves can be read, hidden and saved.
type Page struct {
	Title    string
	Links    []Link // under the title
	Warning  string
	Sections []Section
}

// A Section shows what it has, in this order. One with only a heading is left out.
type Section struct {
	Heading    string
	Minor      bool   // it is a part of the section before it
	Badge      string // beside the heading
	Warning    string
	Paragraphs []string
	Figures    []Figure
	Tables     []Table
	Links      []Link
	Code       string
}

// A Link leads to a file, by its path from the page with forward slashes, or to the id Fragment in it.
// Without a path it is only text.
type Link struct{ Text, Path, Fragment string }

// A Table may single out rows, and end each with links. Its slices are nil, or have an item for each row.
type Table struct {
	tabulate.Table
	Tones      []Tone
	Links      [][]Link
	LinkColumn string
}

// A Tone says how a row stands out.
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

func (p Page) html(embedded []embeddedFigure) ([]byte, error) {
	type section struct {
		Section
		Figures []embeddedFigure
	}
	var sections []section
	for _, s := range p.Sections {
		for i, f := range s.Figures {
			if title := Plain(f.Title); strings.HasPrefix(p.Title, title) || strings.HasPrefix(s.Heading, title) {
				embedded[i].Title = "" // which the reader has just seen
			}
		}
		if len(s.Warning)+len(s.Paragraphs)+len(s.Tables)+len(s.Figures)+len(s.Links)+len(s.Code) > 0 {
			sections = append(sections, section{s, embedded[:len(s.Figures)]})
		}
		embedded = embedded[len(s.Figures):]
	}
	var out bytes.Buffer
	err := pageTemplate().Execute(&out, map[string]any{
		"Page": p, "Sections": sections, "Styles": pageStyles(),
		"Style": template.CSS(pageStyle), "Script": template.JS(rescaleScript + pageScript),
	})
	return out.Bytes(), err
}

// Href is the link's path as a relative URL.
func (l Link) Href() string { return (&url.URL{Path: l.Path, Fragment: l.Fragment}).String() }

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
	//go:embed rescale.js
	rescaleScript string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pageHTML)) })
)
