package optimum

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

var squared, logistic, hinge, absolute, huber = problems.Squared{}, problems.Logistic{}, problems.Hinge{}, problems.Absolute{}, problems.Huber{}

func mustSolve(t *testing.T, p *problems.Linear) *Optimum {
	t.Helper()
	o, err := Solve(t.Context(), nil, p, nil)
	if err != nil {
		t.Fatal(err)
	}
	if sum := floats.Sum(o.X) + o.Value + o.Certificate + o.Floor + o.DistanceFloor; math.IsNaN(sum - sum) {
		t.Fatalf("not finite: %+v", o)
	}
	if o.Value != p.Value(nil, o.X) || o.Certificate < 0 || o.Floor < o.Certificate || p.Set() != nil && problems.Violation(p.Set(), o.X, 0.01) > 0 {
		t.Fatalf("inconsistent: %+v", o)
	}
	return o
}

func solverFor(t *testing.T, p *problems.Linear) *solver {
	t.Helper()
	g, err := describe(p)
	if err != nil {
		t.Fatal(err)
	}
	return job{ctx: t.Context(), penalty: g, meter: &meter{}}.newSolver(p)
}

func with(p *problems.Linear, l1, l2 float64, set problems.Set) *problems.Linear {
	p.L2, p.Penalty = l2, problems.PenaltyOf(l1, set)
	return p
}

func TestClosedForms(t *testing.T) {
	type v = []float64
	column := func(values ...float64) *matrix.Dense { return &matrix.Dense{Rows: len(values), Cols: 1, Data: values} }
	identity := func(loss problems.Loss) *problems.Linear { return pose(rowsOf(v{1, 0}, v{0, 1}), v{3, -1}, loss) }
	twins := func() *problems.Linear { return pose(rowsOf(v{1, 1}), v{2}, squared) }
	for name, c := range map[string]struct {
		p     *problems.Linear
		value float64
		x     v // nil if it is not unique
	}{
		"one sample":      {pose(column(1), v{1}, squared), 0, v{1}},
		"mean":            {pose(column(1, 1), v{1, 3}, squared), 0.5, v{2}},
		"ridge":           {with(pose(column(1), v{1}, squared), 0, 1, nil), 0.25, v{0.5}},
		"soft threshold":  {with(identity(squared), 1, 0, nil), 2.25, v{1, 0}},
		"elastic net":     {with(identity(squared), 1, 0.5, nil), 2.375, v{0.5, 0}},
		"all thresholded": {with(identity(squared), 9, 0, nil), 2.5, v{0, 0}},
		"l1 ball":         {with(identity(squared), 0, 0, problems.L1Ball{Radius: 3}), 0.125, v{2.5, -0.5}},
		"l2 ball":         {with(identity(squared), 0, 0, problems.L2Ball{Radius: math.Sqrt(2.5)}), 0.625, v{1.5, -0.5}},
		"box":             {with(identity(squared), 0, 0, problems.Box{Radius: 2}), 0.25, v{2, -1}},
		"huge box":        {with(identity(absolute), 0, 0, problems.Box{Radius: 1e12}), 0, v{3, -1}},
		"simplex":         {with(identity(squared), 0, 0, problems.Simplex{Radius: 6}), 2, v{5, 1}},
		"zero gradient":   {with(pose(column(1, 1), v{1, -1}, squared), 0, 0, problems.L2Ball{Radius: 1}), 0.5, v{0}},
		"median":          {pose(column(1, 1, 1), v{1, 2, 7}, absolute), 2, v{2}},
		"even median":     {pose(column(1, 1), v{1, 3}, absolute), 1, nil},
		"log odds":        {pose(column(1, 1, 1), v{1, 1, -1}, logistic), math.Log(6.75) / 3, v{math.Ln2}},
		"hard margin":     {with(pose(column(2, -2), v{1, -1}, hinge), 0, 0.1, nil), 0.0125, v{0.5}},
		"any margin":      {pose(column(2, -2), v{1, -1}, hinge), 0, nil},
		"straight start":  {pose(column(1, 1, 1), v{100, 101, 500}, huber), 399.0 / 3, v{101}},
		"twins":           {twins(), 0, nil},
		"twins with l1":   {with(twins(), 1, 0, nil), 1.5, nil},
		"twins in a ball": {with(twins(), 0, 0, problems.L2Ball{Radius: math.Sqrt(0.5)}), 0.5, v{0.5, 0.5}},
		"twins in a box":  {with(twins(), 0, 0, problems.Box{Radius: 5}), 0, nil},
		"empty column":    {pose(rowsOf(v{1, 0}, v{1, 0}), v{1, 3}, squared), 0.5, nil},
		"empty with l1":   {with(pose(rowsOf(v{1, 0}), v{3}, squared), 1, 0, nil), 2.5, v{2, 0}},
		"all zero":        {pose(column(0, 0), v{0, 0}, squared), 0, nil},
		"no entries":      {pose(sparseCopy(column(0, 0)), v{1, -1}, logistic), math.Ln2, nil},
		"zero with l2":    {with(pose(column(0, 0), v{1, -1}, hinge), 0, 1, nil), 1, v{0}},
		"tiny units":      {pose(column(1e-100, 1e-100), v{1, 3}, squared), 0.5, v{2e100}},
		"huge units":      {pose(column(1e100, 1e100, 1e100), v{1, 2, 7}, absolute), 2, v{2e-100}},
	} {
		o := mustSolve(t, c.p)
		if math.Abs(o.Value-c.value) > o.Floor || o.Floor > 1e-14*(1+c.value) || !o.Attained || o.Unique != (c.x != nil) {
			t.Errorf("%s: got %+v, want %v at %v", name, o, c.value, c.x)
		} else if o.Unique && (floats.Distance(o.X, c.x, 2) > o.DistanceFloor || o.DistanceFloor > 1e-12*(1+floats.Norm(c.x, 2))) {
			t.Errorf("%s: got %v within %v, want %v", name, o.X, o.DistanceFloor, c.x)
		}
	}
}

func TestAttained(t *testing.T) {
	type v = []float64
	for name, c := range map[string]struct {
		a        *matrix.Dense
		b        v
		attained bool
		infimum  float64 // if not
	}{
		"separable":            {rowsOf(v{1}, v{-1}), v{1, -1}, false, 0},
		"one-sided column":     {rowsOf(v{1, 0}, v{1, 0}, v{1, 1}), v{1, -1, 1}, false, 2 * math.Ln2 / 3},
		"one-sided difference": {rowsOf(v{1, 1}, v{1, 1}, v{2, 2.001}), v{1, -1, -1}, false, 2 * math.Ln2 / 3},
		"empty row":            {rowsOf(v{0}, v{1}), v{1, 1}, false, math.Ln2 / 2},
		"barely mixed":         {rowsOf(v{1}, v{1e-9}), v{1, -1}, true, 0},
		"far outlier":          {rowsOf(v{1}, v{1}, v{1}, v{500}), v{1, 1, -1, 1}, true, 0},
		"opposed outliers":     {rowsOf(v{1, 0}, v{1, 0}, v{1, 0}, v{30, 1}, v{25, -1}), v{1, 1, -1, 1, 1}, true, 0},
	} {
		o := mustSolve(t, pose(c.a, c.b, logistic))
		if o.Attained != c.attained || o.Floor > 1e-11 || !o.Attained && (o.Unique || math.Abs(o.Value-c.infimum) > o.Floor) {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

// mirrored is the same problem with its rows and columns reversed, so that all rounding differs.
func mirrored(p *problems.Linear) *problems.Linear {
	a, q := denseCopy(p.A, 0), *p
	slices.Reverse(a.Data)
	for row := range slices.Chunk(a.Data, a.Cols) {
		slices.Reverse(row)
	}
	mirror(p, a.Data)
	q.A, q.Op, q.B = a, matrix.NewOperator(nil, a), slices.Clone(p.B)
	slices.Reverse(q.B)
	return &q
}

// mirror reverses the columns in each row of A, or in each class's weights. An intercept stays last.
func mirror(p *problems.Linear, values []float64) {
	_, d := p.A.Dims()
	for row := range slices.Chunk(values, d) {
		if p.Intercept {
			row = row[:d-1]
		}
		slices.Reverse(row)
	}
}

// checkOptimal looks for a lower point near o, and checks the floors against a second solution.
func checkOptimal(t *testing.T, name string, p *problems.Linear, o *Optimum) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		x, size := slices.Clone(o.X), math.Pow(10, -7*rng.Float64())
		for range 1 + rng.IntN(2) {
			x[rng.IntN(len(x))] += size * rng.NormFloat64()
		}
		if p.Set() != nil {
			p.Set().Project(x)
		}
		if below := o.Value - p.Value(nil, x); below > 2*o.Floor+1e-12*o.Value {
			t.Fatalf("%s: a point is lower by %v; the floor is %v", name, below, o.Floor)
		}
	}
	other := mustSolve(t, mirrored(p))
	mirror(p, other.X)
	if off := math.Abs(o.Value - other.Value); off > o.Floor+other.Floor || o.Attained != other.Attained {
		t.Errorf("%s: mirrored, f* moves by %v; the floors are %v and %v", name, off, o.Floor, other.Floor)
	}
	if off := floats.Distance(o.X, other.X, 2); o.Unique && other.Unique && off > o.DistanceFloor+other.DistanceFloor {
		t.Errorf("%s: mirrored, x* moves by %v; the floors are %v and %v", name, off, o.DistanceFloor, other.DistanceFloor)
	}
}

func TestRandomProblems(t *testing.T) {
	var short []string
	for seed := range uint64(1000) {
		p, name := randomProblem(seed, 30)
		o := mustSolve(t, p)
		checkOptimal(t, name, p, o)
		if o.Floor > 1e-11*(1+o.Value) {
			short = append(short, name)
		}
	}
	// A few are out of reach: they have an l2 below the rounding in their columns' curvature.
	if len(short) > 3 {
		t.Errorf("these stopped short of rounding level: %q", short)
	}
}

// Each shape takes another route: a working set, a factor of the rows' side, few weighted rows, or no factor at all.
func TestShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for shape, a := range map[string]matrix.Matrix{
		"wide": gaussian(rng, 30, 1500, 1), "wide and sparse": words(rng, 60, 3000, 40), "tall": gaussian(rng, 9000, 6, 1),
	} {
		for _, loss := range problems.Losses {
			for _, penalty := range []problems.Linear{{Penalty: problems.L1(0.003)}, {L2: 1e-3}, {Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 1})}, {Penalty: problems.PenaltyOf(0, problems.Simplex{Radius: 1})}} {
				p := with(planted(rng, a, loss, 1), penalty.L1(), penalty.L2, penalty.Set())
				o, name := mustSolve(t, p), fmt.Sprintf("%s, %s, %+v", shape, loss.Name(), penalty)
				checkOptimal(t, name, p, o)
				if o.Floor > 1e-13*(1+o.Value) || shape == "wide" && !o.Unique {
					t.Errorf("%s: floor %v, unique %v", name, o.Floor, o.Unique)
				}
			}
		}
	}
}

func TestNoiseFreeDataIsRecovered(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	a, w := gaussian(rng, 300, 100, 2), gaussian(rng, 1, 100, 0).Data
	for _, loss := range []problems.Loss{squared, absolute, huber} {
		p := pose(a, make([]float64, a.Rows), loss)
		p.Op.Mul(nil, p.B, w)
		o := mustSolve(t, p)
		if o.Value > o.Floor || o.Floor > 1e-14 || !o.Unique || floats.Distance(o.X, w, 2) > o.DistanceFloor || o.DistanceFloor > 1e-9 {
			t.Errorf("%s: value %v, floor %v, distance %v within %v", loss.Name(), o.Value, o.Floor, floats.Distance(o.X, w, 2), o.DistanceFloor)
		}
	}
}

func TestCertificateHoldsWhenWorkRunsOut(t *testing.T) {
	informative := 0
	for seed := range uint64(400) {
		p, name := randomProblem(seed, 30)
		o, s := mustSolve(t, p), solverFor(t, p)
		s.budget = s.pass * float64(5+seed%60)
		early := s.solveByMultipliers(s.assess(p.Start()))
		if early.value-o.Value > early.gap+early.rounding+o.Floor {
			t.Errorf("%s: off by %v, but certified to %v", name, early.value-o.Value, early.gap)
		}
		if 100*o.Floor < early.gap && early.gap < early.value/10 {
			informative++
		}
	}
	if informative < 50 {
		t.Errorf("only %d problems stopped midway", informative)
	}
}

// offset returns a problem on the columns z₀ + c, z₁ + c, … and the same problem on z₀/c + 1, z₁ − z₀, …, which is well conditioned.
func offset(n, d int, c float64, loss problems.Loss) (raw, tame *problems.Linear) {
	rng := rand.New(rand.NewPCG(uint64(d), uint64(c)))
	a, differences := gaussian(rng, n, d, 0), matrix.NewDense(n, d)
	floats.AddConst(c, a.Data)
	for k, v := range a.Data {
		differences.Data[k] = v - a.Data[k-k%d]
		if k%d == 0 {
			differences.Data[k] = v / c
		}
	}
	tame = planted(rng, differences, loss, 2)
	return pose(a, tame.B, loss), tame
}

func TestOffsetsDoNotHideTheOptimum(t *testing.T) {
	for _, loss := range problems.Losses {
		for c := 1e2; c <= 1e10; c *= 10 {
			raw, tame := offset(200, 5, c, loss)
			o, want := mustSolve(t, raw), mustSolve(t, tame)
			if math.Abs(o.Value-want.Value) > o.Floor || o.Floor > max(1e-14*c, 1e-10) || !o.Unique || !o.Attained {
				t.Errorf("%s, offset %g: got %+v, want %v", loss.Name(), c, o, want.Value)
			}
		}
	}
	wide, _ := offset(20, 1500, 1e9, squared)
	floats.AddConst(1e9, wide.B)
	if o := mustSolve(t, wide); o.Value > o.Floor || o.Floor > 1e-9 || o.Unique {
		t.Errorf("wide: got %v within %v, want 0", o.Value, o.Floor)
	}
}

// These cannot be solved on the singular vectors, so the solver may stop short. It must then say so.
func TestCertificateHoldsWithOffsets(t *testing.T) {
	for _, loss := range problems.Losses {
		for c := 1e4; c <= 1e10; c *= 100 {
			raw, tame := offset(200, 5, c, loss)
			x := mustSolve(t, tame).X
			x[0] = x[0]/c - floats.Sum(x[1:])
			for _, penalty := range []problems.Linear{{Penalty: problems.L1(1e-4)}, {Penalty: problems.PenaltyOf(0, problems.Box{Radius: 100})}, {Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 100})}, {L2: 1e-6}} {
				p := with(raw, penalty.L1(), penalty.L2, penalty.Set())
				if o := mustSolve(t, p); o.Value-p.Value(nil, x) > o.Floor {
					t.Errorf("%s, offset %g, %+v: got %v within %v, but %v is feasible", loss.Name(), c, penalty, o.Value, o.Floor, p.Value(nil, x))
				}
			}
		}
	}
}

func TestCertificateHoldsWithOffsetsInLargeData(t *testing.T) {
	const n = 1200 // too many rows and columns for the singular vectors
	a, b, x := &matrix.Sparse{Rows: n, Cols: n, Starts: []int{0}}, make([]float64, n), make([]float64, n)
	for i := range n {
		start, duration := 1.7e9+float64(i), float64(i*i%7)
		a.Columns, a.Values = append(a.Columns, 0, 1), append(a.Values, start, start+duration)
		a.Starts, b[i] = append(a.Starts, len(a.Values)), start+2*duration+float64(i%2)
	}
	x[0], x[1] = -1, 2
	p := pose(a, b, squared)
	if o := mustSolve(t, p); o.Value-p.Value(nil, x) > o.Floor {
		t.Errorf("got %v within %v, but %v is feasible", o.Value, o.Floor, p.Value(nil, x))
	}
}

func TestEmptyColumnsAreLeftOut(t *testing.T) {
	a := &matrix.Sparse{Rows: 2, Cols: 5_000_000, Starts: []int{0, 1, 2}, Columns: []int32{7, 4_999_999}, Values: []float64{1, 1}}
	p := pose(a, []float64{3, -1}, squared)
	if o := mustSolve(t, p); o.Unique || o.Value > o.Floor || math.Abs(o.X[7]-3) > 1e-14 || Bytes(p) > 100e6 {
		t.Errorf("value %v, unique %v, in %v bytes", o.Value, o.Unique, Bytes(p))
	}
	if o := mustSolve(t, with(p, 1, 0, nil)); !o.Unique || math.Abs(o.Value-2.25) > o.Floor {
		t.Errorf("with l1: value %v, unique %v", o.Value, o.Unique)
	}
}

// The empty columns make the data look wide, but Solve sees tall data and starts with interior points.
func TestBytesCountsTheMethodsThatRunOnTheUsedColumns(t *testing.T) {
	rng := rand.New(rand.NewPCG(19, 20))
	a := words(rng, 50_000, 20, 1)
	a.Cols = 60_000
	p := plantedClasses(rng, a, maxMargin, 60, 1)
	g, _ := describe(p)
	used, pays := usedColumns(p, g)
	narrow := restrict(nil, p, used)
	if !pays || usesInteriorPoints(p, g) || !usesInteriorPoints(narrow, g) {
		t.Fatal("leaving out the empty columns does not change the method")
	}
	if Bytes(p) < Bytes(narrow) {
		t.Errorf("%v bytes are counted, but the used columns alone take %v", Bytes(p), Bytes(narrow))
	}
}

func TestWorkersDoNotChangeTheBytes(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	rng := rand.New(rand.NewPCG(7, 8))
	for _, p := range []*problems.Linear{
		planted(rng, gaussian(rng, 2500, 170, 1), absolute, 1),
		with(planted(rng, words(rng, 6000, 9000, 30), logistic, 1), 1e-4, 0, nil),
		with(planted(rng, words(rng, 3000, 4000, 30), hinge, 1), 0, 1e-3, nil),
		addIntercept(with(plantedClasses(rng, gaussian(rng, 2500, 30, 1), softmax, 11, 1), 0, 1e-3, nil)),
		with(plantedClasses(rng, gaussian(rng, 1500, 20, 1), maxMargin, 4, 1), 1e-3, 0, nil),
		planted(rng, words(rng, 5000, minInteriorSize, 8), hinge, 2),
	} {
		if shared, err := Solve(t.Context(), pool, p, nil); err != nil || !reflect.DeepEqual(shared, mustSolve(t, p)) {
			t.Errorf("%s: one worker and three disagree (%v)", p.Loss.Name(), err)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, entry := range []float64{1e200, 1e-200} {
		if _, err := Solve(t.Context(), nil, pose(rowsOf([]float64{1, entry}), []float64{1}, squared), nil); err == nil {
			t.Errorf("an entry of %v was accepted", entry)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for seed := range uint64(50) {
		p, name := randomProblem(seed, 30)
		if _, err := Solve(ctx, nil, p, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v after the context ended", name, err)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	pool := parallel.New(2)
	defer pool.Close()
	rng := rand.New(rand.NewPCG(1, 2))
	run := func(name string, a matrix.Matrix, loss problems.Loss, l1, l2 float64, set problems.Set) {
		p := with(planted(rng, a, loss, 1.5), l1, l2, set)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Solve(b.Context(), pool, p, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("logistic", gaussian(rng, 4000, 400, 1), logistic, 0, 0, nil)
	run("sparse", words(rng, 20_000, 40_000, 70), logistic, 0, 1e-4, nil)
	run("l1-ball", gaussian(rng, 400, 400, 1), logistic, 0, 0, problems.L1Ball{Radius: 10})
	run("wide-lasso", gaussian(rng, 200, 20_000, 0), squared, 0.02, 0, nil)
	run("tall-hinge", gaussian(rng, 1_000_000, 20, 0), hinge, 0, 1e-4, nil)
}
