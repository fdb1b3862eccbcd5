package diagnosis

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"

	"gonum.org/v1/gonum/floats"
)

func extrapolate(t *testing.T, indices []float64, terms [][]float64, o Options) *Result {
	t.Helper()
	r, err := Extrapolate(t.Context(), indices, Rows(terms), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func values(indices []float64, f func(k float64) float64) (terms [][]float64) {
	for _, k := range indices {
		terms = append(terms, []float64{f(k)})
	}
	return terms
}

func partialSums(n int, f func(k float64) float64) [][]float64 {
	sum := 0.0
	return values(upTo(n), func(k float64) float64 {
		sum += f(k)
		return sum
	})
}

// requireGain checks the digits gained over the last term, and that the error estimate covers the truth.
func requireGain(t *testing.T, r *Result, last, limit []float64, digits float64) {
	t.Helper()
	if r.Limit == nil {
		t.Fatalf("no limit: %s", r.Advice)
	}
	miss := vector.Distance(r.Limit, limit)
	if gained := math.Log10(vector.Distance(last, limit) / miss); !(gained >= digits && miss <= 10*r.Error) {
		t.Errorf(
			"%s of order %d gains %.1f digits, want %v; it misses by %.1e and claims %.1e",
			r.Estimator,
			r.Order,
			gained,
			digits,
			miss,
			r.Error,
		)
	}
}

func TestNamedSeries(t *testing.T) {
	for _, c := range []struct {
		name                    string
		terms                   [][]float64
		limit, digits, exponent float64
		behaviour               string
	}{
		{"Basel", partialSums(1000, func(k float64) float64 { return 1 / (k * k) }), math.Pi * math.Pi / 6, 5, 1, Power},
		{"Leibniz", partialSums(30, func(k float64) float64 { return math.Pow(-1, k+1) / (2*k - 1) }), math.Pi / 4, 5, 0, Oscillating},
		{"zeta(3/2)", partialSums(1000, func(k float64) float64 { return math.Pow(k, -1.5) }), 2.612375348685488343, 2, 0.5, Power},
		{"zeta(3)", partialSums(200, func(k float64) float64 { return math.Pow(k, -3) }), 1.202056903159594285, 5, 2, Power},
		{"a slow rate", partialSums(50, func(k float64) float64 { return math.Pow(0.999, k) }), 999, 5, 0, Geometric},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := extrapolate(t, upTo(len(c.terms)), c.terms, Options{})
			requireGain(t, r, c.terms[len(c.terms)-1], []float64{c.limit}, c.digits)
			if r.Behaviour != c.behaviour || r.Exponent != c.exponent {
				t.Errorf("%s with exponent %v, want %s with %v", r.Behaviour, r.Exponent, c.behaviour, c.exponent)
			}
		})
	}
}

func TestRomberg(t *testing.T) {
	steps := []float64{1, 0x1p-1, 0x1p-2, 0x1p-3, 0x1p-4, 0x1p-5, 0x1p-6, 0x1p-7}
	for name, c := range map[string]struct {
		f        func(float64) float64
		integral float64
	}{
		"exp":    {math.Exp, math.E - 1},
		"sin":    {func(x float64) float64 { return math.Sin(math.Pi * x) }, 2 / math.Pi},
		"arctan": {func(x float64) float64 { return 1 / (1 + x*x) }, math.Pi / 4},
		"log":    {func(x float64) float64 { return 1 / (1 + x) }, math.Ln2},
		"erf":    {func(x float64) float64 { return math.Exp(-x * x) }, math.SqrtPi / 2 * math.Erf(1)},
	} {
		terms := values(steps, func(h float64) float64 {
			sum := (c.f(0) + c.f(1)) / 2
			for x := h; x < 1; x += h {
				sum += c.f(x)
			}
			return h * sum
		})
		for n := 7; n <= 8; n++ {
			t.Run(name, func(t *testing.T) {
				r := extrapolate(t, steps[:n], terms[:n], Options{ToZero: true})
				requireGain(t, r, terms[n-1], []float64{c.integral}, 5)
				if r.Behaviour != Power || r.Exponent != 2 {
					t.Errorf("%s with exponent %v", r.Estimator, r.Exponent)
				}
				requireGain(t, extrapolate(t, upTo(n), terms[:n], Options{}), terms[n-1], []float64{c.integral}, 5)
			})
		}
	}
}

func TestDivergentSeries(t *testing.T) {
	for name, f := range map[string]func(k float64) float64{
		"harmonic": func(k float64) float64 { return 1 / k },
		"root":     func(k float64) float64 { return 1 / math.Sqrt(k) },
		"linear":   func(float64) float64 { return 0.1 },
		"growing":  func(k float64) float64 { return math.Pow(1.01, k) },
		"Grandi":   func(k float64) float64 { return math.Pow(-1, k) },
		"wave":     math.Sin,
	} {
		for _, n := range []int{15, 100, 1000, 10000} {
			if r := extrapolate(t, upTo(n), partialSums(n, f), Options{}); r.Behaviour != Divergent || r.Limit != nil {
				t.Errorf("%d %s sums are %s, with the limit %v", n, name, r.Behaviour, r.Limit)
			}
		}
	}
}

func TestRoundingCountsInTheError(t *testing.T) {
	for _, c := range []struct {
		save  func(float64) float64
		least float64
	}{
		{exactly, 1e-17}, {settings[1].save, 1e-8}, {printed(6), 1e-6}, {func(v float64) float64 { return math.Round(v*1000) / 1000 }, 4e-4},
	} {
		k := upTo(200)
		r := extrapolate(
			t,
			k,
			values(k, func(k float64) float64 { return c.save(math.Pi + math.Pow(0.7, k)) }),
			Options{},
		)
		if miss := math.Abs(r.Limit[0] - math.Pi); r.Error < max(c.least, miss) || r.Error > 1000*c.least {
			t.Errorf(
				"terms that became equal claim the error %v, and miss by %v; want about %v",
				r.Error,
				miss,
				c.least,
			)
		}
	}
	// Short values can be exact.
	k := upTo(12)
	if r := extrapolate(t, k, values(k, func(k float64) float64 { return 1 + math.Pow(2, -k) }), Options{}); r.Error > 1e-12 {
		t.Errorf("1 + 2^-k has the error %v", r.Error)
	}
}

func TestTermsThatFallThroughManyDecades(t *testing.T) {
	for _, rate := range []float64{0.01, 0.2, 0.35, 0.7} {
		terms := values(upTo(90), func(k float64) float64 { return math.Pi * math.Pow(rate, k) })
		requireGain(t, extrapolate(t, upTo(90), terms, Options{}), terms[89], []float64{0}, 0)
	}
}

func TestConstantSequences(t *testing.T) {
	for _, term := range [][]float64{{0}, {2.5}, {math.Pi, -1e300}, slices.Repeat([]float64{0.1}, 500)} {
		for _, n := range []int{3, 100} {
			r := extrapolate(t, upTo(n), slices.Repeat([][]float64{term}, n), Options{})
			if !slices.Equal(r.Limit, term) || r.Error <= 0 || r.Error > 1e-14*vector.Norm(term)+1e-300 {
				t.Errorf("%d times %v gives %v with the error %v", n, term[0], r.Limit, r.Error)
			}
		}
	}
}

func TestScaleAndOrderOfTermsDoNotMatter(t *testing.T) {
	k := []float64{500, 0, 100, 1000, 200, 50}
	for _, scale := range []float64{1e-290, 1, 1e290} {
		terms := values(k, func(k float64) float64 { return scale * (math.Pi + 1/(k+1)) })
		requireGain(t, extrapolate(t, k, terms, Options{}), terms[3], []float64{scale * math.Pi}, 4)
	}
}

func TestRequestsFollowTheTextbook(t *testing.T) {
	k := upTo(101)
	terms := values(k, func(k float64) float64 { return 1/(k+1) + math.Pow(0.9, k) })
	x := func(k int) float64 { return terms[k-1][0] }
	aitken := x(101) - math.Pow(x(101)-x(100), 2)/(x(101)-2*x(100)+x(99))
	for o, want := range map[*Options]float64{
		{With: Plain}:                x(101),
		{With: "aitken"}:             aitken,
		{With: "epsilon", Order: 1}:  aitken,
		{Order: 1, Exponent: 1}:      (101*x(101) - 50*x(50)) / 51,
		{Order: 1, Exponent: 2}:      (101*101*x(101) - 50*50*x(50)) / (101*101 - 50*50),
		{With: Plain, Average: true}: floats.Sum(slices.Concat(terms...)) / 101,
	} {
		r := extrapolate(t, k, terms, *o)
		if math.Abs(r.Limit[0]-want) > 1e-12 || o.With != Plain && math.Abs(want) > 10*r.Error {
			t.Errorf("%+v gives %v ± %v, want %v", o, r.Limit[0], r.Error, want)
		}
	}
	two := extrapolate(t, []float64{1, 2}, [][]float64{{4}, {3}}, Options{Exponent: 1})
	if two.Limit[0] != 2 || two.Error < 1 {
		t.Errorf("two terms give %v ± %v", two.Limit, two.Error)
	}
}

// Wide terms are analysed through a sketch, and the answer is then put together from the terms themselves.
func TestWideTerms(t *testing.T) {
	for name, c := range map[string]struct {
		fill   func(d *draw)
		o      Options
		digits float64
	}{
		"powers":  {func(d *draw) { d.addPower(0.8); d.addPower(1.8) }, Options{}, 8},
		"rates":   {func(d *draw) { d.addRate(0.98); d.addRate(-0.95); d.addRate(0.9) }, Options{}, 8},
		"noise":   {func(d *draw) { d.addNoise(1, 0, 0) }, Options{}, 0.5},
		"aitken":  {func(d *draw) { d.addRate(0.95) }, Options{With: "aitken"}, 8},
		"average": {func(d *draw) { d.addRate(0.8) }, Options{Average: true}, -1},
	} {
		t.Run(name, func(t *testing.T) {
			d := &draw{
				Rand:  rand.New(rand.NewPCG(3, 3)),
				k:     upTo(120),
				limit: make([]float64, 1000),
				terms: vector.Zeros(120, 1000),
			}
			c.fill(d)
			for j := range d.limit {
				d.limit[j] = d.NormFloat64()
			}
			for _, term := range d.terms {
				floats.Add(term, d.limit)
			}
			requireGain(t, extrapolate(t, d.k, d.terms, c.o), d.terms[119], d.limit, c.digits)
		})
	}
}

func TestRefusals(t *testing.T) {
	three := [][]float64{{1}, {2}, {2.5}}
	for want, c := range map[string]struct {
		k     []float64
		terms [][]float64
		o     Options
	}{
		"too few terms: 0":                {nil, nil, Options{}},
		"too few terms: 2":                {[]float64{0, 1, 2}, three, Options{}},
		"too few terms for epsilon":       {upTo(3), three, Options{With: "epsilon", Order: 2}},
		"5 is repeated, in terms 1 and 3": {[]float64{5, 2, 5}, three, Options{}},
		"must be 0 or more":               {[]float64{-1, 1, 2}, three, Options{}},
		"step sizes must be positive":     {[]float64{2, 1, 0}, three, Options{ToZero: true}},
		"coordinate 1 of term 1 is NaN":   {[]float64{3, 2, 1}, [][]float64{{math.NaN()}, {1}, {2}}, Options{}},
		"too large":                       {upTo(3), [][]float64{{1.7e308}, {1}, {-1.7e308}}, Options{}},
		"choose from plain, richardson":   {upTo(3), three, Options{With: "shanks"}},
		"from 1 to 12":                    {upTo(3), three, Options{Order: 19}},
		"aitken has no order":             {upTo(3), three, Options{With: "aitken", Order: 2}},
		"only richardson has exponents":   {upTo(3), three, Options{With: "epsilon", Exponent: 2}},
	} {
		if _, err := Extrapolate(t.Context(), c.k, Rows(c.terms), c.o); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Extrapolate(ctx, upTo(3), Rows(three), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

// Whatever the terms, the answer is a refusal or a finite limit with a finite, positive error.
func FuzzExtrapolate(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		d := &draw{Rand: rand.New(rand.NewPCG(seed, 7))}
		n, gap, size := 2+d.IntN(
			int(d.among(3, 10, 40)),
		), d.among(
			0,
			1e-9,
			1,
			30,
		), d.among(
			1,
			1,
			1e-320,
			1e-160,
			1e160,
			1e307,
		)
		k, terms := upTo(n), vector.Zeros(n, int(d.among(1, 1, 2, 130)))
		odd := d.among(0, 0.3, 1)
		for i := range terms {
			if i > 0 && gap > 0 {
				k[i] = k[i-1] * math.Exp(gap*(0.01+d.Float64()))
			}
			for j := range terms[i] {
				terms[i][j] = size / k[i]
				if d.Float64() < odd {
					terms[i][j] = d.among(0, 1, size, -size, size*d.Float64())
				}
			}
		}
		o := Options{Average: d.IntN(4) == 0, ToZero: d.IntN(3) == 0}
		for i := 1; i < n && o.ToZero && seed%3 == 0; i += 2 {
			k[i] = k[i-1]
		}
		if seed%5 == 0 {
			o.Stderr = d.sample(n, func() float64 { return d.among(0, size/100, size/100, 1) })
		}
		if d.IntN(2) == 0 {
			o.With, o.Order, o.Exponent = Names()[d.IntN(len(Names()))], d.IntN(3), d.among(0, 0, 0, 1e-9, 64)
		}
		r, err := Extrapolate(t.Context(), k, Rows(terms), o)
		if err != nil {
			return
		}
		r.Tableau()
		r.Profile()
		if !kernel.AllFinite(append([]float64{r.Error, r.LastError, r.Exponent, r.Steadiness}, r.Limit...)) ||
			r.Limit == nil &&
				r.verdict.hasLimit() || r.Limit != nil && r.Error <= 0 || strings.Contains(r.Advice, "NaN") {
			t.Errorf("%+v, limit %v, errors %v and %v", r.Diagnosis, r.Limit, r.Error, r.LastError)
		}
	})
}

func TestShortDecimalsAreNotTakenForRounding(t *testing.T) {
	steps := []float64{0.4, 0.3, 0.2, 0.1}
	for _, terms := range [][][]float64{{{1.4}, {1.3}, {1.2}, {1.1}}, {{1.16}, {1.09}, {1.04}, {1.01}}} {
		if r := extrapolate(t, steps, terms, Options{ToZero: true}); math.Abs(r.Limit[0]-1) > 1e-12 || r.Error > 0.06 {
			t.Errorf("%v gives %v ± %v", terms, r.Limit, r.Error)
		}
	}
}

func TestShiftedIndex(t *testing.T) {
	terms := values(upTo(40), func(k float64) float64 { return 2 + math.Pow(k+25, -0.7) })
	r := extrapolate(t, upTo(40), terms, Options{})
	requireGain(t, r, terms[39], []float64{2}, 7)
	if math.Abs(r.Exponent-0.7) > 1e-3 || r.To > 40 {
		t.Errorf("the exponent is %v, from terms up to %v", r.Exponent, r.To)
	}
}

// A later limit, such as ridge's once λ passes a tiny eigenvalue, must not be taken for rounding.
func TestSecondConvergenceIsNotLeftOut(t *testing.T) {
	var steps []float64
	for i := range 16 {
		steps = append(steps, math.Pow10(-i))
	}
	terms := values(steps, func(h float64) float64 { return 1/(1+h) + 1e-10/(1e-10+h) })
	for n := 10; n <= 16; n++ {
		r := extrapolate(t, steps[:n], terms[:n], Options{ToZero: true})
		if r.Limit != nil && math.Abs(r.Limit[0]-2) > r.Error {
			t.Errorf("%d values: %v ± %v. %s", n, r.Limit, r.Error, r.Advice)
		}
		if n >= 14 {
			requireGain(t, r, terms[n-1], []float64{2}, 0)
		}
	}
}

func TestFourMeshesOfAVeryLowOrderAreCovered(t *testing.T) {
	steps, terms := []float64{0.1, 0.07, 0.05, 0.03}, [][]float64{{1.83176}, {1.80837}, {1.78690}, {1.75539}} // 1 + h^0.08
	if r := extrapolate(t, steps, terms, Options{ToZero: true}); r.Limit == nil || math.Abs(r.Limit[0]-1) > r.Error {
		t.Errorf("%v ± %v", r.Limit, r.Error)
	}
}

// The terms of the series for e¹⁰⁰ grow until the hundredth, but ever more slowly.
func TestGrowthThatFadesIsNotDivergent(t *testing.T) {
	var terms [][]float64
	sum, term := 0.0, 1.0
	for _, k := range upTo(30) {
		sum, term = sum+term, term*100/k
		terms = append(terms, []float64{sum})
	}
	if r := extrapolate(t, upTo(30), terms, Options{}); r.Behaviour == Divergent {
		t.Error(r.Advice)
	}
}

func TestAdviceStatesTheGainThatTheErrorsImply(t *testing.T) {
	stated := 0
	for _, c := range slices.Concat(casesOf(classicalSeries, 0, 2), casesOf(stepTables, 0, 2)) {
		r := extrapolate(t, c.Indices, c.Terms, Options{ToZero: c.ToZero})
		if _, text, found := strings.Cut(r.Advice, "gains about "); found {
			stated++
			digits, _ := strconv.Atoi(strings.Fields(strings.Replace(text, "a digit", "1", 1))[0])
			if implied := min(math.Log10(r.LastError/r.Error), 16); math.Abs(float64(digits)+0.5-implied) > 0.501 {
				t.Errorf("%s: the errors imply %.1f digits. %s", c.Name, implied, r.Advice)
			}
		}
	}
	if stated < 100 {
		t.Errorf("only %d state a gain", stated)
	}
}
