package experiment

import (
	"fmt"

	"richex/internal/algos"
	"richex/internal/kernel"
	"richex/internal/machine"
	"richex/internal/optimum"
)

// A Plan is what an experiment will take, worked out before any of it is allocated.
type Plan struct {
	Runs         []RunPlan
	Trajectories int
	Bytes        float64 // at the peak, the data included
	Iterates     bool    // whether estimates are saved
}

// A RunPlan is one run's share.
type RunPlan struct {
	Name               string
	Trajectories, Rows int
	Bytes              float64
}

const (
	baseBytes = 40e6 // the executable, fonts and figures
	rowBytes  = 700  // a row as it is collected, analysed and written
)

func (e *Experiment) makePlan(workers int) Plan {
	cfg, in := e.config, e.first
	vector := 8 * float64(in.features())
	data := float64(in.A.Bytes()) + 16*float64(len(in.B))
	if in.Test != nil {
		data += float64(in.Test.A.Bytes())
	}
	plan := Plan{Iterates: savesIterates(cfg, in)}
	checkpoints, running, shared := cfg.CheckpointList(), 0.0, map[*algos.Method]float64{}
	for i := range cfg.Runs {
		run, method := &cfg.Runs[i], methodNamed(cfg.Runs[i].Method)
		l := newLayout(run, func(string, float64) float64 { return 1 })
		s := newSchedule(run, l, checkpoints)
		repeats, draws := repeatsOf(cfg, run), 1
		if method.Direct {
			draws = e.draws()
		}
		share := RunPlan{Name: run.Name, Trajectories: repeats * draws * len(l.nodes), Rows: repeats * draws * l.listedEstimates() * len(s.checkpoints)}
		vectors := method.Vectors + s.mostKept()
		if run.Average {
			vectors += 3
		}
		lanes := repeats * len(l.nodes)
		if kernel.WidthFor(lanes) > 1 && !method.Samples {
			lanes = kernel.Padded(lanes)
		}
		share.Bytes = float64(lanes)*(float64(vectors)*(vector+24)+512*float64(method.Vectors)+32*float64(run.Batch)) + float64(share.Rows)*rowBytes
		if plan.Iterates {
			share.Bytes += 3 * float64(share.Rows) * vector
		}
		if method.SharedBytes != nil {
			shared[method] = method.SharedBytes(in.problem)
		}
		running += share.Bytes + 8*vector // and its solution, also as text
		plan.Runs, plan.Trajectories = append(plan.Runs, share), plan.Trajectories+share.Trajectories
	}
	for _, bytes := range shared {
		running += bytes
	}
	if e.draws() > 1 {
		data *= 2
	}
	plan.Bytes = baseBytes + data + max(optimum.Bytes(in.problem), running+3*vector*float64(workers))
	return plan
}

func (p Plan) fits() error {
	err := machine.Fits("the experiment", p.Bytes)
	if err == nil {
		return nil
	}
	largest := p.Runs[0]
	for _, run := range p.Runs {
		if run.Bytes > largest.Bytes {
			largest = run
		}
	}
	return fmt.Errorf("%w; run %q takes %s for %d trajectories and %d rows: ask for fewer values, orders, repeats or checkpoints, or use fewer features",
		err, largest.Name, machine.Size(largest.Bytes), largest.Trajectories, largest.Rows)
}
