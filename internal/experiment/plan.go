package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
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

const (
	baseBytes       = 60e6 // the executable, fonts and figures
	rowBytes        = 800  // a row as it is collected, analysed and written
	rowDiskBytes    = 70
	weightDiskBytes = 10   // a line of solution.csv
	trajectoryBytes = 1024 // besides its vectors
	solutionVectors = 8    // a solution, with its text
	iterateCopies   = 3    // of saved iterates, as they grow and are written
	garbage         = 1.15 // the heap's peak over what is live
)

func (e *Experiment) makePlan(env *algos.Env) (Plan, error) {
	in, workers := e.first, env.Pool.Workers()
	vector, data := 8*float64(in.problem.Dim()), in.data.bytes()
	plan := Plan{Iterates: savesIterates(e.config, in), DiskBytes: weightDiskBytes * e.weights()}
	var running, scratch, freshData float64
	shared := map[float64]bool{} // runs share a Gram matrix or a decomposition, which its size tells from others
	for i, t := range e.tasks {
		share, lanes, memory, err := e.planRun(env, t)
		if err != nil {
			return plan, refusal(e.config, i, err)
		}
		if !shared[memory.Shared] {
			share.Bytes, shared[memory.Shared] = share.Bytes+memory.Shared, true
		}
		plan.DiskBytes += rowDiskBytes * float64(share.Rows)
		if plan.Iterates {
			plan.DiskBytes += vector * float64(share.Rows)
			share.Bytes += iterateCopies * vector * float64(share.Rows)
		}
		if share.Trajectories > lanes {
			freshData = data
		}
		if own, ok := in.problem.(*problems.Own); ok && t.run.Batch > 0 && own.SumsOverRows() {
			e.notes = append(e.notes, fmt.Sprintf("The objective grows with its number of rows, so the batches of run %q "+
				"weigh the data less than it does. Average over the rows with mean, and not with sum.", t.run.Name))
		}
		if t.run.Kind() == config.KindCommand {
			plan.Commands = append(plan.Commands, algos.DescribeCommand(e.config, t.run, lanes))
		}
		// Each worker holds the method's workspace or two panels to measure, and the parts of a product.
		width := float64(kernel.WidthFor(lanes))
		parts := width * min(matrix.MaxParts*vector, data/16)
		scratch = max(scratch, float64(min(workers, lanes))*(max(memory.Workspace, 2*width*vector)+parts))
		running += share.Bytes
		plan.Runs, plan.Trajectories = append(plan.Runs, share), plan.Trajectories+share.Trajectories
	}
	var defined float64
	for _, name := range e.config.Formulas().Names {
		defined += 8 * float64(in.scope[name].Entries())
	}
	plan.Bytes = baseBytes + garbage*(data+freshData+defined+max(optimum.Bytes(in.problem), running+scratch))
	return plan, nil
}

// planRun returns a run's own share, how many of its trajectories are held at once, and what its method takes.
func (e *Experiment) planRun(env *algos.Env, t *task) (share RunPlan, lanes int, memory algos.Memory, err error) {
	vector := 8 * float64(e.first.problem.Dim())
	l := newLayout(t.run, func(step config.Step, _ *config.Run, _ float64) float64 { return step.Factor })
	repeats := e.config.RepeatsOf(t.run)
	lanes, checkpoints, kept := len(l.nodes), 1, 0 // a direct run does one repeat at a time
	if t.method.Solve == nil {
		s := newSchedule(t, l)
		lanes, checkpoints, kept = repeats*len(l.nodes), len(s.checkpoints), s.mostKept()
	}
	share = RunPlan{Name: t.run.Name, Trajectories: repeats * len(l.nodes), Rows: repeats * l.listed * checkpoints}
	memory, err = t.method.Memory(env, algos.Job{Run: t.run, Trajectories: l.trajectories(e.config, t.run, 1)}, lanes/len(l.nodes))
	share.Bytes = memory.Own + float64(lanes)*(float64(kept)*vector+trajectoryBytes)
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
	return fmt.Errorf(
		"%w; run %q takes %s (trajectories: %d, rows: %d): use fewer features or another method, or ask for fewer values, orders, repeats or checkpoints",
		err,
		largest.Name,
		machine.Size(largest.Bytes),
		largest.Trajectories,
		largest.Rows,
	)
}
