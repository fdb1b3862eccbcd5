package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"richex/internal/extrap"
)

// Figure is a figure of the user's own. Its texts may hold formulas, as package mathtext reads them.
type Figure struct {
	Name    string   `yaml:"name" is:"required" doc:"The name of its files."`
	Title   string   `yaml:"title,omitempty" doc:"Its heading. Default: none."`
	Caption string   `yaml:"caption,omitempty" doc:"Stands under it in the report."`
	Width   string   `yaml:"width,omitempty" doc:"In inches, or with cm, mm or pt."`
	Height  string   `yaml:"height,omitempty" doc:"Likewise, with the legend. Default: as the legend needs."`
	DPI     int      `yaml:"dpi,omitempty" range:"[50,1200]" doc:"Dots an inch in a PNG. Default: 200."`
	Formats []string `yaml:"formats,omitempty,flow" oneof:"png svg pdf" doc:"Default: png."`
	Columns int      `yaml:"columns,omitempty" range:"[1,6]" doc:"Panels in a row. Default: up to three."`
	Share   string   `yaml:"share,omitempty" oneof:"both x y none" doc:"Which axes of one quantity span the same values. Default: both."`

	// These are the defaults of its panels.
	Draw   string        `yaml:"draw,omitempty" oneof:"curves path filter" doc:"The default for its panels."`
	Runs   []string      `yaml:"runs,omitempty,flow" doc:"The default for its panels."`
	Curves []FigureCurve `yaml:"curves,omitempty,flow" items:"200" doc:"The default for its panels."`
	Guides *bool         `yaml:"guides,omitempty" doc:"The default for its panels."`
	Band   string        `yaml:"band,omitempty" oneof:"range quartiles ci95 none" doc:"The default for its panels."`
	X      XAxis         `yaml:"x,omitempty,flow" doc:"The default for its panels."`
	Y      YAxis         `yaml:"y,omitempty,flow" doc:"The default for its panels."`

	Panels []Panel `yaml:"panels,omitempty" items:"24" doc:"Its pairs of axes, row by row. Default: one."`
}

// Panel is one pair of axes of a Figure.
type Panel struct {
	Title  string        `yaml:"title,omitempty" doc:"Stands above it."`
	Draw   string        `yaml:"draw,omitempty" oneof:"curves path filter" doc:"y against x (the default), paths in the plane, or ridge's spectral filter."`
	Runs   []string      `yaml:"runs,omitempty,flow" doc:"The names of its runs. Default: all."`
	Curves []FigureCurve `yaml:"curves,omitempty,flow" items:"200" doc:"What is drawn of those runs, in order. Default: all."`
	Guides *bool         `yaml:"guides,omitempty" doc:"false hides the slopes that theory gives."`
	Band   string        `yaml:"band,omitempty" oneof:"range quartiles ci95 none" doc:"What is shaded around the mean of repeats. Default: range."`
	X      XAxis         `yaml:"x,omitempty,flow" doc:"The horizontal axis."`
	Y      YAxis         `yaml:"y,omitempty,flow" doc:"The vertical axis."`
	First  int           `yaml:"first,omitempty" range:"[0,1e12]" doc:"The first iteration of a path, on which the axes then close in."`
}

// What a panel can draw besides curves.
const (
	DrawPath   = "path"
	DrawFilter = "filter"
)

// YAxis is an axis of a Panel.
type YAxis struct {
	Of    string   `yaml:"of,omitempty" is:"short" oneof:"quantities" doc:"The quantity. Default: gap, or distance if there is no objective."`
	Label string   `yaml:"label,omitempty" doc:"Default: the quantity's."`
	Scale string   `yaml:"scale,omitempty" oneof:"log linear" doc:"Default: log, but for test_accuracy."`
	From  *float64 `yaml:"from,omitempty" doc:"The lower end. Default: as the curves need."`
	To    *float64 `yaml:"to,omitempty" doc:"The upper end. Default: as the curves need."`
}

// XAxis has the fields of YAxis, with other tags.
type XAxis struct {
	Of    string   `yaml:"of,omitempty" is:"short" oneof:"k gradients seconds parameter lambda step" doc:"Default: k, or parameter for ridge. lambda and step mean parameter."`
	Label string   `yaml:"label,omitempty" doc:"Default: what it is of."`
	Scale string   `yaml:"scale,omitempty" oneof:"log linear" doc:"Default: log."`
	From  *float64 `yaml:"from,omitempty" doc:"The left end. Default: as the curves need."`
	To    *float64 `yaml:"to,omitempty" doc:"The right end. Default: as the curves need."`
}

// FigureCurve chooses curves for a Panel, and says how they look.
type FigureCurve struct {
	Run       string `yaml:"run,omitempty" is:"short" doc:"A run's name. Default: each of the panel's runs."`
	Estimator string `yaml:"estimator,omitempty" oneof:"plain last estimators" doc:"Default: plain for order 0, and richardson for others if the run has it."`
	Order     *int   `yaml:"order,omitempty" range:"[0,1e9]" doc:"0 is the plain estimate. Default: all."`
	Parameter string `yaml:"parameter,omitempty" doc:"Of a grid: best (the default), schedule, or the value nearest to a number."`
	Label     string `yaml:"label,omitempty" doc:"Its name in the legend."`
	Colour    string `yaml:"color,omitempty" doc:"A name such as blue, or #rrggbb in quotes."`
	Dash      string `yaml:"dash,omitempty" oneof:"solid dotted dash-dotted dashed" doc:"The pattern of its line."`
	Guide     string `yaml:"guide,omitempty" doc:"none, or a slope such as -4/3 to draw beside it. Default: theory's, where the curve follows it."`
}

// Colours are the names of a curve's colours, in the order of the palette.
var Colours = []string{"blue", "red", "green", "pink", "orange", "sky", "wine", "olive", "indigo", "black", "grey"}

// AllPanels are the figure's panels, with what they leave open taken from the figure.
func (f *Figure) AllPanels() []Panel {
	panels := slices.Clone(f.Panels)
	if len(panels) == 0 {
		panels = []Panel{{}}
	}
	for i := range panels {
		p := &panels[i]
		p.Draw, p.Guides, p.Band = cmp.Or(p.Draw, f.Draw), cmp.Or(p.Guides, f.Guides), cmp.Or(p.Band, f.Band)
		p.X, p.Y = XAxis(YAxis(p.X).or(YAxis(f.X))), p.Y.or(f.Y)
		if len(p.Runs) == 0 {
			p.Runs = f.Runs
		}
		if len(p.Curves) == 0 {
			p.Curves = f.Curves
		}
	}
	return panels
}

// or fills in what the axis leaves open from another, unless it is of something else.
func (a YAxis) or(other YAxis) YAxis {
	if a.Of != "" && a.Of != other.Of {
		return a
	}
	return YAxis{
		other.Of, cmp.Or(a.Label, other.Label), cmp.Or(a.Scale, other.Scale),
		cmp.Or(a.From, other.From), cmp.Or(a.To, other.To),
	}
}

// Chooses reports whether the curve stands for an estimate of a run that may have Richardson's estimator.
func (c FigureCurve) Chooses(estimator string, order int, hasRichardson bool) bool {
	switch {
	case c.Order != nil && *c.Order != order:
		return false
	case c.Estimator != "":
		return c.Estimator == estimator
	case c.Order == nil:
		return true
	case order == 0:
		return estimator == plain
	}
	return estimator == extrap.Richardson || !hasRichardson
}

// Value is the curve's parameter, if that is a number.
func (c FigureCurve) Value() (value float64, given bool) {
	value, err := parseNumber(c.Parameter)
	return value, err == nil
}

// Slope is that of the curve's own guide, if it has one.
func (c FigureCurve) Slope() (slope float64, given bool) {
	slope, err := parseNumber(c.Guide)
	return slope, err == nil
}

// unitsPerInch has TeX's point.
var unitsPerInch = map[string]float64{"": 1, "in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}

// Inches reads the length of a figure's side. It gives 0 for no text.
func Inches(text string) (float64, error) {
	const shortest, longest = 2, 40
	if text == "" {
		return 0, nil
	}
	digits := strings.TrimRight(text, "cimnpt ")
	perInch := unitsPerInch[strings.TrimSpace(text[len(digits):])]
	length, err := strconv.ParseFloat(digits, 64)
	if err != nil || perInch == 0 {
		return 0, errors.New("write a length such as 3.25, 8.5cm or 240pt")
	}
	length /= perInch
	if !(length >= shortest && length <= longest) {
		return 0, fmt.Errorf("that is %.3g in, and a side is %d to %d inches", length, shortest, longest)
	}
	return length, nil
}

// ParseFigures reads the key figures of a YAML file, such as a config, for results that have these runs.
func ParseFigures(text []byte, path string, runs []Run, cat Catalogue) ([]Figure, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s is past the limit of 1 MB", path)
	}
	r := newReader(source{path: path, catalogue: cat})
	var file struct {
		Figures []Figure `yaml:"figures" is:"required" items:"100" doc:"A list of figures."`
	}
	if root := r.parse(text, 0); root != nil {
		r.read(&file, with(&yaml.Node{Kind: yaml.MappingNode}, "figures", lookup(root, "figures")), "", field{})
		r.completeFigures(file.Figures, runs)
	}
	return file.Figures, r.err()
}
