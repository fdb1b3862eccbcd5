package algos

import (
	"context"
	"slices"

	"richex/internal/formula"
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// fewestRepeatsOnGrid fill two machines. One alone would leave a second core idle, where panels use it.
const fewestRepeatsOnGrid = 2 * kernel.Width

// gridProgram compiles the formula for kernel.Width repeats of a whole grid at once. It is nil unless that is faster.
func (it iteration) gridProgram(setting formula.Setting, repeats, points int) *formula.Program {
	if !it.Draws() || it.asksProblem() || repeats < fewestRepeatsOnGrid || points == 1 {
		return nil
	}
	return it.CompileGrid(setting, points)
}

// A panelLane is the place that a trajectory has if it runs in a panel.
type panelLane struct {
	panel *formulaStepper
	lane  int
}

// startGrids runs the trajectories of some panels, which are not launched, on the machines of a grid's program.
func startGrids(program *formula.Program, panels []*formulaStepper, points int) (batches []Batch, err error) {
	var all []panelLane
	for _, panel := range panels {
		for lane := range panel.size {
			all = append(all, panelLane{panel, lane})
		}
	}
	first, width := panels[0], points*kernel.Width
	for members := range slices.Chunk(all, width) {
		start := formula.Launch{X0: first.start.X0, Inputs: map[string][]float64{}}
		for column := range width {
			point, repeat := column/kernel.Width, column%kernel.Width
			m := members[min(repeat*points, len(members)-points)+point] // spare lanes take the last repeat
			start.Streams[repeat] = m.panel.start.Streams[m.lane]
			for name, values := range m.panel.start.Inputs {
				start.Inputs[name] = append(start.Inputs[name], values[m.lane])
			}
		}
		machine, fault := program.NewMachine(first.env.Pool, start)
		if fault != nil {
			return nil, StepFault{fault}
		}
		batch := newLockstep(machineStepper{machine}, len(members), width, first.run.Averages())
		batches = append(batches, gridBatch{batch, members})
	}
	return batches, nil
}

// A gridBatch lists its trajectories repeat by repeat, where its machine has them point by point.
type gridBatch struct {
	*lockstep
	members []panelLane
}

func (b gridBatch) column(t int) int {
	points := b.width / kernel.Width
	return t%points*kernel.Width + t/points
}

func (b gridBatch) Iterate(dst []float64, t int) { b.lockstep.Iterate(dst, b.column(t)) }

func (b gridBatch) Sum(dst []float64, t int) { b.lockstep.Sum(dst, b.column(t)) }

// Faults asks the panels, as a tracer tells only lanes apart.
func (b gridBatch) Faults(ctx context.Context, pool *parallel.Pool, wanted []int, k int) (faults []*Fault) {
	for len(wanted) > 0 {
		panel := b.members[wanted[0]].panel
		var lanes []int
		for ; len(wanted) > 0 && b.members[wanted[0]].panel == panel; wanted = wanted[1:] {
			lanes = append(lanes, b.members[wanted[0]].lane)
		}
		faults = append(faults, panel.Faults(ctx, pool, lanes, k)...)
	}
	return faults
}
