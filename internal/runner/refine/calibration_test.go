package refine

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"richex/internal/extrap/diagnosis"
	"richex/internal/runner/extrapolation"
)

// In each list of programs the first, third, … served to design the rules for stopping.
// The others are held out: report on them, and tune nothing to them. docs/accuracy.md says how far that has held.

var showEach = flag.Bool("each", false, "log every call of the calibration")

func half(programs []testProgram, heldOut bool) (chosen []testProgram) {
	for i, p := range programs {
		if (i%2 == 1) == heldOut {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// cached makes each value once.
func (p testProgram) cached() testProgram {
	values, compute := map[float64]float64{}, p.value
	p.value = func(h float64) float64 {
		if _, found := values[h]; !found {
			values[h] = compute(h)
		}
		return values[h]
	}
	return p
}

// refine calls the program in this process, with the default options. The report is nil if there is none.
func (p testProgram) refine(t *testing.T, tolerance float64) *extrapolation.Report {
	r := Request{
		Command: []string{p.name, knobField}, From: p.from, Ratio: 2, Tolerance: tolerance, Repeats: 1, Jobs: 1,
		Options: diagnosis.Options{ToZero: p.from < 1}, Progress: io.Discard,
	}
	report, _ := r.run(t.Context(), func(_ context.Context, at point) ([]float64, error) {
		v := p.value(at.h)
		if math.IsNaN(v - v) {
			return nil, errors.New("no value")
		}
		return []float64{v}, nil
	})
	return report
}

// A tally counts how calls ended.
type tally struct {
	calls, stops, falseStops int     // stops are those for tolerance
	worst                    float64 // true error of a stop, in tolerances
	runs                     []int   // of each stop
	others, understated      int     // other calls with a limit, and those of them that miss by ten errors
}

func (y *tally) add(t *testing.T, p testProgram, tolerance float64) {
	y.calls++
	r := p.refine(t, tolerance)
	if r == nil || r.Limit == nil {
		if *showEach {
			t.Logf("%s | %g | no limit", p.name, tolerance)
		}
		return
	}
	miss := math.Abs(r.Limit[0] - p.limit)
	if *showEach {
		t.Logf("%s | %g | %s | %d | miss %.1e error %.1e %s %d",
			p.name, tolerance, r.Runs.Stopped, r.Runs.Count, miss, r.Error, r.Estimator, r.Order)
	}
	if r.Runs.Stopped != byTolerance {
		y.others++
		y.understated += count(miss > 10*r.Error)
		return
	}
	y.stops++
	y.falseStops += count(miss > tolerance)
	y.worst, y.runs = max(y.worst, miss/tolerance), append(y.runs, r.Runs.Count)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func median[T int | float64](x []T) T { return slices.Sorted(slices.Values(x))[len(x)/2] }

func (y *tally) String() string {
	return fmt.Sprintf("%d calls: %d stop for tolerance, %d of them falsely, at worst by %.2g times, "+
		"after %d runs in the median; %d of %d other limits miss by ten errors",
		y.calls, y.stops, y.falseStops, y.worst, median(y.runs), y.understated, y.others)
}

func calibrateStops(t *testing.T, heldOut bool) {
	var y tally
	for _, p := range half(slices.Concat(smoothPrograms, hardPrograms), heldOut) {
		p = p.cached()
		for _, tolerance := range []float64{1e-3, 1e-6, 1e-9} {
			y.add(t, p, tolerance)
		}
	}
	t.Log(&y)
	if 100*y.falseStops > 3*y.stops || y.worst > 20 || 3*y.stops < 2*y.calls {
		t.Error("at most 3% of the stops may be false, none by 20 times, and two calls in three must stop")
	}
}

func TestStopsOnTheTuningHalf(t *testing.T) { calibrateStops(t, false) }

func TestStopsOnTheHeldOutHalf(t *testing.T) { calibrateStops(t, true) }

var firstSeed = flag.Uint64("seed", 100, "of the first Monte Carlo program")

func TestMonteCarloWithOneSeed(t *testing.T) {
	var y tally
	for i := range uint64(30) {
		for _, scheme := range []func(uint64, function) function{monteCarlo, afresh} {
			p := testProgram{"Monte Carlo", 10, 0.5, scheme(*firstSeed+i, power(1))}.cached()
			for _, tolerance := range []float64{3e-2, 1e-2} {
				y.add(t, p, tolerance)
			}
		}
	}
	t.Log(&y)
	if y.falseStops > 0 || 2*y.stops < y.calls {
		t.Error("no stop may be false, and half of the calls must stop")
	}
}

// meshTable draws a table of the program, with ratios near 1.3 to 2 and values of 4 to 8 digits.
func (p testProgram) meshTable(random *rand.Rand, meshes int) (steps []float64, values diagnosis.Rows) {
	n, digits := math.Round(max(p.from, 4)*(1+3*random.Float64())), 4+random.IntN(5)
	for range meshes {
		steps, values = append(steps, 1/n), append(values, []float64{rounded(p.value(n), digits)})
		n = math.Round(n * (1.3 + 0.7*random.Float64()))
	}
	return steps, values
}

// A table that gets no limit is not covered.
func calibrateMeshes(t *testing.T, heldOut bool) {
	for _, meshes := range []int{3, 4} {
		random := rand.New(rand.NewPCG(uint64(meshes), uint64(count(heldOut))))
		var tables, covered int
		var slack []float64
		for _, p := range half(smoothPrograms, heldOut) {
			for range 40 {
				steps, values := p.meshTable(random, meshes)
				r, err := diagnosis.Extrapolate(t.Context(), steps, values, diagnosis.Options{ToZero: true})
				if err != nil {
					t.Fatal(err)
				}
				tables++
				if r.Limit != nil && math.Abs(r.Limit[0]-p.limit) <= r.Error {
					covered++
					slack = append(slack, r.Error/math.Abs(r.Limit[0]-p.limit))
				} else if *showEach {
					t.Logf("%s %.4g %v: %v ± %.1e, not %v", p.name, steps, values, r.Limit, r.Error, p.limit)
				}
			}
		}
		t.Logf("%d meshes: %.1f%% of %d tables are covered, by an error %.0f times the miss in the median",
			meshes, 100*float64(covered)/float64(tables), tables, median(slack))
		if 100*covered < 97*tables {
			t.Error("the error must cover the truth in 97%")
		}
	}
}

func TestMeshTablesOfTheTuningHalf(t *testing.T) { calibrateMeshes(t, false) }

func TestMeshTablesOfTheHeldOutHalf(t *testing.T) { calibrateMeshes(t, true) }
