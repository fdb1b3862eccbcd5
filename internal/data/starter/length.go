package starter

import (
	"context"
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"richex/internal/data/dataset"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// marginPenalty is the l2 of a support vector machine, which needs one to have a widest margin.
const marginPenalty = 0.01

// chooseLength sets the penalty and the iterations. With κ = L/l2, the average's gap falls like (κ/k)²
// and its extrapolation's at least like exp(−k/κ), so the penalty makes the affordable k 20 times κ.
// Well-conditioned data converges sooner, and then the run is cut short.
// A non-smooth problem gets all the affordable iterations.
func (p *Plan) chooseLength(ctx context.Context, d *dataset.Dataset, pool *parallel.Pool) error {
	problem := &problems.Linear{
		A: d.A, Op: matrix.NewOperator(pool, d.A), B: d.B, Loss: p.loss(), Classes: len(d.Classes), Intercept: true,
	}
	if onlyOnes(d.A) {
		return fmt.Errorf("%s: no feature varies from row to row, so there is nothing to learn", p.Data.File)
	}
	most := affordable(d.A, problem.Scores())
	if !p.Smooth() {
		p.Iterations = int(most)
		if p.Problem.L1 == 0 && p.Classifies() {
			p.Problem.L2 = marginPenalty
		}
		return nil
	}
	top := spectrum.Top(ctx, pool, d.A, problem.Op)
	problem.L2 = oneDigit(20 * problem.Smoothness(top, nil, 0) / most)
	// The extrapolation is the mean of the iterates after k/2, so it needs twice their steps.
	steps := stepsToConverge(ctx, problem, 1/problem.Smoothness(top, nil, 0), int(most/2), pool)
	p.Problem.L2, p.Iterations = problem.L2, int(oneDigit(min(max(2.5*float64(steps), 30), most)))
	return ctx.Err()
}

// onlyOnes reports whether all is 0 but the last column.
func onlyOnes(a matrix.Matrix) bool {
	rows, _ := a.Dims()
	for i := range rows {
		if _, values := a.Row(i); floats.Norm(values[:len(values)-1], 1) > 0 {
			return false
		}
	}
	return true
}

// affordable is about how many iterations take a second.
func affordable(a matrix.Matrix, scores int) float64 {
	const budget = 4e9 // in multiplications by one dense entry
	rows, cols := a.Dims()
	cost := float64(a.Bytes())/8 + 10*float64(rows+cols)
	cost *= float64(1+scores) / 2 // the classes share each reading of the data
	if _, sparse := a.(*matrix.Sparse); sparse {
		cost *= 2
	}
	return oneDigit(min(max(budget/cost, 200), 10_000))
}

// stepsToConverge tries gradient descent until the gap, which goes as the gradient's square, is down to rounding.
func stepsToConverge(
	ctx context.Context, problem *problems.Linear, step float64, limit int, pool *parallel.Pool,
) (k int) {
	oracle := problem.NewOracle(problems.OracleOptions{Width: 1})
	x, g, scratch := problem.Start(), problem.Start(), problem.Start()
	oracle.Gradient(pool, g, x, scratch)
	for small := 1e-8 * floats.Norm(g, 2); k < limit && floats.Norm(g, 2) > small && ctx.Err() == nil; k++ {
		floats.AddScaled(x, -step, g)
		oracle.Gradient(pool, g, x, scratch)
	}
	return k
}

// oneDigit rounds x to one significant digit.
func oneDigit(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 0, 64), 64) // parses what it wrote
	return rounded
}
