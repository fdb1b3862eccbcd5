package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"richex/internal/numeric/kernel"
)

const gridPoints = 3

// onGrid runs a trial's first inputs as a grid in each of its streams. It returns x by trajectory, or nil if it is refused.
func (c trial) onGrid(t *testing.T, largest int) (points [][]float64, fault *Error) {
	t.Helper()
	f, fault := ParseMethod(c.start, c.update, Names{Fixed: []string{"step"}, Offered: slices.Collect(maps.Keys(c.scope))})
	if fault != nil {
		t.Fatal(fault)
	}
	p := f.compileGrid(Setting{Dim: len(c.x0), Constants: c.scope, Inputs: map[string]bool{"step": true}}, gridPoints, largest)
	if p == nil {
		return nil, nil
	}
	var steps []float64
	for _, step := range c.inputs[:gridPoints] {
		steps = append(steps, kernel.Splat(step)[:]...)
	}
	m, fault := p.NewMachine(nil, Launch{X0: c.x0, Inputs: map[string][]float64{"step": steps}, Streams: c.streams})
	m.Begin(nil)
	for k := 1; k <= c.steps && fault == nil; k++ {
		fault = m.Step(k)
	}
	for trajectory := range steps {
		points = append(points, make([]float64, len(c.x0)))
		kernel.Lane(points[trajectory], m.X(), len(steps), trajectory)
	}
	return points, fault
}

func TestRandomMethodsGiveTheSameOnAGridAsInPanels(t *testing.T) {
	w := newWriter(3, "0", "-1", "2", "k % 3", "randint(3) - 1", "choice(abs(shared3[k % 3, 1:]) + 0.1)")
	c := trial{inputs: kernel.Lanes{0.3, -1, 0.7}, streams: Streams{1, 2, 3, 4, 5, 6, 7, 8}, steps: 3}
	c.scope, _ = w.constants()
	for range totalSize {
		c.x0 = append(c.x0, w.NormFloat64())
	}
	c.start = "x = step*x\n" + strings.Join(unpack("rand()"), "\n")
	const methods = 1500
	accepted := 0
	for range methods {
		i := w.IntN(len(shapes))
		c.update = fmt.Sprintf("own%d = 2*sin(%s)\nshared%[1]d = cos(shared%[1]d + k*randn())\nx = x/2 + step*sum(own%[1]d*shared%[1]d)", i, w.write(shapes[i], 1+w.IntN(3)))
		got, fault := c.onGrid(t, totalSize)
		if fault != nil {
			t.Fatal(fault)
		}
		if got == nil {
			continue
		}
		accepted++
		repeat, panel := w.IntN(kernel.Width), c
		panel.width, panel.sharedDraws, panel.streams[0] = kernel.Width, true, c.streams[repeat]
		for point, want := range panel.run(t)[:gridPoints] {
			if x := got[point*kernel.Width+repeat]; !(kernel.Distance(x, want) < 1e-8) {
				t.Fatalf("repeat %d, point %d: got %v, want %v, for\n%s", repeat, point, x, want, c.update)
			}
		}
	}
	if accepted < methods/3 {
		t.Errorf("only %d of %d methods ran on a grid", accepted, methods)
	}
}

func TestAGridSkipsABranchAndStopsAtABadIndexAsAPanelDoes(t *testing.T) {
	c := trial{start: "v = [1, 2]", x0: []float64{0}, inputs: kernel.Lanes{1, 2, 3}, streams: Streams{1, 2, 3, 4, 5, 6, 7, 8}, steps: 50}
	c.update = "i = randint(3)\nx = x + where(i < 2, step*v[i], 0)"
	if got, fault := c.onGrid(t, largestOnGrid); fault != nil || got == nil || math.Abs(got[kernel.Width][0]-2*got[0][0]) > 0 {
		t.Error(got, fault)
	}
	c.update = "i = randint(3)\nx = x + step*v[i]"
	if _, fault := c.onGrid(t, largestOnGrid); fault == nil || !strings.Contains(fault.Brief(), "line 2") || !strings.Contains(fault.Cause, "index 2") {
		t.Error(fault)
	}
	for _, refused := range []string{"x = x + where(x[0] > 9e9, v[7 + randint(2)], 1)", "x = x + sum(step*randn(9))", "x = grad(x) + rand()"} {
		c.update = refused
		if got, _ := c.onGrid(t, largestOnGrid); got != nil {
			t.Errorf("%q ran on a grid", refused)
		}
	}
}
