package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems/optimum"
	"richex/internal/system/machine"
)

// A Plan is what an experiment will take, worked out before any of it is allocated.
type Plan struct {
	Runs         []RunPlan
	Trajectories int
	Bytes        float64  // at the peak, the data included
	DiskBytes    float64  // about the least that its numbers take as files
	Commands     []string // the programs that would be started
	Iterates     bool     // whether estimates are saved
}

// A RunPlan is one run's share.
type RunPlan struct {
	Name               string
	Trajectories, Rows int
	Bytes              float64
}

// Rough sizes in bytes, and counts of copies, from which a plan estimates memory and disk space.
const (
	baseBytes       = 60e6 // the executable, fonts and figures
	rowBytes        = 800  // a row as it is collected, analysed and written
	rowDiskBytes    = 70   // a line of curves.csv
	weightDiskBytes = 10   // a line of solution.csv
	trajectoryBytes = 1024 // besides its vectors
	solutionVectors = 8    // a solution, with its text
	iterateCopies   = 3    // of saved iterates, as they grow and are written
	garbage         = 1.15 // the heap's peak over what is live
)

// makePlan estimates the peak of memory as
//
//	base + garbage·(data + constants + max(the optimum's solver, all runs + the largest scratch of a run))
//
// because the optimum is found before the runs start, and the runs then go side by side.
func (e *Experiment) makePlan(env *algos.Env) (Plan, error) {
	in := e.first
	plan := Plan{Iterates: savesIterates(e.config, in), DiskBytes: weightDiskBytes * e.weights()}
	var running, scratch, nextDraw float64
	counted := map[string]bool{} // shared memory counts for the first run that names it
	for i, t := range e.tasks {
		share, lanes, memory, err := e.planRun(env, t)
		if err != nil {
			return plan, refusal(e.config, i, err)
		}
		if !counted[memory.Shared.Name] {
			counted[memory.Shared.Name] = true
			share.Bytes += memory.Shared.Bytes
		}
		plan.DiskBytes += rowDiskBytes * float64(share.Rows)
		if plan.Iterates {
			iterates := in.vectorBytes() * float64(share.Rows)
			plan.DiskBytes += iterates
			share.Bytes += iterateCopies * iterates
		}
		if share.Trajectories > lanes { // a direct run with repeats holds a second draw of the data
			nextDraw = in.data.bytes()
		}
		if t.run.Kind() == config.KindCommand {
			plan.Commands = append(plan.Commands, algos.DescribeCommand(e.config, t.run, lanes))
		}
		scratch = max(scratch, float64(min(env.Pool.Workers(), lanes))*in.workerBytes(lanes, memory))
		running += share.Bytes
		plan.Runs = append(plan.Runs, share)
		plan.Trajectories += share.Trajectories
	}
	var constants float64
	for _, name := range e.config.Formulas().Names {
		constants += 8 * float64(in.scope[name].Entries())
	}
	plan.Bytes = baseBytes + garbage*(in.data.bytes()+nextDraw+constants+max(optimum.Bytes(in.problem), running+scratch))
	return plan, nil
}

func (in *instance) vectorBytes() float64 { return 8 * float64(in.problem.Dim()) }

// workerBytes is the scratch of one worker on a run with so many trajectories. It holds the method's workspace
// or two panels of points to measure, and the partial sums of a product with Aᵀ.
func (in *instance) workerBytes(lanes int, memory algos.Memory) float64 {
	width, vector := float64(kernel.WidthFor(lanes)), in.vectorBytes()
	partialSums := width * min(matrix.MaxParts*vector, in.data.bytes()/16)
	return max(memory.Workspace, 2*width*vector) + partialSums
}

// planRun returns a run's own share, how many of its trajectories are held at once, and what its method takes.
func (e *Experiment) planRun(env *algos.Env, t *task) (share RunPlan, lanes int, memory algos.Memory, err error) {
	// Only the number of nodes matters here, so the units of the steps need not be computed.
	l := newLayout(t.run, func(step config.Step, _ *config.Run, _ float64) float64 { return step.Factor })
	repeats := e.config.RepeatsOf(t.run)
	lanes, checkpoints, kept := len(l.nodes), 1, 0 // a direct run does one repeat at a time
	if t.method.Solve == nil {
		s := newSchedule(t, l)
		lanes, checkpoints, kept = repeats*len(l.nodes), len(s.checkpoints), s.mostKept()
	}
	share = RunPlan{Name: t.run.Name, Trajectories: repeats * len(l.nodes), Rows: repeats * l.listed * checkpoints}
	memory, err = t.method.Memory(env, algos.Job{Run: t.run, Trajectories: l.trajectories(e.config, t.run, 1)}, lanes/len(l.nodes))
	share.Bytes = memory.Own + float64(lanes)*(float64(kept)*e.first.vectorBytes()+trajectoryBytes)
	share.Bytes += float64(share.Rows)*rowBytes + solutionVectors*8*e.weights()
	return share, lanes, memory, err
}

// weights is the length of a solution, which also lists the empty columns.
func (e *Experiment) weights() float64 {
	if linear := e.first.linear; linear != nil {
		return float64(linear.Scores() * e.first.data.RawLength())
	}
	return float64(e.first.problem.Dim())
}

func (p Plan) fits() error {
	err := machine.Fits("the experiment", p.Bytes)
	if err == nil {
		return nil
	}
	largest := slices.MaxFunc(p.Runs, func(a, b RunPlan) int { return cmp.Compare(a.Bytes, b.Bytes) })
	return fmt.Errorf("%w; run %q takes %s (trajectories: %d, rows: %d): "+
		"use fewer features or another method, or ask for fewer values, orders, repeats or checkpoints",
		err, largest.Name, machine.Size(largest.Bytes), largest.Trajectories, largest.Rows)
}
