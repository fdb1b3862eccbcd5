package diagnosis

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"richex/internal/extrap/vector"
)

// dropped is 1 + 1/k up to at, and then falls to 1/2.
func dropped(at, noise float64) [][]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	return values(upTo(1000), func(k float64) float64 {
		if k <= at {
			return 1 + 1/k + noise*random.NormFloat64()
		}
		return 0.5 + 0.5*math.Pow(0.9, k-at) + noise*random.NormFloat64()
	})
}

func TestLateDropIsNeverOverlooked(t *testing.T) {
	for _, at := range []float64{500, 750, 800, 900, 950, 990, 995, 999} {
		for _, noise := range []float64{0, 1e-3, 3e-2} {
			if at == 999 && noise > 0.01 {
				continue // the one term since has moved no more than the noise
			}
			terms := dropped(at, noise)
			r := extrapolate(t, upTo(1000), terms, Options{})
			if r.Limit == nil || math.Abs(r.Limit[0]-0.5) > min(10*r.Error, 3*max(math.Abs(terms[999][0]-0.5), noise, 1e-15)) {
				t.Errorf("a drop at %v with noise %v: %v ± %v. %s", at, noise, r.Limit, r.Error, r.Advice)
			}
		}
	}
}

func TestLastRegimeIsExtrapolatedByItself(t *testing.T) {
	for _, width := range []int{1, 3 * sketchWidth} {
		terms, limit := vector.Zeros(1000, width), make([]float64, width)
		for i, term := range dropped(950, 0) {
			for j := range limit {
				terms[i][j], limit[j] = term[0]*float64(j+1), 0.5*float64(j+1)
			}
		}
		r := extrapolate(t, upTo(1000), terms, Options{})
		requireGain(t, r, terms[999], limit, 5)
		if r.From <= 950 || !strings.Contains(r.Advice, "abruptly at k = 951") {
			t.Errorf("from %v: %s", r.From, r.Advice)
		}
	}
}

func TestLateBlowUpIsDivergent(t *testing.T) {
	for _, c := range []struct{ at, rate float64 }{{900, 1.1}, {995, 100}} {
		terms := values(upTo(1000), func(k float64) float64 { return 1/k + math.Pow(c.rate, max(k-c.at, 0)) })
		if r := extrapolate(t, upTo(1000), terms, Options{}); r.Behaviour != Divergent {
			t.Errorf("%+v: %s", c, r.Advice)
		}
	}
}

// Frank-Wolfe heads for one vertex, exactly like 1/k, between its rare steps to another.
func TestRareVertexIsNoNewRegime(t *testing.T) {
	x, limit := []float64{0, 0}, []float64{0.98, 0.02}
	var terms [][]float64
	for _, k := range upTo(250) {
		j := count(x[1]-limit[1] < x[0]-limit[0])
		x = []float64{x[0] * (1 - 1/k), x[1] * (1 - 1/k)}
		x[j] += 1 / k
		terms = append(terms, x)
		if k < 110 || int(k)%7 > 0 {
			continue
		}
		if r := extrapolate(t, upTo(len(terms)), terms, Options{}); r.Limit == nil || vector.Distance(r.Limit, limit) > 10*r.Error {
			t.Errorf("%v terms: %v ± %v. %s", k, r.Limit, r.Error, r.Advice)
		}
	}
}
