package main

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

// outside runs extrapolate on a file of testdata/sequences. Those with two columns have step sizes in the first.
func outside(t *testing.T, status int, name string, more ...string) extrapolated {
	t.Helper()
	path, err := filepath.Abs("testdata/sequences/" + name + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	w, args := newWorkspace(
		t,
	), []string{
		"extrapolate",
		path,
		"--json",
		"--tableau",
		"--plot",
		"figure.svg",
		"--index",
		"none",
	}
	if first, _, _ := strings.Cut(workspace{t: t}.read(path), "\n"); strings.Count(first, ",") == 1 {
		args = append(args[:len(args)-1], "1", "--to", "zero")
	}
	e := parseExtrapolated(t, w.run(status, append(args, more...)...))
	if strings.Contains(w.read("figure.svg"), "NaN") {
		t.Errorf("the figure of %s has NaN", name)
	}
	return e
}

func TestExtrapolateOutsideSequences(t *testing.T) {
	for _, c := range []struct {
		name                  string
		limit, within         float64
		leastError, mostError float64
	}{
		{"three-grids", 1, 1e-6, 0, 0.02},
		{"euler-3", math.E, 0.01, 0.01, 0.1},
		{"four-steps", 1, 0.001, 0, 0.03},
		{"repeated-scale", 1, 0.002, 0.001, 0.03},
		{"eight-seeds", 1, 0.01, 0.002, 0.02},
		{"shot-noise", 0.8, 0.1, 0, 0.2},
		{"sinkhorn-eps", 1, 0.001, 0, 0.001},
		{"fd-decades-stuck", -2.5, 1e-9, 0, 1e-8},
		{"fd-decades-divergent", math.E, 1e-9, 0, 1e-8},
		{"fd-second-zero", 12.5, 1e-7, 0, 1e-3}, // at h = 1e-6 rounding may be 1e-4,
		{"exp-minus-10", math.Exp(-10), 1e-12, 0, 1e-11},
		{"k-0.8k", 25, 25e-8, 0, 1e-6},
		{"zeta2-from-4", math.Pi*math.Pi/6 - 49.0/36, 0.28e-8, 0, 1e-6},
		{"exp-10", math.Exp(10), 2.2e-4, 0, 0.1},
		{"rational", 1, 1e-8, 0, 1e-6},
	} {
		e := outside(t, 0, c.name)
		// An error estimate is no bound, but these are all within twice theirs.
		miss := math.Abs(e.Limit[0] - c.limit)
		if miss > min(c.within, 2*e.Error) || e.Error < c.leastError || e.Error > c.mostError {
			t.Errorf("%s misses by %.1e, and claims %.1e", c.name, miss, e.Error)
		}
		if strings.Contains(e.Advice, "cannot help") {
			t.Errorf("%s: %s", c.name, e.Advice)
		}
	}
}

// The last two tables, with their orders, limits and indices, are those of Celik and others (2008).
func TestExtrapolateThreeMeshes(t *testing.T) {
	for _, c := range []struct {
		rows, behaviour     string
		order, limit, index float64
	}{
		{"0.1,2.916\n0.15,2.842\n0.2,2.776\n", "power", 0.664, 3.155, 0.299},
		{"1,6.063\n1.5,5.972\n2,5.863\n", "power", 1.53, 6.1685, 0.022 * 6.063},
		{"1,6.0042\n2,5.9624\n4.286,6.0909\n", "oscillating", 1.51, 6.0269, 0.005 * 6.0042},
	} {
		w := newWorkspace(t)
		w.write("meshes.csv", "h,phi\n"+c.rows)
		args := []string{"extrapolate", "meshes.csv", "--index", "h", "--to", "zero", "--json"}
		e := parseExtrapolated(t, w.run(0, args...))
		if e.Behaviour != c.behaviour || math.Abs(e.Exponent-c.order) > 0.005 || math.Abs(e.Limit[0]-c.limit) > 1e-3 ||
			e.Error < c.index || c.behaviour == "power" && e.Error > 1.25*c.index {
			t.Errorf("%+v", e)
		}
		for _, with := range []string{"richardson", "aitken", "rho"} {
			if e := parseExtrapolated(t, w.run(0, append(args, "--with", with)...)); e.Error < c.index {
				t.Errorf("%s claims %v on three values", with, e.Error)
			}
		}
	}
}

func TestExtrapolateDistrustsSolvers(t *testing.T) {
	if e := outside(t, 0, "cd-lasso"); e.Error < 0.004 {
		t.Errorf("the support changes later, but the error is %v", e.Error)
	}
	if e := outside(t, 0, "lbfgs-plateau"); e.Limit[0] > 10*e.Error {
		t.Errorf("a plateau gives %v ± %v, and the limit is 0", e.Limit, e.Error)
	}
	if e := outside(t, 1, "jacobi-loss-divergent"); e.Behaviour != "unsettled" || e.Limit != nil {
		t.Errorf("steps that shrink are %s, with the limit %v", e.Behaviour, e.Limit)
	}
}

func TestExtrapolateObeysWhateverTheVerdict(t *testing.T) {
	for _, request := range [][]string{{"--with", "aitken"}, {"--with", "levin"}, {"--exponent", "1"}} {
		e := outside(t, 0, "jacobi-loss-divergent", request...)
		if e.Behaviour != "unsettled" || e.Order == 0 || math.Abs(e.Limit[0]+309.746) > 10*e.Error {
			t.Errorf("%v gives %+v", request, e)
		}
	}
	w := newWorkspace(t)
	w.write("doubling.csv", "1\n3\n7\n15\n31\n63\n")
	e := parseExtrapolated(t, w.run(0, "extrapolate", "doubling.csv", "--with", "aitken", "--json"))
	if e.Behaviour != "divergent" || e.Limit[0] != -1 || !strings.Contains(e.Advice, "may not be their limit") {
		t.Errorf("%+v", e)
	}
}

func TestExtrapolateTwoValuesWithAnExponent(t *testing.T) {
	w := newWorkspace(t)
	w.write("two.csv", "h,drag\n0.2,1.04\n0.1,1.01\n")
	e := parseExtrapolated(
		t,
		w.run(0, "extrapolate", "two.csv", "--index", "h", "--to", "zero", "--exponent", "2", "--json"),
	)
	if math.Abs(e.Limit[0]-1) > 1e-15 || e.Error < 0.01 ||
		!strings.HasPrefix(e.Advice, "This is Richardson's formula") {
		t.Errorf("%+v", e)
	}
}

func TestExtrapolateAsksWhereStepSizesGo(t *testing.T) {
	w := newWorkspace(t)
	for _, text := range []string{
		"a,b\n0.4,2.1\n0.2,1.5\n0.1,1.2\n", "a,b\n0.1,1.2\n0.2,1.5\n0.4,2.1\n", "h,b\n2,1.2\n4,1.5\n8,2.1\n",
	} {
		w.write("steps.csv", text)
		mentions(t, w.run(2, "extrapolate", "steps.csv", "--index", "1").stderr, "--to zero", "--to infinity")
	}
	w.write("times.csv", "time,b\n0.5,1.5\n1,1.25\n1.5,1.125\n2,1.0625\n2.5,1.03125\n")
	w.run(0, "extrapolate", "times.csv", "--index", "1")
}

func TestExtrapolateWeighsStandardErrors(t *testing.T) {
	w := newWorkspace(t)
	// All lie on 1 + h but the second, which is known to be poor.
	w.write("t.csv", "h,y,se\n0.4,1.4,1e-5\n0.3,1.9,1\n0.2,1.2,1e-5\n0.1,1.1,1e-5\n0.05,1.05,1e-5\n")
	e := parseExtrapolated(
		t,
		w.run(0, "extrapolate", "t.csv", "--index", "h", "--stderr", "se", "--to", "zero", "--json"),
	)
	if math.Abs(e.Limit[0]-1) > 1e-6 || e.Error < 1e-5 || e.Error > 1e-4 {
		t.Errorf("%v ± %v", e.Limit, e.Error)
	}
}

func TestExtrapolateJudgesRoundingByCoordinate(t *testing.T) {
	w := newWorkspace(t)
	var text bytes.Buffer
	for k := 1.0; k <= 30; k++ { // a constant, one that wavers in its last bit, and a loss
		fmt.Fprintf(&text, "1.5e20,%v,%v\n", 3e17+64*math.Mod(k, 2), 0.25+1/k)
	}
	w.write("log.csv", text.String())
	if e := parseExtrapolated(t, w.run(0, "extrapolate", "log.csv", "--index", "none", "--json")); math.Abs(
		e.Limit[2]-0.25,
	) > 1e-12 {
		t.Errorf("%+v", e)
	}
}
