package plotting

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
)

// An Outline orders a page of several experiments' figures.
type Outline struct {
	Title    string
	Sections []OutlineSection
}

// An OutlineSection lists figures as FOLDER/FIGURE. One that lists none takes all that the others leave.
type OutlineSection struct {
	Heading, Text string
	Badge         string // beside each of its headings
	Figures       []string
}

// ParseOutline reads an outline's YAML.
func ParseOutline(text []byte) (outline Outline, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&outline)
	return outline, err
}

// An exhibit is a figure with the claims that it illustrates.
type exhibit struct {
	design
	claims []int // into the config's
	listed bool  // by the outline
}

// An Experiment is one folder on the page. Its Dir is its path from there.
type Experiment struct {
	Source
	ConfigText string
	Sweep      *Sweep // if it is one; the Source then has no Results
}

// A Sweep is what a sweep shows of itself.
type Sweep struct {
	Title, Warning string
	Own, Usual     []chart.Figure
	Verdicts       []analysis.Verdict // each is the worst in any cell
	Claims         []chart.Table
}

// A showcase is all the exhibits of one experiment.
type showcase struct {
	Experiment
	title, warning string
	verdicts       []analysis.Verdict
	exhibits       []*exhibit
}

// Gallery is one page for several experiments, each of whose figures stands with its claims and their verdicts.
func Gallery(experiments []Experiment, outline Outline) (chart.Page, error) {
	cases := make([]showcase, len(experiments))
	var verdicts []analysis.Verdict
	for i, experiment := range experiments {
		cases[i].Experiment = experiment
		if experiment.Sweep != nil {
			cases[i].fillSweep(outline)
		} else if err := cases[i].fill(outline); err != nil {
			return chart.Page{}, err
		}
		verdicts = append(verdicts, cases[i].verdicts...)
	}
	page := chart.Page{Title: cmp.Or(outline.Title, "richex results"), Warning: Unmet(verdicts)}
	opening := Help
	if len(verdicts) > 0 {
		opening = fmt.Sprintf("%d of %d claims hold. %s", len(verdicts)-analysis.Unmet(verdicts), len(verdicts), Help)
	}
	page.Sections = []chart.Section{{Paragraphs: []string{opening}}}
	if len(outline.Sections) == 0 {
		outline.Sections = []OutlineSection{{}}
	}
	for _, part := range outline.Sections {
		page.Sections = append(page.Sections, chart.Section{Heading: part.Heading, Paragraphs: []string{part.Text}})
		for _, name := range part.Figures {
			section, err := listedSection(cases, name)
			if err != nil {
				return page, err
			}
			section.Badge = part.Badge
			page.Sections = append(page.Sections, section)
		}
		for _, c := range cases {
			if section, needed := c.rest(); needed && len(part.Figures) == 0 {
				section.Badge = part.Badge
				page.Sections = append(page.Sections, section)
			}
		}
	}
	return page, nil
}

func (c *showcase) add(d design, outline Outline) {
	d.Name = c.Name + "/" + d.Name
	listed := slices.ContainsFunc(outline.Sections, func(s OutlineSection) bool { return slices.Contains(s.Figures, d.Name) })
	c.exhibits = append(c.exhibits, &exhibit{design: d, listed: listed})
}

// fillSweep gives no claim to a figure, as each is judged in every cell.
func (c *showcase) fillSweep(outline Outline) {
	c.title, c.warning, c.verdicts = c.Sweep.Title, c.Sweep.Warning, c.Sweep.Verdicts
	for i, f := range slices.Concat(c.Sweep.Own, c.Sweep.Usual) {
		c.add(design{Figure: f, own: i < len(c.Sweep.Own)}, outline)
	}
}

// fill gives each claim to the figure that fits it best. Of equals, that is the first.
func (c *showcase) fill(outline Outline) error {
	source := c.Source
	c.title, c.warning = source.Results.Summary.Title, troubles(&source.Results.Summary)
	c.verdicts = analysis.Check(source.Results, source.Config.Expect)
	source.Name = ""
	designs, err := plan([]Source{source}, Options{})
	for _, d := range designs {
		c.add(d, outline)
	}
	for i, claim := range source.Config.Expect {
		var best *exhibit
		bestFit := 0
		for _, e := range c.exhibits {
			if fit := e.fit(claim); fit > bestFit {
				best, bestFit = e, fit
			}
		}
		if best != nil {
			best.claims = append(best.claims, i)
		}
	}
	return err
}

// fit is 0 unless the figure draws the claim's runs along the claim's x.
// Otherwise it ranks a figure that was listed or composed first, and then one of the claim's quantity.
func (e *exhibit) fit(claim config.Claim) (fit int) {
	const drawsRun, drawsOther, drawsQuantity, composed, listed = 1, 1, 2, 4, 8
	draws := func(p panel, curve *config.Curve) bool {
		return curve != nil && p.x == claim.X && slices.ContainsFunc(p.traces, func(t trace) bool {
			return t.Name == curve.Run && t.choice.Schedule == (curve.Parameter == "schedule")
		})
	}
	drawn := func(curve *config.Curve) bool {
		return slices.ContainsFunc(e.panels, func(p panel) bool { return draws(p, curve) })
	}
	if !drawn(&claim.Of) || claim.Against != nil && !drawn(claim.Against) && e.own {
		return 0
	}
	for weight, applies := range map[int]bool{
		drawsOther: drawn(claim.Against),
		drawsQuantity: slices.ContainsFunc(e.panels, func(p panel) bool {
			return draws(p, &claim.Of) && string(p.y) == claim.Y
		}),
		composed: e.own,
		listed:   e.listed,
	} {
		if applies {
			fit += weight
		}
	}
	return drawsRun + fit
}

func listedSection(cases []showcase, name string) (chart.Section, error) {
	var names []string
	for _, c := range cases {
		for _, e := range c.exhibits {
			names = append(names, e.Name)
			if e.Name == name {
				return c.section(cmp.Or(chart.Plain(e.Title), e.Name), []*exhibit{e}, e.claims), nil
			}
		}
	}
	err := fmt.Errorf("the outline lists %s, which is not among the figures", name)
	folder, _, _ := strings.Cut(name, "/")
	if slices.ContainsFunc(cases, func(c showcase) bool { return c.Name == folder }) {
		names = slices.DeleteFunc(names, func(other string) bool { return !strings.HasPrefix(other, folder+"/") })
		err = fmt.Errorf("%w: %s", err, strings.Join(names, ", "))
	}
	return chart.Section{}, err
}

// rest has the claims that no listed figure has, with the unlisted figures that are the user's own or fit a claim.
// An experiment that has no such figure shows its first.
func (c showcase) rest() (section chart.Section, needed bool) {
	var shown []*exhibit
	var taken, claims []int
	anyListed := false
	for _, e := range c.exhibits {
		if e.listed {
			taken, anyListed = append(taken, e.claims...), true
		} else if e.own || len(e.claims) > 0 {
			shown = append(shown, e)
		}
	}
	if len(shown) == 0 && !anyListed {
		shown = c.exhibits[:min(len(c.exhibits), 1)]
	}
	for i := range c.verdicts {
		if !slices.Contains(taken, i) {
			claims = append(claims, i)
		}
	}
	heading := cmp.Or(c.title, c.Name)
	if anyListed {
		heading += ": further comparisons"
	}
	return c.section(heading, shown, claims), !anyListed || len(shown)+len(claims) > 0
}

func (c showcase) section(heading string, exhibits []*exhibit, claims []int) chart.Section {
	section := chart.Section{Heading: heading, Minor: true, Warning: c.warning}
	for _, e := range exhibits {
		section.Figures = append(section.Figures, e.Figure)
	}
	if remarks := c.Config.Remarks(); remarks != "" {
		section.Notes = []string{remarks}
	}
	section.Code, section.CodeLabel = c.ConfigText, "The config of "+c.Name
	section.Tables = c.tablesOf(claims)
	section.Links = []chart.Link{{Text: "The report of " + c.Name, Path: path.Join(c.Dir, chart.ReportName)}}
	return section
}

func (c showcase) tablesOf(claims []int) []chart.Table {
	if c.Sweep != nil && len(claims) > 0 { // they are never parted
		return c.Sweep.Claims
	}
	var some []config.Claim
	var verdicts []analysis.Verdict
	for _, i := range claims {
		some, verdicts = append(some, c.Config.Expect[i]), append(verdicts, c.verdicts[i])
	}
	return claimsTables(some, verdicts)
}
