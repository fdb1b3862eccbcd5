package algos

import (
	"context"
	"math"
	"os"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/formula"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// An Env is the problem, and what its runs derive from it once and share. It is for one goroutine. Close it when done.
type Env struct {
	Context   context.Context
	Pool      *parallel.Pool
	Config    *config.Config
	Data      *dataset.Dataset // or nil
	Objective problems.Objective
	// Linear is the objective if that is a linear model, and else nil. The fast paths need it.
	Linear *problems.Linear
	// Scope holds the constants that formulas can read: the data, and the problem's params and define.
	Scope formula.Scope
	// Optimum is f*, once it is known.
	Optimum float64
	// Constant gives L, R2 or Lmax, with the smoothing of that name at λ.
	Constant func(unit, smoothing string, lambda float64) float64
	// Scratch is the folder under which programs' files go; "" for the system's.
	Scratch string
	// Announce is told each program that is about to run.
	Announce func(text string)

	quadratic *problems.Quadratic
	rowGram   *matrix.Dense
	columns   matrix.Matrix
	ridge     *spectrum.Ridge
	exchange  *exchange
}

// Close removes the files that were written for programs.
func (e *Env) Close() {
	if e.exchange != nil {
		_ = os.RemoveAll(e.exchange.dir) // what is left goes with the next run
	}
}

// useGram gives opts a Gram matrix in place of the data, if one pays for so many trajectories.
// The rows' Gram matrix changes the coordinates, so it is only for a method that allows that.
func (e *Env) useGram(opts *problems.OracleOptions, trajectories int, inRowSpace bool) {
	switch p, gradients := e.Linear, float64(e.Config.Iterations)*float64(trajectories); {
	case inRowSpace && p.RowGramPays(gradients):
		if e.rowGram == nil {
			e.rowGram = p.RowGram(e.Context, e.Pool)
		}
		opts.RowGram = e.rowGram
	case p.QuadraticPays(gradients):
		if e.quadratic == nil {
			e.quadratic = p.Quadratic(e.Context, e.Pool)
		}
		opts.Quadratic = e.quadratic
	}
}

// gramMemory bounds the memory of what useGram forms.
func gramMemory(p *problems.Linear, inRowSpace bool) Shared {
	n, d := p.A.Dims()
	if always := math.Inf(1); inRowSpace && p.RowGramPays(always) {
		return Shared{"AAᵀ", 8 * float64(n*n+9*d)}
	} else if p.QuadraticPays(always) {
		return Shared{"AᵀA", 12 * float64(d*d)}
	}
	return Shared{}
}

// scores is how many a row of the data has in a sampled gradient: one for each class of a linear model, or else 1.
func (e *Env) scores() int {
	if e.Linear == nil {
		return 1
	}
	return e.Linear.Scores()
}

// transposed returns Aᵀ, whose rows are the data's columns.
func (e *Env) transposed() matrix.Matrix {
	if e.columns == nil {
		e.columns = e.Linear.A.Transpose()
	}
	return e.columns
}

// vectorBytes is the memory of so many points.
func vectorBytes(p problems.Objective, count int) float64 {
	return 8 * float64(p.Dim()) * float64(count)
}
