package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"richex/internal/extrap"
	"richex/internal/system/mathtext"
)

var (
	figureName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)
	hexColour  = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)
)

// completeFigures spells names as the runs do, and refuses what could not be drawn.
func (r *reader) completeFigures(figures []Figure, runs []Run) {
	taken := map[string]bool{}
	for i := range figures {
		f, path := &figures[i], fmt.Sprint("figures.", i)
		if !r.sound(path) {
			continue
		}
		if !figureName.MatchString(f.Name) || utf8.RuneCountInString(f.Name) > 80 {
			r.refuse(path+".name", "names a file: use at most 80 letters, digits, - and _")
		} else if taken[strings.ToLower(f.Name)] {
			r.refuse(path+".name", "%q is also another figure's; give each its own", f.Name)
		}
		taken[strings.ToLower(f.Name)] = true
		for key, length := range map[string]string{".width": f.Width, ".height": f.Height} {
			if _, err := Inches(length); err != nil {
				r.refuse(path+key, "%q: %v", shorten(length), err)
			}
		}
		// Results were once saved with a figure that is too large, and must still open.
		if isPNG := len(f.Formats) == 0 || slices.Contains(f.Formats, "png"); isPNG && !r.catalogue.saved {
			if err := f.Size().CheckPixels(); err != nil {
				r.refuse(path, "%v", err)
			}
		}
		r.checkLabel(f.Caption, path+".caption")
		r.completePanel(Panel{Title: f.Title, Runs: f.Runs, Curves: f.Curves, X: f.X, Y: f.Y}, runs, path)
		for j, panel := range f.Panels {
			r.completePanel(panel, runs, fmt.Sprint(path, ".panels.", j))
		}
		if r.sound(path) {
			r.checkPanels(f, runs, path)
		}
	}
}

// checkFigureQuantities refuses a panel of a quantity that the experiment will not measure. Saved results must still open.
func (c *Config) checkFigureQuantities() error {
	r := c.written
	if r.catalogue.saved {
		return nil
	}
	sweepsRepeats := c.Sweep != nil && slices.Contains(c.Sweep.Keys(), "repeats")
	for i, f := range c.Figures {
		for j, p := range f.AllPanels() {
			path := fmt.Sprint("figures.", i, ".y")
			if len(f.Panels) > 0 && f.Panels[j].Y.Of != "" {
				path = fmt.Sprint("figures.", i, ".panels.", j, ".y")
			}
			if !r.sound(path) { // an earlier panel shares it
				continue
			}
			r.checkMeasured(p.Y.Of, c.Problem, path)
			hasMoments := func(run Run) bool {
				return (len(p.Runs) == 0 || slices.Contains(p.Runs, run.Name)) && (run.direct || c.RepeatsOf(&run) > 1)
			}
			if (p.Y.Of == "bias" || p.Y.Of == "variance") && !sweepsRepeats && !slices.ContainsFunc(c.Runs, hasMoments) {
				r.refuse(path, "the %s needs a run that draws samples, and repeats of 2 or more, in a sweep over seeds too", p.Y.Of)
			}
		}
	}
	return r.err()
}

func (r *reader) checkLabel(label, path string) {
	if _, err := mathtext.Parse(label); err != nil {
		r.refuse(path, "%v", err)
	}
}

// completePanel checks each key alone. It changes only what the panel's slices hold.
func (r *reader) completePanel(p Panel, runs []Run, path string) {
	r.checkLabel(p.Title, path+".title")
	r.checkLabel(p.X.Label, path+".x.label")
	r.checkLabel(p.Y.Label, path+".y.label")
	names := namesOf(runs)
	respell := func(name *string, path string) {
		if *name != "" && !slices.Contains(names, *name) {
			*name = r.oneOf(*name, path, names)
		}
	}
	for i := range p.Runs {
		respell(&p.Runs[i], path+".runs")
	}
	for i := range p.Curves {
		c, path := &p.Curves[i], fmt.Sprint(path, ".curves.", i)
		respell(&c.Run, path+".run")
		r.checkLabel(c.Label, path+".label")
		if _, isNumber := c.Value(); c.Parameter != "" && !isNumber {
			c.Parameter = r.wordOr(c.Parameter, path+".parameter", "a number", "best", "schedule")
		}
		if _, isNumber := c.Slope(); c.Guide != "" && !isNumber {
			c.Guide = r.wordOr(c.Guide, path+".guide", "a slope such as -4/3", "none")
		}
		if r.given(path+".color") && !hexColour.MatchString(c.Colour) {
			c.Colour = r.wordOr(c.Colour, path+".color", `"#rrggbb"`, Colours...)
		}
	}
}

// wordOr is oneOf for a value that may also have another form.
func (r *reader) wordOr(text, path, otherForm string, words ...string) string {
	if i := indexOf(words, text); i >= 0 {
		return words[i]
	}
	r.refuse(path, "%q is unknown; use %s", shorten(text), either(append(slices.Clone(words), otherForm)))
	return ""
}

// checkPanels refuses keys that do not fit together, and curves that the runs do not have.
func (r *reader) checkPanels(f *Figure, runs []Run, figurePath string) {
	drawn := make([]bool, len(f.Curves))
	for i, p := range f.AllPanels() {
		path, own := figurePath, false
		if len(f.Panels) > 0 {
			path, own = fmt.Sprint(path, ".panels.", i), len(f.Panels[i].Curves) > 0
		}
		r.checkAxis(YAxis(p.X), p, path+".x")
		r.checkAxis(p.Y, p, path+".y")
		if p.First > 0 && p.Draw != DrawPath {
			r.refuse(path+".first", "is for `draw: path`; write x: {from: %d}", p.First)
		}
		for j, c := range p.Curves {
			found := slices.ContainsFunc(runs, func(run Run) bool {
				return (len(p.Runs) == 0 || slices.Contains(p.Runs, run.Name)) && c.isIn(&run)
			})
			if !own {
				drawn[j] = drawn[j] || found
			} else if !found {
				r.refuse(fmt.Sprint(path, ".curves.", j), "none of the panel's runs has such a curve")
			}
		}
	}
	if j := slices.Index(drawn, false); j >= 0 {
		r.refuse(fmt.Sprint(figurePath, ".curves.", j), "no panel has a run with such a curve")
	}
}

func (r *reader) checkAxis(a YAxis, p Panel, path string) {
	logarithmic := a.Scale == "log" || a.Scale == "" && p.Draw != DrawPath && a.Of != "test_accuracy"
	positive := func(end *float64) bool { return end == nil || *end > 0 }
	switch {
	case a.Of != "" && (p.Draw == DrawPath || p.Draw == DrawFilter):
		r.refuse(path, "a %s has axes of its own; remove %s", p.Draw, a.Of)
	case a.From != nil && a.To != nil && *a.From >= *a.To:
		r.refuse(path+".from", "must be below to")
	case logarithmic && (!positive(a.From) || !positive(a.To)):
		r.refuse(path, "a logarithmic axis has only positive values; add `scale: linear`, or leave that end out")
	}
}

// isIn reports whether the run has a curve that c chooses.
func (c FigureCurve) isIn(run *Run) bool {
	if c.Run != "" && c.Run != run.Name || c.Parameter == "schedule" && (run.Smoothing == "" || len(run.Lambda) < 2) {
		return false
	}
	if c.Chooses(plain, 0, false) || run.Averages() && c.Chooses(last, 0, false) {
		return true
	}
	e := run.Extrapolate
	return e != nil && slices.ContainsFunc(e.With, func(estimator string) bool {
		orders := e.Orders
		if !extrap.HasOrder(estimator) {
			orders = Orders{1}
		}
		return slices.ContainsFunc(orders, func(order int) bool {
			return c.Chooses(estimator, order, slices.Contains(e.With, extrap.Richardson))
		})
	})
}
