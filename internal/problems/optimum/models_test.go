package optimum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

var softmax, maxMargin = problems.Softmax{}, problems.MaxMargin{}

func denseCopy(a matrix.Matrix, extra int) *matrix.Dense {
	n, d := a.Dims()
	dense := matrix.NewDense(n, d+extra)
	for i := range n {
		a.AddRow(dense.Data[i*dense.Cols:], 1, i)
	}
	return dense
}

// addIntercept appends a column of ones that no penalty counts.
func addIntercept(p *problems.Linear) *problems.Linear {
	a, q := denseCopy(p.A, 1), *p
	for row := range slices.Chunk(a.Data, a.Cols) {
		row[a.Cols-1] = 1
	}
	q.A, q.Intercept = a, true
	if _, sparse := p.A.(*matrix.Sparse); sparse {
		q.A = sparseCopy(a)
	}
	q.Op = matrix.NewOperator(nil, q.A)
	return &q
}

func classify(a matrix.Matrix, b []float64, loss problems.Loss, classes int) *problems.Linear {
	p := pose(a, b, loss)
	p.Classes = classes
	return p
}

// plantedClasses labels each row by the highest of several noisy linear scores.
func plantedClasses(rng *rand.Rand, a matrix.Matrix, loss problems.Loss, classes int, noise float64) *problems.Linear {
	n, _ := a.Dims()
	var scores []float64
	for range classes {
		scores = append(scores, planted(rng, a, squared, noise).B...)
	}
	p := classify(a, make([]float64, n), loss, classes)
	for i := range p.B {
		p.B[i] = float64(problems.Winner(scores[i:], n))
	}
	return p
}

// randomModel is randomProblem with an intercept, several classes, or both.
func randomModel(seed uint64, size, mostClasses int) (*problems.Linear, string) {
	p, name := randomProblem(seed, size)
	rng := rand.New(rand.NewPCG(seed, 1))
	if p.Set() != nil || rng.IntN(3) > 0 {
		classes := 2 + rng.IntN(mostClasses-1)
		costs := problems.OrdinalCosts(classes)
		for _, row := range costs {
			for j := range row {
				row[j] = min(row[j], 1) * float64(rng.IntN(8)) / 2
			}
		}
		losses := []problems.Loss{
			softmax, softmax, maxMargin,
			problems.MaxMargin{Costs: problems.OrdinalCosts(classes)}, problems.MaxMargin{Costs: costs},
		}
		q := plantedClasses(rng, p.A, losses[rng.IntN(len(losses))], classes, float64(rng.IntN(4)))
		p = with(q, p.L1(), p.L2, p.Set())
		name += fmt.Sprintf(", but %s of %d classes", p.Loss.Name(), classes)
	}
	if p.Classes == 0 || p.Set() == nil && rng.IntN(2) == 0 {
		return addIntercept(p), name + ", intercept"
	}
	return p, name
}

// ellipsoid returns the least f, with its rounding added, that the ellipsoid method finds within a radius of 0.
// It needs only subgradients.
func ellipsoid(t *testing.T, p *problems.Linear, radius float64) (least float64) {
	t.Helper()
	d, termSize := p.Dim(), solverFor(t, p).termSize
	x, g, cut, move := p.Start(), make([]float64, d), make([]float64, d), make([]float64, d)
	axes, oracle := make([]float64, d*d), p.NewOracle(problems.OracleOptions{Width: 1})
	for j := range d {
		axes[j*d+j] = radius
	}
	least, size := math.Inf(1), float64(d)
	for range 60 * d * (d + 1) {
		nearest := slices.Clone(x)
		if p.Set() != nil {
			p.Set().Project(nearest)
		}
		floats.SubTo(g, x, nearest)
		if floats.Norm(g, 2) == 0 {
			least = min(least, p.Value(nil, x)+4*eps*(1+termSize(x)))
			oracle.Gradient(nil, g, x, move)
		}
		for j := range d {
			cut[j] = floats.Dot(axes[j*d:][:d], g)
		}
		if floats.Norm(cut, 2) < 1e-14 || floats.Norm(x, 2) > 10*radius {
			break
		}
		floats.Scale(1/floats.Norm(cut, 2), cut)
		clear(move)
		for j := range d {
			floats.AddScaled(move, cut[j], axes[j*d:][:d])
		}
		floats.AddScaled(x, -1/(size+1), move)
		for j := range d {
			floats.AddScaled(axes[j*d:][:d], (math.Sqrt((size-1)/(size+1))-1)*cut[j], move)
		}
		floats.Scale(size/math.Sqrt(size*size-1), axes)
	}
	return least
}

func TestModelsAgreeWithTheEllipsoidMethod(t *testing.T) {
	const near = 1e-8
	tried, met := 0, 0
	for seed := range uint64(400) {
		p, name := randomModel(seed, 4, 4)
		if _, flat := p.Set().(problems.Simplex); flat || p.Dim() > 14 {
			continue
		}
		o := mustSolve(t, p)
		least := ellipsoid(t, p, 10+2*floats.Norm(o.X, 2))
		if least < o.Value-o.Floor {
			t.Errorf("%s: got %v within %v, but %v is feasible", name, o.Value, o.Floor, least)
		}
		tried++
		if least < o.Value+near {
			met++
		}
	}
	if met < 200 || met < tried*3/4 {
		t.Errorf("the ellipsoid method came near on only %d of %d problems", met, tried)
	}
}

func TestRandomModels(t *testing.T) {
	var short []string
	for seed := range uint64(600) {
		p, name := randomModel(seed, 16, 6)
		o := mustSolve(t, p)
		checkOptimal(t, name, p, o)
		if o.Floor > 1e-11*(1+o.Value) {
			short = append(short, fmt.Sprintf("%s: floor %.1e\n", name, o.Floor))
		}
	}
	if len(short) > 3 {
		t.Errorf("these stopped short of rounding level: %s", short)
	}
}

func TestModelsInClosedForm(t *testing.T) {
	type v = []float64
	ones := func(n int) *matrix.Dense { return &matrix.Dense{Rows: n, Cols: 1, Data: slices.Repeat(v{1}, n)} }
	blind := func(b v, loss problems.Loss, classes int, l1, l2 float64) *problems.Linear {
		return addIntercept(with(classify(matrix.NewDense(len(b), 1), b, loss, classes), l1, l2, nil))
	}
	line := func() *problems.Linear { return addIntercept(pose(rowsOf(v{1}, v{3}), v{10, 14}, squared)) }
	one := func(loss problems.Loss, classes int) *problems.Linear { return classify(ones(1), v{0}, loss, classes) }
	ordinal := problems.MaxMargin{Costs: problems.OrdinalCosts(3)}
	apart := rowsOf(v{1, 0}, v{1, 0}, v{0, 1})
	for name, c := range map[string]struct {
		p        *problems.Linear
		value    float64
		x        v // nil if it is not unique
		attained bool
	}{
		"line":              {line(), 0, v{2, 8}, true},
		"ridge":             {with(line(), 0, 1, nil), 1, v{1, 10}, true},
		"lasso":             {with(line(), 1, 0, nil), 1.5, v{1, 10}, true},
		"log odds":          {blind(v{1, 1, -1}, logistic, 0, 0, 1), math.Log(6.75) / 3, v{0, math.Ln2}, true},
		"one label":         {blind(v{1, 1}, logistic, 0, 0, 1), 0, nil, false},
		"one label, l1":     {blind(v{-1, -1}, logistic, 0, 1, 0), 0, nil, false},
		"majority":          {blind(v{1, 1, -1}, hinge, 0, 0, 1), 2.0 / 3, v{0, 1}, true},
		"tie":               {blind(v{1, -1}, hinge, 0, 0, 1), 1, nil, true},
		"median":            {blind(v{1, 2, 7}, absolute, 0, 1, 0), 2, v{0, 2}, true},
		"frequencies":       {blind(v{0, 0, 1, 2}, softmax, 3, 0, 1), 1.5 * math.Ln2, nil, true},
		"no penalty":        {classify(ones(4), v{0, 0, 1, 2}, softmax, 3), 1.5 * math.Ln2, nil, true},
		"absent class":      {blind(v{0, 2}, softmax, 3, 0, 1), math.Ln2, nil, false},
		"absent class, l1":  {blind(v{0, 2}, softmax, 3, 1, 0), math.Ln2, nil, false},
		"one class apart":   {classify(apart, v{0, 1, 2}, softmax, 3), 2 * math.Ln2 / 3, nil, false},
		"separable":         {one(softmax, 3), 0, nil, false},
		"softmax in a box":  {with(one(softmax, 3), 0, 0, problems.Box{Radius: 1}), math.Log1p(2 / math.Exp(2)), v{1, -1, -1}, true},
		"l1 pins the shift": {with(one(softmax, 3), 0.5, 0, nil), 1.5 * math.Ln2, v{math.Ln2, 0, 0}, true},
		"l1 leaves a range": {with(one(maxMargin, 2), 0.5, 0, nil), 0.5, nil, true},
		"hard margin":       {with(one(maxMargin, 3), 0, 0.3, nil), 0.1, v{2.0 / 3, -1.0 / 3, -1.0 / 3}, true},
		"ordinal margin":    {with(one(ordinal, 3), 0, 0.1, nil), 0.1, v{1, 0, -1}, true},
		"any margin":        {one(ordinal, 3), 0, nil, true},
		"simplex":           {with(one(maxMargin, 3), 0, 0, problems.Simplex{Radius: 0.25}), 0.75, v{0.25, 0, 0}, true},
	} {
		o := mustSolve(t, c.p)
		if math.Abs(o.Value-c.value) > o.Floor || o.Floor > 1e-13 || o.Attained != c.attained || o.Unique != (c.x != nil) {
			t.Errorf("%s: got %+v, want %v at %v", name, o, c.value, c.x)
		} else if o.Unique && (floats.Distance(o.X, c.x, 2) > o.DistanceFloor || o.DistanceFloor > 1e-11) {
			t.Errorf("%s: got %v within %v, want %v", name, o.X, o.DistanceFloor, c.x)
		}
	}
}

// An intercept absorbs any offset of the columns, whatever the penalty.
func TestInterceptAbsorbsOffsets(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, loss := range problems.AllLosses() {
		for offset := 1e2; offset <= 1e10; offset *= 100 {
			raw := gaussian(rng, 150, 4, 0)
			floats.AddConst(offset, raw.Data)
			centred := denseCopy(raw, 0)
			floats.AddConst(-offset, centred.Data)
			tame := planted(rng, centred, loss, 2)
			if problems.IsMulticlass(loss) {
				tame = plantedClasses(rng, centred, loss, 3, 2)
			}
			for _, weights := range [][2]float64{{0, 0}, {0.01, 0}, {0, 0.01}} {
				want := mustSolve(t, addIntercept(with(tame, weights[0], weights[1], nil)))
				o := mustSolve(t, addIntercept(with(classify(raw, tame.B, loss, tame.Classes), weights[0], weights[1], nil)))
				if math.Abs(o.Value-want.Value) > o.Floor || o.Floor > max(1e-14*offset, 1e-10) || !o.Attained {
					t.Errorf("%s, offset %g, l1 and l2 %v: got %+v, want %v", loss.Name(), offset, weights, o, want.Value)
				}
			}
		}
	}
}

// Each shape takes another route: a working set, a factor of the rows' side, or factors by class.
func TestShapesOfModels(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for k, a := range []matrix.Matrix{gaussian(rng, 20, 600, 1), words(rng, 40, 900, 20), gaussian(rng, 2000, 8, 1)} {
		for _, loss := range problems.AllLosses() {
			p := planted(rng, a, loss, 1)
			posed := []*problems.Linear{}
			if problems.IsMulticlass(loss) {
				p = plantedClasses(rng, a, loss, 3, 1)
				for _, set := range problems.Sets(1) {
					posed = append(posed, with(classify(a, p.B, loss, 3), 0, 0, set))
				}
			}
			posed = append(posed, addIntercept(with(p, 0.003, 0, nil)), addIntercept(with(p, 0, 1e-3, nil)))
			for _, p := range posed {
				o, name := mustSolve(t, p), fmt.Sprintf("shape %d, %s, %#v, l2 %v", k, loss.Name(), p.Penalty, p.L2)
				checkOptimal(t, name, p, o)
				if o.Floor > 1e-12*(1+o.Value) {
					t.Errorf("%s: floor %v", name, o.Floor)
				}
			}
		}
	}
}

func TestCertificateOfModelsHoldsWhenWorkRunsOut(t *testing.T) {
	informative := 0
	for seed := range uint64(400) {
		p, name := randomModel(seed, 16, 6)
		o, s := mustSolve(t, p), solverFor(t, p)
		s.budget = s.pass * float64(5+seed%60)
		early := s.solveByMultipliers(s.assess(p.Start()))
		if early.value-o.Value > early.gap+early.rounding+o.Floor {
			t.Errorf("%s: off by %v, but certified to %v", name, early.value-o.Value, early.gap)
		}
		if p.Intercept && 100*o.Floor < early.gap && early.gap < early.value/10 {
			informative++
		}
	}
	if informative < 15 {
		t.Errorf("only %d problems with an intercept stopped midway", informative)
	}
}
