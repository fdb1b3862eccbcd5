package diagnosis

import (
	"math"
	"math/cmplx"
	"slices"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// noise is the part of the late terms that the terms before them do not predict.
type noise struct {
	size  float64 // its length in one term; 0 if none was found
	rough bool    // it makes up much of each step, and is more than rounding
}

const (
	rankTolerance = 1e-11    // singular values below this share of the largest are rounding
	lastingRate   = 1 - 1e-5 // a component that shrinks by no more in a step persists
)

// measureNoise fits linear recurrences to the last steps. Smooth and oscillating sequences are predicted ever
// better as the recurrence lengthens; what a longer one fails to reduce is noise.
func (s *series) measureNoise() noise {
	steps := s.lateSteps()
	size := unpredictable(steps)
	return noise{size: size, rough: size > roughShare*rootMeanSquare(steps) && size > 2*s.roundingAt(s.len()-1)}
}

// lateSteps returns the steps between the last evenly spaced terms, oldest first.
func (s *series) lateSteps() (steps [][]float64) {
	even := s.evenTail()
	count := min(max(even/2, fewestLate), even, mostLate)
	for i := s.len() - count + 1; i < s.len(); i++ {
		steps = append(steps, s.stepTo(i))
	}
	return steps
}

// evenTail counts the last terms that are evenly spaced.
func (s *series) evenTail() int {
	first := max(s.len()-2, 0)
	for first > 0 && evenlySpaced(s.k[first-1:first+2]) {
		first--
	}
	return s.len() - first
}

// misfits say how far the terms lie from the polynomials in 1/k through those before them,
// scaled so that white noise gives them its own size (Moré and Wild, 2011).
func (s *series) misfits(degree int) [][]float64 {
	first := degree + 1
	misfits, ages, past := vector.Zeros(s.len()-first, s.width), make([]float64, degree+1), make([][]float64, degree+1)
	for i, misfit := range misfits {
		for j := range past {
			ages[j], past[j] = 1/s.k[first+i-1-j]-1/s.k[first+i], s.term(first+i-1-j)
		}
		weights := extrap.Weights(ages, 1, 1)
		extrap.Combine(misfit, weights, past)
		floats.Sub(misfit, s.term(first+i))
		floats.Scale(1/math.Hypot(1, vector.Norm(weights)), misfit)
	}
	return misfits
}

func rootMeanSquare(vectors [][]float64) float64 {
	total := 0.0
	for _, v := range vectors {
		total = math.Hypot(total, vector.Norm(v))
	}
	return total / math.Sqrt(float64(len(vectors)))
}

// recurrenceOrder is the longest recurrence that so many steps can both fit and test.
func recurrenceOrder(steps [][]float64) int { return min(longestRecurrence, (len(steps)+1)/3) }

func unpredictable(steps [][]float64) float64 {
	order := recurrenceOrder(steps)
	if order < 2 {
		return 0
	}
	_, short := fitRecurrence(steps, order/2)
	if _, long := fitRecurrence(steps, order); long > unexplainedShare*short {
		return max(long, short)
	}
	return 0
}

// fitRecurrence finds the least c with stepᵢ ≈ Σcⱼ·stepᵢ₋₁₋ⱼ, and the size of white noise in the terms
// that would explain its misfit.
func fitRecurrence(steps [][]float64, order int) (c []float64, size float64) {
	c = make([]float64, order)
	width, count, scale := len(steps[0]), len(steps)-order, rootMeanSquare(steps)
	if scale < 1e-300 {
		return c, 0
	}
	past, next := mat.NewDense(count*width, order, nil), mat.NewVecDense(count*width, nil)
	for row := range count * width {
		i, coordinate := order+row/width, row%width
		next.SetVec(row, steps[i][coordinate]/scale)
		for j := range order {
			past.Set(row, j, steps[i-1-j][coordinate]/scale)
		}
	}
	var svd mat.SVD
	if !svd.Factorize(past, mat.SVDThin) || svd.Rank(rankTolerance) == 0 {
		return c, 0
	}
	var misfit mat.VecDense
	solution := mat.NewVecDense(order, c)
	svd.SolveVecTo(solution, next, svd.Rank(rankTolerance))
	misfit.MulVec(past, solution)
	misfit.SubVec(&misfit, next)

	// In the terms, the misfit has the coefficients of (1 − z)(1 − Σcⱼzʲ⁺¹).
	gain, previous := 1.0, -1.0
	for _, v := range c {
		gain, previous = math.Hypot(gain, v-previous), v
	}
	freedom := float64(count) - float64(order)/float64(width)
	return c, scale * misfit.Norm(2) / math.Sqrt(freedom) / math.Hypot(gain, previous)
}

// persists says whether some component of the steps, oldest first, does not shrink from one to the next.
func persists(steps [][]float64) bool {
	order := max(1, min(recurrenceOrder(steps), longestRecurrence/2))
	c, _ := fitRecurrence(steps, order)
	companion := mat.NewDense(order, order, nil)
	companion.SetRow(0, c)
	for j := 1; j < order; j++ {
		companion.Set(j, j-1, 1)
	}
	var eigen mat.Eigen
	return eigen.Factorize(companion, mat.EigenNone) &&
		slices.ContainsFunc(eigen.Values(nil), func(root complex128) bool { return cmplx.Abs(root) > lastingRate })
}
