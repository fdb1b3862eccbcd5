package formula

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

func compileObjective(text string, scope Scope, dim int, r Request) (*Program, *Error) {
	s, fault := ParseObjective(text, Names{Defined: slices.Collect(maps.Keys(scope))})
	if fault != nil {
		return nil, fault
	}
	return s.Compile(scope, dim, r)
}

func functionOf(t *testing.T, text string, scope Scope, dim int, r Request) *Function {
	t.Helper()
	p, fault := compileObjective(text, scope, dim, r)
	if fault != nil {
		t.Fatal(fault, "\n", text)
	}
	return p.NewFunction()
}

// objective returns a formula as a function, and its gradient at x. A panel must give the same gradient.
func objective(t *testing.T, text string, scope Scope, x []float64) (f func([]float64) float64, gradient []float64) {
	t.Helper()
	gradient = make([]float64, len(x))
	functionOf(t, text, scope, len(x), Request{Gradient: true, Width: 1}).Call(nil, gradient, x)
	panel := make([]float64, len(x)*kernel.Width)
	kernel.SetLane(panel, kernel.Width, 5, x)
	functionOf(t, text, scope, len(x), Request{Gradient: true, Width: kernel.Width}).Call(nil, panel, panel)
	for j, want := range gradient {
		if got := panel[j*kernel.Width+5]; !(math.Abs(got-want) <= 1e-9*(1+kernel.Norm(gradient))) {
			t.Fatalf("a panel gives %v for coordinate %d of the gradient, and a vector %v, for\n%s", got, j, want, text)
		}
	}
	value := functionOf(t, text, scope, len(x), Request{Width: 1})
	return func(x []float64) float64 {
		result := []float64{0}
		value.Call(nil, result, x)
		return result[0]
	}, gradient
}

func TestKinksGetTheSubgradientsOfTheBuiltInLosses(t *testing.T) {
	for text, want := range map[string][]float64{
		"sum(abs(x))": {0, 0}, "sum(max(0, x))": {0, 0}, "sum(max(x, -x))": {0, 0}, "sum(max(0.3*x, -0.7*x))": {-0.2, -0.2},
		"max(x)": {0.5, 0.5}, "norm(x)": {0, 0}, "sum(sqrt(sum(reshape(x, (2, 1))^2, axis=1)))": {0, 0}, "sum(abs(x)^1.5)": {0, 0},
		"sum(where(x > 0, x*log(x), 0)) + x[1]": {0, 1}, "sum(x[0]^arange(3))": {1, 0}, "sum(clip(x, 0, 1))": {0, 0},
	} {
		if _, got := objective(t, text, nil, []float64{0, 0}); kernel.Distance(got, want) > 1e-15 || math.IsNaN(got[0]) {
			t.Errorf("%s has the gradient %v at 0, want %v", text, got, want)
		}
	}
}

func TestNestedChoicesCompileInLinearSpace(t *testing.T) {
	text := "y = x\n" + strings.Repeat("y = where(y[0] > 0, y/2, y + 1)\n", 40) + "sum(y^2)"
	if p, fault := compileObjective(text, nil, 2, Request{Gradient: true, Width: 1}); fault != nil || len(p.update.code) > 40*50 {
		t.Error(fault)
	}
}

func TestLargeSparseDataIsNotWrittenOut(t *testing.T) {
	const side = 20_000
	a := &matrix.Sparse{Rows: side, Cols: side, Starts: slices.Repeat([]int{1}, side+1), Columns: []int32{3}, Values: []float64{-2}}
	a.Starts[0] = 0
	s, _, _ := ParseDefinitions("define", "At = A.T\nv = [At[3, 0], A.T[3][0], norm(A, axis=0)[3], sum(abs(A)), mean(A, axis=1)[0]*2e4]", Names{Fixed: []string{"A"}})
	scope, fault := s.Define(Scope{"A": Data(a, matrix.NewOperator(nil, a))}, Sources{})
	if fault != nil || !slices.Equal(scope["v"].Numbers, []float64{-2, -2, 2, 2, -2}) {
		t.Error(fault, scope["v"].Numbers)
	}
}

func TestABatchIsTheDrawnRows(t *testing.T) {
	dense := &matrix.Dense{Rows: 3, Cols: 2, Data: []float64{1, 0, 0, 2, 3, 4}}
	sparse := &matrix.Sparse{Rows: 3, Cols: 2, Starts: []int{0, 1, 2, 4}, Columns: []int32{0, 1, 0, 1}, Values: []float64{1, 2, 3, 4}}
	for _, a := range []matrix.Matrix{dense, sparse} {
		scope := Scope{"A": Data(a, matrix.NewOperator(nil, a)), "b": Vector([]float64{1, 10, 100}), "w": Vector([]float64{1, 2, 3})}
		for _, text := range []string{"sum(b*(A@x))", "sum(b*sum(A*x, axis=1))", "sum(b[:, None]*(A@reshape(x, (2, 1))))"} {
			f := functionOf(t, text, scope, 2, Request{Gradient: true, Width: kernel.Width, Batch: 2})
			copy(f.Rows(), []float64{0, 1, 2, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0})
			g := make([]float64, 2*kernel.Width)
			f.Call(nil, g, g)
			if want := []float64{1, 0, 301, 2, 2, 2, 2, 2, 20, 40, 400, 0, 0, 0, 0, 0}; !slices.Equal(g, want) {
				t.Errorf("%T, %s: %v, want %v", a, text, g, want)
			}
		}
		for _, batch := range []int{1, 3} { // with which the shapes would match by chance
			_, fault := compileObjective("sum(w*(A@x))", scope, 2, Request{Gradient: true, Width: 1, Batch: batch})
			if fault == nil || !strings.Contains(fault.Error(), "drawn rows") {
				t.Errorf("weights for all rows beside a batch of %d: %v", batch, fault)
			}
		}
	}
}

func TestFunctionsHoldOverAllOfFloat64(t *testing.T) {
	inputs := []float64{0, 5e-324, 1e-310, 1e-200, 1e-17, 1e-8, 0.01, 0.7, 20, 40, 299, 301, 400, 709, 710, 744, 800, 1e300, math.Inf(1), math.NaN()}
	for _, v := range slices.Clone(inputs) {
		inputs = append(inputs, -v)
	}
	for name, e := range elementwise {
		got := make([]float64, len(inputs))
		e.slices()(got, inputs, slices.Repeat([]float64{2}, len(inputs)))
		for i, v := range inputs {
			want := e.onNumbers(v, 2)
			if got[i] != want && !(math.Abs(got[i]-want) <= 1e-15*math.Abs(want)) && !(math.IsNaN(got[i]) && math.IsNaN(want)) {
				t.Errorf("%s(%v) is %v on a slice, and %v alone", name, v, got[i], want)
			}
		}
	}
	if got := []float64{logarithm(0, 0), logarithm(math.Inf(1), 0)}; !math.IsInf(got[0], -1) || !math.IsInf(got[1], 1) || !math.IsNaN(logarithm(-1, 0)) {
		t.Error("log at its ends:", got)
	}
}
