package analysis

import (
	"fmt"
	"math"
	"testing"
)

func TestSpread(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		values []float64
		spread Spread
		median float64
	}{
		{[]float64{4, 1, 2, 9}, Spread{4, 1, 9}, 3},
		{[]float64{4, nan, 1, 2, 9}, Spread{nan, 1, 9}, 3},
		{[]float64{inf, 1, 2}, Spread{inf, 1, 2}, 2},
		{[]float64{inf, nan}, Spread{nan, nan, nan}, inf},
		{[]float64{1e308, 1e308}, Spread{1e308, 1e308, 1e308}, 1e308},
	} {
		got, want := fmt.Sprint(SpreadOf(c.values), Median(c.values)), fmt.Sprint(c.spread, c.median)
		if got != want {
			t.Errorf("%v: got %s, want %s", c.values, got, want)
		}
	}
}
