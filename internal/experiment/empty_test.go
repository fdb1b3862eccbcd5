package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// scatteredFile writes rows that use a few of many columns. Those of its last rows may be held out.
func scatteredFile(t *testing.T, classes int) string {
	const rows, used, apart = 40, 12, 900
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for i := range rows {
		fmt.Fprint(&text, i%classes)
		for j := range used {
			if rng.IntN(3) > 0 {
				fmt.Fprintf(&text, " %d:%v", 3+j*apart, rng.NormFloat64()+float64(i%classes*(j%3)))
			}
		}
		fmt.Fprintf(&text, " %d:0.5\n", used*apart+i)
	}
	path := filepath.Join(t.TempDir(), "data.svm")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Saved iterates list every column, so that run leaves none out.
func TestLeavingOutEmptyColumnsChangesNoResult(t *testing.T) {
	files := map[bool]string{false: scatteredFile(t, 2), true: scatteredFile(t, 3)}
	tried := map[string]int{}
	for _, s := range shapes() {
		const oneIn = 13 // of each method's shapes, to keep the test short
		if !s.accepted() {
			continue
		}
		tried[s.method]++
		if tried[s.method]%oneIn != 1 && s.method != "ridge" {
			continue
		}
		t.Run(fmt.Sprint(s.method, " ", s.loss, " ", s.term, " ", s.smoothing), func(t *testing.T) {
			t.Parallel()
			data := fmt.Sprintf(
				"data: {file: %q, scale: max-abs, test_fraction: 0.2}",
				files[s.loss == "softmax" || s.loss == "max-margin"],
			)
			_, text, _ := strings.Cut(s.config(), "\n")
			text = data + "\n" + regexp.MustCompile(`iterations: \d+`).ReplaceAllString(text, "iterations: 12")
			if dropped := load(t, text).first.data.Used != nil; dropped == strings.Contains(s.term, "simplex") {
				t.Fatalf("leaves out empty columns: %v", dropped)
			}
			got, want := run(t, text), run(t, text+"\nsave_iterates: true")
			if g, w := got.Summary, want.Summary; g.Data.Features != w.Data.Features || g.Data.Hash != w.Data.Hash ||
				g.Solution.Rows != w.Solution.Rows || g.Optimum.Unique != w.Optimum.Unique || len(got.Rows) != len(want.Rows) {
				t.Fatalf("got %+v, want %+v", g, w)
			}
			for i, row := range got.Rows {
				if w := want.Rows[i]; !(math.Abs(row.Gap-w.Gap)+math.Abs(row.TestLoss-w.TestLoss) <= 1e-9) {
					t.Fatalf("got %+v, want %+v", row, w)
				}
			}
			if !floats.EqualApprox(got.Solutions[0].X, want.Solutions[0].X, 1e-8) {
				t.Error("the solutions differ")
			}
		})
	}
}

func TestAFormulaThatMovesEmptyColumnsKeepsThem(t *testing.T) {
	text := fmt.Sprintf(
		"data: {file: %q}\nproblem: {loss: logistic}\niterations: 5\nruns: [{name: r, update: 'x = x - step*grad(x)%%s'}]",
		scatteredFile(t, 2),
	)
	if load(t, fmt.Sprintf(text, "")).first.data.Used == nil {
		t.Error("a linear formula keeps the empty columns")
	}
	if x := run(t, fmt.Sprintf(text, " + 1")).Solutions[0].X; x[len(x)/2] != 5 {
		t.Errorf("an empty column has the weight %v", x[len(x)/2])
	}
}
