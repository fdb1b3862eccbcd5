package algos

import (
	"context"

	"richex/internal/dataset"
	"richex/internal/matrix"
	"richex/internal/parallel"
	"richex/internal/problems"
	"richex/internal/spectrum"
)

// An Env is the problem, and what its runs derive from it once and share. Only Method.Start may use it.
type Env struct {
	Context    context.Context
	Pool       *parallel.Pool
	Problem    *problems.Problem
	Truth      *dataset.Truth // or nil
	Iterations int

	quadratic *problems.Quadratic
	columns   matrix.Matrix
	ridge     *spectrum.Ridge
}

func (e *Env) features() int {
	_, d := e.Problem.A.Dims()
	return d
}

// quadraticFor returns the problem as a quadratic if that pays for so many trajectories, and else nil.
func (e *Env) quadraticFor(trajectories int) *problems.Quadratic {
	if !e.Problem.QuadraticPays(float64(e.Iterations) * float64(trajectories)) {
		return nil
	}
	if e.quadratic == nil {
		e.quadratic = e.Problem.Quadratic(e.Context, e.Pool)
	}
	return e.quadratic
}

// transposed returns Aᵀ, whose rows are the data's columns.
func (e *Env) transposed() matrix.Matrix {
	if e.columns == nil {
		e.columns = e.Problem.A.Transpose()
	}
	return e.columns
}
