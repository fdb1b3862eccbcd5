package plotting

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"richex/internal/analysis"
	made "richex/internal/analysis/analysistest"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/plotting/chart/scene"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

func baseline(name string) made.Run {
	r := made.PowerLaw(name)
	r.Over, r.Orders = "", 0
	return r
}

func withGap(gap func(*results.Row) float64) made.Run {
	r := made.PowerLaw("r")
	r.Gap = gap
	return r
}

func ridge() made.Run {
	r := made.Smoothed("ridge")
	r.Method, r.Smoothing, r.Ks = "ridge", "", []int{0}
	r.Gap = func(row *results.Row) float64 {
		row.Bias, row.Variance = row.Parameter, 1/row.Parameter
		return row.Parameter
	}
	return r
}

func sourceOf(res *results.Results, own ...config.Figure) Source {
	return Source{Results: res, Config: &config.Config{Figures: own}}
}

func figuresOf(t *testing.T, opts Options, runs ...made.Run) []chart.Figure {
	t.Helper()
	figures, err := Figures([]Source{sourceOf(made.Make(runs...))}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

func TestFiguresFollowTheShapeOfTheResults(t *testing.T) {
	lasso := []made.Run{made.Smoothed("a"), made.Smoothed("b"), baseline("c")}
	for _, c := range []struct {
		opts Options
		runs []made.Run
		want string
	}{
		{Options{}, []made.Run{made.PowerLaw("lasso")}, "gap-vs-k gap-vs-k-linear"},
		{Options{}, []made.Run{baseline("a"), baseline("b")}, "gap-vs-k gap-vs-k-linear"},
		{Options{}, lasso,
			"gap-vs-k-a gap-vs-k-b gap-vs-k-schedule-a gap-vs-k-schedule-b gap-vs-lambda-a gap-vs-lambda-b"},
		{Options{X: "gradients"}, lasso,
			"gap-vs-gradients-a gap-vs-gradients-b gap-vs-gradients-schedule-a gap-vs-gradients-schedule-b"},
		{Options{Runs: []string{"b"}}, lasso, "gap-vs-k gap-vs-k-schedule gap-vs-lambda"},
		{Options{Together: true}, lasso, "gap-vs-k gap-vs-k-schedule gap-vs-lambda"},
		{Options{}, []made.Run{ridge()}, "gap-vs-lambda bias-vs-lambda variance-vs-lambda risk-vs-lambda spectral-filter"},
		{Options{}, []made.Run{made.PowerLaw("Halpern"), made.PowerLaw("heavy ball"), made.PowerLaw("Heavy ball")},
			"gap-vs-k-halpern gap-vs-k-" + results.FileName("heavy ball") + " gap-vs-k-" + results.FileName("Heavy ball") +
				" gap-vs-k-linear-halpern gap-vs-k-linear-" + results.FileName("heavy ball") + " gap-vs-k-linear-" + results.FileName("Heavy ball")},
		{Options{Y: "risk"}, []made.Run{ridge()}, "risk-vs-lambda"},
	} {
		var names []string
		for _, f := range figuresOf(t, c.opts, c.runs...) {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s, want %s", got, c.want)
		}
	}
}

func TestSmoothingFigure(t *testing.T) {
	figures := figuresOf(t, Options{NoTitle: true}, made.Smoothed("a"), baseline("fista"))
	f := figures[0]
	if len(f.Series) != 5 || len(f.Guides) != 4 || f.Series[4].Label != "fista" || !f.Series[4].Baseline {
		t.Fatalf("%d series, %d guides", len(f.Series), len(f.Guides))
	}
	for m, guide := range f.Guides {
		best, schedule := f.Series[m], figures[1].Series[m]
		if !strings.Contains(best.Note, "oracle") || schedule.Note != "" {
			t.Errorf("order %d has the notes %q and %q", m, best.Note, schedule.Note)
		}
		if guide.Slope != -2*float64(m+1)/float64(m+2) || guide.Series != m ||
			best.Colour != chart.Colour(m) || schedule.Colour != chart.Colour(m) {
			t.Errorf("order %d: %+v", m, guide)
		}
		for i := range best.Y {
			if best.Y[i] > schedule.Y[i] {
				t.Errorf("order %d: the schedule beats the best λ at k = %g", m, best.X[i])
			}
		}
	}
}

func TestOddPointsAreMarked(t *testing.T) {
	outside := withGap(func(row *results.Row) float64 {
		row.Violation = float64(row.Order)
		return 0.5 - 0.75*float64(row.Order*min(row.K-1, 1))
	})
	s := figuresOf(t, Options{}, outside)[0].Series[1]
	if s.Marks[0] != chart.Infeasible || s.Marks[1] != chart.BelowOptimum || s.Y[1] != 0.25 {
		t.Errorf("%+v", s)
	}
	failed := made.PowerLaw("f")
	failed.Status = results.Failed
	if marks := figuresOf(t, Options{}, failed)[0].Series[0].Marks; marks[len(marks)-1] != chart.Failed {
		t.Errorf("a failed run ends with %v", marks)
	}
	partial, diverged := made.PowerLaw("p"), made.PowerLaw("d")
	partial.Status, diverged.Divergences = results.Partial, []results.Divergence{{K: 64, Spoils: []results.Spoilt{{}}}}
	for want, run := range map[chart.Mark]made.Run{chart.Interrupted: partial, chart.Diverged: diverged} {
		f := figuresOf(t, Options{NoTitle: true}, run)[0]
		if marks := f.Series[0].Marks; marks[len(marks)-1] != want || !strings.Contains(f.Warning, map[chart.Mark]string{chart.Interrupted: "interrupted", chart.Diverged: "diverged"}[want]) {
			t.Errorf("%v, %q", marks, f.Warning)
		}
	}
}

func TestSpectralFilter(t *testing.T) {
	figures := figuresOf(t, Options{}, ridge())
	for m, s := range figures[len(figures)-1].Series {
		for i, mu := range s.X {
			lost := 1.0
			for j := 1.0; j <= float64(m+1); j++ {
				lost *= j / (mu + j)
			}
			if math.Abs(s.Y[i]-(1-lost)) > 1e-13 {
				t.Fatalf("order %d keeps %g at μ = %g, want %g", m, s.Y[i], mu, 1-lost)
			}
		}
	}
}

func TestPathHasTheIteratesAndTrueContours(t *testing.T) {
	res := made.Make(baseline("other"), made.PowerLaw("r"))
	l := &results.Landscape{Start: [2]float64{1, 0}, Optimum: &[2]float64{}}
	for i := range 41 {
		l.X, l.Y = append(l.X, float64(i-20)/20), append(l.Y, float64(i-20)/20)
	}
	for j, y := range l.Y {
		l.Gap = append(l.Gap, nil)
		for _, x := range l.X {
			l.Gap[j] = append(l.Gap[j], x*x+y*y)
		}
	}
	res.Summary.Landscape, res.Iterates = l, map[string][]float64{}
	for _, row := range res.Rows[13:] {
		res.Iterates["r"] = append(res.Iterates["r"], row.Gap, float64(row.Order))
	}
	figures, _ := Figures([]Source{sourceOf(res)}, Options{})
	rings, extrapolated := figures[0].Series[0], figures[0].Series[3]
	if extrapolated.X[2] != 1.0/16 || extrapolated.Y[2] != 1 || len(rings.X) < 300 {
		t.Errorf("%+v", extrapolated)
	}
	circles := map[float64]bool{}
	for i := range len(rings.X) - 1 {
		from, to := math.Hypot(rings.X[i], rings.Y[i]), math.Hypot(rings.X[i+1], rings.Y[i+1])
		if math.IsNaN(from + to) {
			continue
		}
		if math.Abs(from-to) > 0.005 {
			t.Fatalf("the segment from (%g, %g) follows no contour", rings.X[i], rings.Y[i])
		}
		circles[math.Round(10*from)] = true
	}
	if len(circles) < 10 {
		t.Errorf("the contours have the radii %v, in tenths", circles)
	}
}

// render requires that all formats can be drawn, under distinct local names, with no coordinate lost.
func render(t *testing.T, res *results.Results, pool *parallel.Pool) []results.File {
	t.Helper()
	res.Summary.Curves = analysis.Summarise(res)
	files, err := Render(sourceOf(res), Options{Formats: chart.Formats}, pool)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, file := range files {
		if seen[strings.ToLower(file.Name)] || filepath.Base(file.Name) != file.Name || len(file.Name) > 200 {
			t.Errorf("bad name %q", file.Name)
		}
		seen[strings.ToLower(file.Name)] = true
		if filepath.Ext(file.Name) == ".svg" {
			wellFormed(t, file.Data)
		}
	}
	return files
}

func wellFormed(t *testing.T, svg []byte) {
	t.Helper()
	if err := xml.Unmarshal(svg, new(struct{})); err != nil || bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Fatalf("%v %s", err, regexp.MustCompile(`.*(NaN|Inf).*`).Find(svg))
	}
}

func TestDegenerateResultsAreDrawn(t *testing.T) {
	one, allDiverged := made.PowerLaw("r"), withGap(func(*results.Row) float64 { return 1e300 })
	one.Ks, allDiverged.Divergences = []int{1}, []results.Divergence{{K: 1, Spoils: []results.Spoilt{{}}}}
	cases := [][]made.Run{nil, {one}, {allDiverged}, {one, ridge()}}
	for _, gap := range []float64{0, -1, 1, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN()} {
		cases = append(cases, []made.Run{withGap(func(*results.Row) float64 { return gap })})
	}
	for _, runs := range cases {
		for _, floor := range []float64{0, 1e-15, 1e3} {
			res := made.Make(runs...)
			res.Summary.Optimum.Floor = floor
			if files := render(t, res, nil); files[len(files)-1].Name != chart.ReportName {
				t.Error("there is no report")
			}
		}
	}
}

func TestManyRunsStayApart(t *testing.T) {
	var runs []made.Run
	for i := range 50 {
		runs = append(runs, baseline(fmt.Sprint("run ", i)))
	}
	if split := figuresOf(t, Options{}, runs...); len(split) != 14 {
		t.Errorf("%d figures", len(split))
	}
	f := figuresOf(t, Options{Together: true}, runs...)[0]
	looks := map[[2]any]bool{}
	for _, s := range f.Series {
		looks[[2]any{s.Colour, s.Dash}] = true
	}
	if len(looks) != 50 {
		t.Errorf("%d line styles", len(looks))
	}
}

func TestNamesStayText(t *testing.T) {
	names := []string{"../x", "=1+1", "<b>", "</script>", "実験", "$x^2$", "A", "a", strings.Repeat("long ", 200)}
	var runs []made.Run
	for _, name := range names {
		runs = append(runs, made.PowerLaw(name))
	}
	res := made.Make(runs...)
	res.Summary.Title, res.Config = "<b>", []byte("</pre><b>")
	files := render(t, res, nil)
	if page := string(files[len(files)-1].Data); strings.Contains(page, "<b>") || strings.Count(page, "<script") != strings.Count(page, "</script") {
		t.Error("a name became markup")
	}
	for i, f := range figuresOf(t, Options{}, runs...)[:len(names)] {
		if scene.Plain(f.Subtitle) != names[i]+": step 1/k" {
			t.Errorf("%q is shown as %q", names[i], f.Subtitle)
		}
	}
}

func TestFilesDoNotDependOnTheWorkers(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	res := made.Make(made.Smoothed("a"), made.PowerLaw("b"))
	if !reflect.DeepEqual(render(t, res, nil), render(t, res, pool)) {
		t.Error("the files differ")
	}
}

func TestASharedTitleHeadsEveryFigure(t *testing.T) {
	res := made.Make(made.PowerLaw("a"))
	one, two := sourceOf(res), sourceOf(res)
	one.Name, two.Name = "one", "two"
	figures, err := Figures([]Source{one, two}, Options{Together: true})
	if err != nil || len(figures) < 2 {
		t.Fatal(len(figures), err)
	}
	for _, f := range figures {
		if f.Title != res.Summary.Title {
			t.Errorf("%s has the title %q", f.Name, f.Title)
		}
	}
}

func TestAGuideStandsOnlyWhereTheCurveFollowsIt(t *testing.T) {
	// Order 0 falls like 1/k as theory says, until it stalls at k = 256. Order 1 should fall like 1/k², and never does.
	stalling := withGap(func(row *results.Row) float64 { return 1 / float64(min(row.K, 256)) })
	guides := figuresOf(t, Options{}, stalling)[0].Guides
	if len(guides) != 1 || guides[0].Series != 0 || guides[0].Slope != -1 || guides[0].To > 256 {
		t.Errorf("%+v", guides)
	}
}

func TestRunsThatExtrapolateGetAPanelEach(t *testing.T) {
	f := figuresOf(t, Options{}, made.PowerLaw("a"), made.PowerLaw("b"), baseline("c"))[0]
	if len(f.Panels) != 2 || f.Name != "gap-vs-k" || f.Panels[0].Y.Group != f.Panels[1].Y.Group {
		t.Fatalf("%s has %d panels", f.Name, len(f.Panels))
	}
	for i, s := range f.Panels[0].Series {
		if other := f.Panels[1].Series[i]; s.Label != other.Label || s.Colour != other.Colour || s.Dash != other.Dash {
			t.Errorf("%s and %s need two entries of the legend", s.Label, other.Label)
		}
	}
}

func TestOnlyAxesOfOneQuantityAndRangeAreShared(t *testing.T) {
	res := made.Make(made.Smoothed("a"))
	for name, c := range map[string]struct {
		share  string
		second config.Panel
		x, y   bool
	}{
		"alike":      {"", config.Panel{}, true, true},
		"none":       {"none", config.Panel{}, false, false},
		"x alone":    {"x", config.Panel{}, true, false},
		"another x":  {"", config.Panel{X: config.XAxis{Of: "lambda"}}, false, true},
		"a linear x": {"", config.Panel{X: config.XAxis{Scale: "linear"}}, false, true},
		"a y range":  {"", config.Panel{Y: config.YAxis{From: new(1e-3)}}, true, false},
	} {
		own := config.Figure{Name: "own", Share: c.share, Panels: []config.Panel{{}, c.second}}
		figures, _ := Figures([]Source{sourceOf(res, own)}, Options{})
		shared := func(a, b chart.Axis) bool { return a.Group != "" && a.Group == b.Group }
		if a, b := figures[0].Panels[0], figures[0].Panels[1]; shared(a.X, b.X) != c.x || shared(a.Y, b.Y) != c.y {
			t.Errorf("%s: %+v beside %+v", name, []chart.Axis{a.X, a.Y}, []chart.Axis{b.X, b.Y})
		}
	}
}

func TestContinuationIsOursAndNoOracle(t *testing.T) {
	r := made.PowerLaw("anytime")
	r.Method, r.StepRule, r.Over, r.Smoothing, r.Continuation = "accelerated", "", "lambda", "quadratic", true
	f := figuresOf(t, Options{NoTitle: true}, r)[0]
	for _, s := range f.Series {
		if !strings.Contains(s.Note, "not Bach’s") || s.Label == "plain" || len(f.Guides) > 0 {
			t.Errorf("%s has the note %q, and %d guides", s.Label, s.Note, len(f.Guides))
		}
	}
}

func TestAParameterThatDivergedIsMarkedThoughItHasNoRow(t *testing.T) {
	r := baseline("grid")
	r.ParameterName, r.Parameters = "beta", []float64{1, 2, 3}
	r.Divergences = []results.Divergence{{K: 8, Spoils: []results.Spoilt{{Parameter: new(2.0)}}}}
	r.Gap = func(row *results.Row) float64 {
		if row.Parameter == 2 && row.K > 8 {
			return math.NaN()
		}
		return 1
	}
	s := figuresOf(t, Options{X: analysis.Parameter}, r)[0].Series[0]
	if !slices.Equal(s.X, r.Parameters) || !slices.Equal(s.Marks, []chart.Mark{0, chart.Diverged, 0}) {
		t.Errorf("%+v", s)
	}
}

func TestALinearAxisEndsSoonAfterTheFloorIsReached(t *testing.T) {
	fast := withGap(func(row *results.Row) float64 { return math.Exp(-float64(row.K)) }) // at the floor from k = 64
	if end := figuresOf(t, Options{}, fast)[1].X.Range.Max; end == nil || *end < 64 || *end > 128 {
		t.Error(end)
	}
	if end := figuresOf(t, Options{}, made.PowerLaw("slow"))[1].X.Range.Max; end != nil {
		t.Error(*end)
	}
}
