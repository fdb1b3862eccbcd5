package algos

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/data/npy"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// An exchange is the folder through which programs get their tasks and give their iterates.
type exchange struct {
	dir   string
	a, b  string // the paths of the prepared data, if there is any
	tasks int
	cores *semaphore.Weighted // one for each program that runs
}

// A task is the JSON file that a program gets as its last argument. What the problem or the run lacks is null.
type task struct {
	A          *string            `json:"A"`
	B          *string            `json:"b"`
	Loss       *string            `json:"loss"`
	L1         float64            `json:"l1"`
	L2         float64            `json:"l2"`
	Constraint *constraint        `json:"constraint"`
	Intercept  bool               `json:"intercept"`
	Classes    int                `json:"classes"`
	Costs      [][]float64        `json:"costs"`
	L          *float64           `json:"L"`
	R2         *float64           `json:"R2"`
	Dimension  int                `json:"dimension"`
	Start      []float64          `json:"start"`
	Step       *float64           `json:"step"`
	Smoothing  *string            `json:"smoothing"`
	Lambda     *float64           `json:"lambda"`
	Params     map[string]float64 `json:"params"`
	Seed       uint32             `json:"seed"`
	At         []int              `json:"at"`
	Out        string             `json:"out"`
}

// orNull is nil for the zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

type constraint struct {
	Set    string  `json:"set"`
	Radius float64 `json:"radius"`
}

// openExchange writes the data, the first time that a program needs it.
func (e *Env) openExchange() (*exchange, error) {
	if e.exchange != nil {
		return e.exchange, nil
	}
	dir, err := os.MkdirTemp(e.Scratch, "programs")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	cores := e.Pool.Workers()
	if e.Config.Timed {
		cores = 1
	}
	x := &exchange{dir: dir, cores: semaphore.NewWeighted(int64(cores))}
	if e.Data != nil {
		err = x.writeData(e.Data)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	e.exchange = x
	return x, nil
}

func (x *exchange) writeData(data *dataset.Dataset) (err error) {
	switch a := data.A.(type) {
	case *matrix.Dense:
		x.a = filepath.Join(x.dir, "A.npy")
		err = create(x.a, func(w io.Writer) error { return npy.Write(w, []int{a.Rows, a.Cols}, a.Data) })
	case *matrix.Sparse:
		x.a = filepath.Join(x.dir, "A.npz")
		err = create(x.a, func(w io.Writer) error { return npy.WriteCSR(w, a.Cols, a.Starts, a.Columns, a.Values) })
	}
	x.b = filepath.Join(x.dir, "b.npy")
	return errors.Join(err, create(x.b, func(w io.Writer) error { return npy.Write(w, []int{len(data.B)}, data.B) }))
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), file.Close())
}

// writeTask returns the paths of a trajectory's task, and of the empty file for its records.
func (x *exchange) writeTask(env *Env, job Job, t Trajectory) (path, out string, err error) {
	x.tasks++
	path = filepath.Join(x.dir, fmt.Sprintf("task-%d.json", x.tasks))
	out = filepath.Join(x.dir, fmt.Sprintf("records-%d.bin", x.tasks))
	run, p := job.Run, env.Config.Problem
	task := task{
		A: orNull(x.a), B: orNull(x.b), Loss: orNull(p.Loss), L1: p.L1, L2: p.L2, Intercept: p.Intercept,
		Dimension: env.Objective.Dim(), Start: env.Objective.Start(),
		Step: orNull(t.Step), Smoothing: orNull(run.Smoothing), Lambda: orNull(t.Lambda), Params: map[string]float64{},
		Seed: uint32(t.Stream >> 33), // 31 bits suit every language's generator
		At:   job.Stops, Out: out,
	}
	maps.Copy(task.Params, p.Params)
	maps.Copy(task.Params, t.Params)
	if env.Config.HasUnit(config.UnitL) {
		task.L = new(env.Constant(config.UnitL, run.Smoothing, t.Lambda))
	}
	if env.Config.HasUnit(config.UnitR2) {
		task.R2 = new(env.Constant(config.UnitR2, "", 0))
	}
	if env.Linear != nil {
		task.Classes, task.Costs = env.Linear.Classes, costsOf(env.Linear)
	}
	if p.Constraint != nil {
		task.Constraint = &constraint{p.Constraint.Set, p.Constraint.Radius}
	}
	err = create(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(task) })
	return path, out, errors.Join(err, os.WriteFile(out, nil, 0o666))
}

// costsOf writes out the costs of a max-margin loss. It is nil for any other.
func costsOf(p *problems.Linear) (costs [][]float64) {
	loss, ok := p.Loss.(problems.MaxMargin)
	if !ok {
		return nil
	}
	for truth := range p.Classes {
		row := make([]float64, p.Classes)
		for other := range row {
			row[other] = loss.Cost(truth, other)
		}
		costs = append(costs, row)
	}
	return costs
}
