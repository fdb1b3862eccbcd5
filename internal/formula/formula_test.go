package formula

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// bowl is f(x) = ‖x‖²/2, with the prox of ‖x‖²/2 too. Its calls spoil their scratch.
type bowl struct{ width int }

func (bowl) Gradient(_ *parallel.Pool, g, y, scratch []float64, _ int, _ bool) int {
	for i := range g {
		g[i], scratch[i] = math.NaN(), math.NaN()
	}
	copy(g, y)
	return 1
}

func (b bowl) Values(_ *parallel.Pool, values, y []float64) (rows int) {
	clear(values)
	for i, v := range y {
		values[i%b.width] += v * v / 2
	}
	return 1
}

func (bowl) Prox(y []float64, step *kernel.Lanes, scratch []float64) {
	for i := range y {
		scratch[i] = math.NaN()
		y[i] /= 1 + step[i%kernel.Width]*step[i%kernel.Width]
	}
}

func (bowl) Vertex(_, _ []float64) {}

const dimension = 11

// A trial is a method on a bowl. By default trajectory t has step = 1 + t, and starts at x_j = j − 3.5.
type trial struct {
	start, update string
	scope         Scope
	x0            []float64
	inputs        kernel.Lanes
	streams       Streams
	sharedDraws   bool
	width, steps  int
}

func (c trial) compile() (*Program, Launch, *Error) {
	if c.x0 == nil {
		c.inputs = kernel.Lanes{1, 2, 3, 4, 5, 6, 7, 8}
		for j := range dimension {
			c.x0 = append(c.x0, float64(j)-3.5)
		}
	}
	launch := Launch{Problem: bowl{c.width}, X0: c.x0, Inputs: map[string][]float64{"step": c.inputs[:]}, Streams: c.streams}
	f, fault := ParseMethod(c.start, c.update, Names{Fixed: []string{"step"}, Offered: slices.Collect(maps.Keys(c.scope))})
	if fault != nil {
		return nil, launch, fault
	}
	p, fault := f.Compile(Setting{Dim: len(c.x0), Constants: c.scope, Inputs: map[string]bool{"step": true}, Width: c.width, SharedDraws: c.sharedDraws})
	return p, launch, fault
}

// try returns each trajectory's x after the steps.
func (c trial) try() (points [][]float64, fault *Error) {
	p, launch, fault := c.compile()
	if fault != nil {
		return nil, fault
	}
	m, fault := p.NewMachine(nil, launch)
	for k := 1; k <= c.steps && fault == nil; k++ {
		m.Begin(nil)
		fault = m.Step(k)
		m.End()
	}
	for lane := range c.width {
		points = append(points, make([]float64, len(launch.X0)))
		kernel.Lane(points[lane], m.X(), c.width, lane)
	}
	return points, fault
}

func (c trial) run(t *testing.T) [][]float64 {
	t.Helper()
	points, fault := c.try()
	if fault != nil {
		t.Fatal(fault)
	}
	return points
}

func run(t *testing.T, start, update string, width, steps int) [][]float64 {
	t.Helper()
	return trial{start: start, update: update, width: width, steps: steps}.run(t)
}

func TestArithmeticIsPythons(t *testing.T) {
	for text, want := range map[string]float64{
		"-2^2": -4, "2^-1": 0.5, "2**3**2": 512, "7/2": 3.5, "-7 % 3": 2, "7.5 % -2": -0.5, "1 - 2 - 3": -4, "12/3/2": 2,
		"2*-3": -6, "1e-3*1_000": 1, "(1 < 2) + (2 <= 1) + (k == 1)": 2, "min(1, 2) - max(3, 4)": -3, "sign(0) + abs(-.5)": 0.5,
		"exp(log(sqrt(16)))": 4, "010": 10, "0.99^100": 0.3660323412732292, "3 − 2·2  # typeset": -1, "unset + 1\nunset = 5": 1, "where(0, 1/0, 2)": 2,
		"2 == 2 == 2": 1, "0\nv = 49 + 0*x\nv = v/49\nx = v == 1": 1, "exp(-720 + 0*x)\nx = x/sum(x)": 1.0 / 11, "1 < 2 < 3": 1, "3 > 2 > 2": 0, "sum([\n1, # one\n2,\n])": 3, "logsumexp([1000, -1/0])/1000": 1, "arange(5)[-2]": 3,
		"dot(v, x)\nv = x": 0, "norm(v + 1)^2/11\nv = x": 1, "sum(reshape(arange(6), (2, -1)).T[1])": 5,
	} {
		if got := run(t, "", "x = "+text, 1, 1)[0]; math.Abs(got[dimension-1]-want) > 1e-15 {
			t.Errorf("%s is %v, want %v", text, got[dimension-1], want)
		}
	}
}

// A sample is random text, with its value at each coordinate.
type sample struct {
	text   string
	vector bool
	at     func(values map[string][]float64) []float64
}

func pointwise(text string, f func(v ...float64) float64, args ...sample) sample {
	e := sample{vector: slices.ContainsFunc(args, func(a sample) bool { return a.vector })}
	var texts []any
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	e.text = fmt.Sprintf(text, texts...)
	e.at = func(values map[string][]float64) []float64 {
		result, operands := make([]float64, dimension), make([][]float64, dimension)
		for _, arg := range args {
			for j, v := range arg.at(values) {
				operands[j] = append(operands[j], v)
			}
		}
		for j := range result {
			result[j] = f(operands[j]...)
		}
		return result
	}
	return e
}

func summed(e sample, text string) sample {
	return sample{text, false, func(values map[string][]float64) []float64 {
		total := 0.0
		for _, v := range e.at(values) {
			total += v
		}
		return slices.Repeat([]float64{total}, dimension)
	}}
}

func randomSample(rng *rand.Rand, depth int) sample {
	if depth == 0 {
		name := []string{"x", "u", "w", "s", "k", "step"}[rng.IntN(6)]
		return sample{name, slices.Contains([]string{"x", "u", "w"}, name), func(values map[string][]float64) []float64 { return values[name] }}
	}
	a, b, c := randomSample(rng, depth-1), randomSample(rng, rng.IntN(depth)), randomSample(rng, rng.IntN(depth))
	asVector := func(e sample) sample { e.vector = true; return e }
	choices := []sample{
		pointwise("(%s + %s)", func(v ...float64) float64 { return v[0] + v[1] }, a, b),
		pointwise("(%s - 0.7*%s)", func(v ...float64) float64 { return v[0] - 0.7*v[1] }, b, a),
		pointwise("(%s*%s)", func(v ...float64) float64 { return v[0] * v[1] }, a, b),
		pointwise("(%s/(2*(1 + %s^2)))", func(v ...float64) float64 { return v[0] / (2 * (1 + v[1]*v[1])) }, a, b),
		pointwise("(-%s)", func(v ...float64) float64 { return -v[0] }, a),
		pointwise("sqrt(3*(abs(%s) + 1))", func(v ...float64) float64 { return math.Sqrt(3 * (math.Abs(v[0]) + 1)) }, a),
		pointwise("max(%s, %s)", func(v ...float64) float64 { return max(v[0], v[1]) }, a, b),
		pointwise("where(%s > 2.3456, %s, %s)", func(v ...float64) float64 { return map[bool]float64{true: v[1], false: v[2]}[v[0] > 2.3456] }, c, a, b),
		asVector(pointwise("grad(%s)", func(v ...float64) float64 { return v[0] }, a)),
		summed(pointwise("%s", func(v ...float64) float64 { return v[0] * v[0] / 2 }, a), "f("+a.text+")"),
	}
	if !b.vector {
		choices = append(choices, asVector(pointwise("prox(%s, %s)", func(v ...float64) float64 { return v[0] / (1 + v[1]*v[1]) }, a, b)))
	} else if a.vector {
		choices = append(choices, summed(choices[2], "dot("+a.text+", "+b.text+")"))
	}
	return choices[rng.IntN(len(choices))]
}

// Random programs check how slots are shared, swapped and skipped.
func TestRandomProgramsAgreeWithAnInterpreter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		targets := []string{"u", "w", "s", "u", "w", "x"}
		rng.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		var lines []string
		var values []sample
		for _, target := range targets {
			e := randomSample(rng, rng.IntN(3))
			for e.vector != (target != "s") {
				e = randomSample(rng, rng.IntN(3))
			}
			lines, values = append(lines, target+" = "+e.text), append(values, e)
		}
		const steps = 2
		update := strings.Join(lines, "\n")
		const start = "u = 0*x\nw = u"
		got := append(run(t, start, update, kernel.Width, steps), run(t, start, update, 1, steps)...)
		for lane, point := range got {
			splat := func(v float64) []float64 { return slices.Repeat([]float64{v}, dimension) }
			state := map[string][]float64{"x": splat(0), "u": splat(0), "w": splat(0), "s": splat(0), "step": splat(float64(1 + lane%kernel.Width))}
			for j := range state["x"] {
				state["x"][j] = float64(j) - 3.5
			}
			largest := 1.0
			for k := 1; k <= steps; k++ {
				state["k"] = splat(float64(k))
				for i, e := range values {
					state[targets[i]] = e.at(state)
					largest = max(largest, slices.Max(state[targets[i]]), -slices.Min(state[targets[i]]))
				}
			}
			for j, want := range state["x"] {
				if largest < 1e6 && !(math.Abs(point[j]-want) <= 1e-9*largest) {
					t.Fatalf("lane %d: x[%d] is %v, want %v, in\n%s", lane, j, point[j], want, update)
				}
			}
		}
	}
}

func TestFaultsNameTheirLineAndColumn(t *testing.T) {
	for update, want := range map[string]string{
		"v = grad(x)\nx = x - stpe*v":    "line 2, column 9: stpe is never assigned, and is not among params; did you mean step?",
		"x = x - step*grd(x)":            "line 1, column 14: there is no function grd; did you mean grad?",
		"\n# none\nx = prox(x, x)":       "line 3, column 13: the step of prox must be a scalar",
		"x = x/norm(step)":               "column 12: norm needs a vector",
		"x = prox(x)":                    "prox(y, t)",
		"x = (x + 1":                     "line 1, column 11: unexpected end of the line",
		"x = x*(k // 2)":                 `column 10: "//" has no meaning`,
		"x -= grad(x)":                   "x = x - (…)",
		"k = 2\nx = x":                   "k is given",
		"v = grad(x)":                    "no line assigns x",
		"v = grad(x) x = x - v":          "column 15: a line holds one assignment",
		"grad(x)":                        "name = expression",
		`x = x + "abc"`:                  "column 9: a text in quotes is only for load",
		"x = np.exp(x)":                  "column 7: only T can follow a dot",
		"x = 1..3":                       "column 7: unexpected .3",
		"x = x + ones(3)":                "column 7: the shapes do not match: a vector of 11 and a vector of 3",
		"M = eye(3)\nx = M@x":            "line 2, column 6: the shapes do not match for a product: a 3 x 3 matrix and a vector of 11",
		"x = ones(3)":                    "x is a vector of 11, and cannot take a vector of 3",
		"x[:2] = ones(3)":                "this part is a vector of 2, and cannot take a vector of 3",
		"x = x + x[11]":                  "column 11: the index 11 is out of range for a length of 11",
		"x = x + x[0, 0]":                "one index too many",
		"x = x + x[x > 0]":               "an index must be a number or a slice",
		"x = x + sum(x[:k])":             "the end of a slice must be a constant",
		"x = x + sum(x[3:3])":            "empty",
		"x = x + sum(zeros(step))":       "a length must be a constant",
		"x = x + sum(zeros((1e5, 1e5)))": "at most 1e+08 numbers",
		"v = k*ones(1e5)\nx = x + sum(outer(v, v))": "line 2, column 13: this is a 100000 x 100000 matrix",
		"x = x + x[]":                   "unexpected ]",
		"x = x + sum(eye((2, 3)))":      "not a pair",
		"x = x + sum([1, x])":           "one shape",
		"x = sum(x, axis=1)":            "has no axis 1",
		"x = sum(x, keepdims=1)":        "only axis",
		`x = load("a.npy")`:             "load cannot be used in update; it is for define and solution",
		"x = x + sum(v)\nv = [v, 1]":    "line 2",
		"x = x + x[k + 8]":              "line 1, column 13, at k = 3: the index 11 is out of range",
		"x[k*step/2] = 1":               "at k = 1: the index 0.5 is not a whole number",
		"x = x + choice(x)":             "choice needs finite weights",
		"x = x + randint(2 - k)":        "at k = 2: randint needs a whole number",
		"x = now()":                     "there is no function now",
		"η = 1\nx = η*x + ζ":            "line 2, column 11",
		strings.Repeat("x = x\n", 1000): "limit",
	} {
		for _, width := range []int{1, kernel.Width} {
			if _, fault := (trial{update: update, width: width, steps: 5}).try(); fault == nil || !strings.Contains(fault.Error(), want) {
				t.Errorf("%.40q: got %v, want %s", update, fault, want)
			}
		}
	}
}

func TestOnlySumsOfGradientsAreLinear(t *testing.T) {
	for update, want := range map[string]bool{
		"v = 0.9*v - step*grad(x)\nx = x + v/k^2": true, "x = where(k > 2, -x, prox(fullgrad(x), step))": true,
		"x = x + 1": false, "x = x*x": false, "x = x/norm(x)": false, "x = sign(x)": false, "x = x*f(x)": false,
		"x = grad(1)": false, "v = x\nv = 1\nx = v": false, "x[0] = 0": false, "x = x + randn(2)": false, "x = x[::-1]": false, "x = x*sum(x)": false, "x = where(k > 1, x, 1)": false, "x = 1/x": false,
	} {
		if f, fault := ParseMethod("", update, Names{Fixed: []string{"step"}}); fault != nil || f.Linear([]string{"step"}) != want {
			t.Errorf("%q: %v, want linear %v", update, fault, want)
		}
	}
}

func TestOnlyTheTrajectoriesThatTakeABranchCanFailInIt(t *testing.T) {
	got := run(t, "", "x = x + where(step < 3, arange(3)[k*step], 0)", kernel.Width, 1)
	if got[1][0] != -1.5 || got[7][0] != -3.5 {
		t.Error(got)
	}
}

func TestAStepAllocatesNothingAndAssignsAPartInPlace(t *testing.T) {
	a := &matrix.Dense{Rows: 4, Cols: dimension, Data: make([]float64, 4*dimension)}
	for _, width := range []int{1, kernel.Width} {
		p, launch, fault := trial{
			start:  "G = zeros((1000, 11))",
			update: "i = randint(1000)\nold = G[i]\nG[i] = exp(-x^2) + randn(11)\nx = where(k % 2, x - step*(G[i] - old), prox(A.T@(A@x), 1)) + max(x)*choice(ones(3))",
			scope:  Scope{"A": Data(a, matrix.NewOperator(nil, a))}, width: width,
		}.compile()
		if fault != nil {
			t.Fatal(fault)
		}
		m, _ := p.NewMachine(nil, launch)
		m.Begin(nil)
		table := &m.State()[2][0]
		for k := 1; k < 5; k++ {
			if allocations := testing.AllocsPerRun(10, func() { _ = m.Step(k) }); allocations > 0 || table != &m.State()[2][0] {
				t.Errorf("width %d, k = %d: %v allocations, or the table has moved", width, k, allocations)
			}
		}
	}
}

func TestDrawsHaveTheirLawsAndDependOnTheStreamAlone(t *testing.T) {
	const steps = 40_000
	c := trial{
		update: "z = randn(2)\nu = rand()\nj = choice([1, 0, 3])\ni = randint(4)\nx = x + [z[0], z[0]^2, z[0]*z[1], z[0]*last, u, u^2, u*rand(), j == 0, j == 1, i, i == 3]\nlast = z[0]",
		x0:     make([]float64, dimension), streams: Streams{5, 5, 6, 7, 7, 7, 8, 9}, width: kernel.Width, steps: steps,
	}
	panel := c.run(t)
	for j, want := range []float64{0, 1, 0, 0, 0.5, 1.0 / 3, 0.25, 0.25, 0, 1.5, 0.25} {
		if got := panel[2][j] / steps; math.Abs(got-want) > 4*math.Sqrt2/math.Sqrt(steps) { // no variance is above 2
			t.Errorf("mean %d is %v, want %v", j, got, want)
		}
	}
	c.streams, c.sharedDraws = Streams{7, 7, 7, 7, 7, 7, 7, 7}, true
	shared := c.run(t)
	c.width = 1
	if alone := c.run(t); !slices.Equal(alone[0], panel[4]) || !slices.Equal(shared[7], panel[3]) || slices.Equal(panel[2], panel[3]) {
		t.Error("one stream must give one sequence, and two streams two")
	}
}

func TestATracerFindsWhereANaNBegan(t *testing.T) {
	for update, want := range map[string]string{
		"harmless = where(x > 0, log(x), 0)\nt = (3 - k)/(3 - k)\nx = x + last\nlast = t": "line 2, column 12, at k = 3: 0/0",
		"x = x + 1\nx[0] = sqrt(2.5 - k*step)":                                            "line 2, column 8, at k = 3: the root of a negative number",
		"x = x + 1\nx = x/(x + 1.5)":                                                      "a division by 0",
		"y = exp(400*k + x)\nx = x + (y - y)":                                             "line 1, column 5, at k = 2: an overflow",
	} {
		for _, width := range []int{1, kernel.Width} {
			p, launch, _ := trial{update: update, width: width}.compile()
			m, tracer := p.NewTracer(nil, launch)
			m.Begin(nil)
			for k := 1; k <= 5 && tracer.OfX(0) == nil; k++ {
				_ = m.Step(k)
			}
			if origin := tracer.OfX(0); origin == nil || !strings.Contains(origin.Brief(), want) {
				t.Errorf("%q: %v, want %s", update, origin, want)
			}
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add("t = 1", "v = where(dot(x, v) > t, 0, v) - step*grad(x)\nx = prox(x + v, step)")
	f.Add("M = outer(x, [1, 2])", "M[randint(3), :1] = logsumexp(M.T@x, axis=0)\nx[::-1] = reshape(M, (2, -1))[k % 2]")
	f.Fuzz(func(t *testing.T, start, update string) {
		c := trial{start: start, update: update, width: kernel.Width, steps: 2}
		if p, _, fault := c.compile(); fault != nil && (fault.Line < 1 || fault.Column < 1 || fault.Error() == "") {
			t.Error("a fault without a place:", fault)
		} else if fault == nil && slices.Max(p.lengths) < 1e5 {
			_, _ = c.try() // it must not panic
		}
	})
}

func TestPowersOfArraysAreThoseOfNumbers(t *testing.T) {
	bases := []float64{0, math.Copysign(0, -1), 1, -1, -2.5, 1e-280, 1e200, math.Inf(1), math.Inf(-1), math.NaN()}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2 * chunk {
		bases = append(bases, math.Exp(5*rng.NormFloat64()))
	}
	for _, exponent := range []float64{0, 3, 4, 7, 64, -1, -2, -3, 0.3, 1.5, 2.999, -0.5, -4.25} {
		got := slices.Clone(bases)
		powerOnSlices(exponent)(got, got, nil)
		for i, base := range bases {
			want := math.Pow(base, exponent)
			slack := 0.0
			if kernel.Finite(want) && want != 0 { // on both sides each product rounds, and exp magnifies the rounding of log
				slack = 0x1p-51 * (1 + math.Abs(exponent) + math.Abs(math.Log(math.Abs(base)))) * math.Abs(want)
			}
			if got[i] != want && !(math.IsNaN(got[i]) && math.IsNaN(want)) && !(math.Abs(got[i]-want) <= slack) {
				t.Errorf("%v^%v is %v, want %v", base, exponent, got[i], want)
			}
		}
	}
}

// A table is read in place, by columns from a copy, and by choice through its partial sums. An array that
// a step computes is read in none of these ways.
func TestATableReadsAsAnArrayThatAStepComputes(t *testing.T) {
	const update = `i = choice(T[j])
		j = choice(T[:, i - 11])
		x = x/2 + step*T[i]*last + T[:, j] + dot(T[-1 - j], x)/99 + T[i][j]
		last = T[j]`
	for _, factor := range []string{"1", "step"} {
		table := "(reshape(arange(121), (11, 11))%7*" + factor + ")"
		for _, c := range []trial{{width: 1}, {width: kernel.Width, sharedDraws: true}, {width: kernel.Width, streams: Streams{1, 2, 3}}} {
			c.steps, c.start, c.update = 50, "T = "+table, update
			got := c.run(t)
			c.start, c.update = "", "T = "+table+" + 0*k\n"+update
			if want := c.run(t); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("factor %s, width %d: got %v, want %v", factor, c.width, got, want)
			}
		}
	}
}

func TestChoiceRefusesABadRowOnlyWhenItIsRead(t *testing.T) {
	_, fault := trial{update: "P = [[1, 1], [3, -1]]\nx = x + choice(P[k > 2])", width: 1, steps: 5}.try()
	if fault == nil || fault.K != 3 || !strings.Contains(fault.Cause, "not negative") {
		t.Error(fault)
	}
}

func TestProductsOfMatricesAreThoseOfTheirColumns(t *testing.T) {
	for _, width := range []int{1, kernel.Width} {
		for _, m := range []string{"M", "(M + step)"} { // shared by the lanes, and their own
			c := trial{start: "M = sin(reshape(arange(33), (3, 11)))\nw = cos(arange(19))", width: width, steps: 1}
			c.update = strings.ReplaceAll("x = (M.T@(M@outer(x, w)))@w", "M", m)
			got := c.run(t)
			c.update = strings.ReplaceAll("x = M.T@(M@x)*dot(w, w)", "M", m)
			for lane, want := range c.run(t) {
				if kernel.Distance(got[lane], want) > 1e-13*kernel.Norm(want) {
					t.Errorf("%s, width %d: got %v, want %v", m, width, got[lane], want)
				}
			}
		}
	}
}
