package optimum

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

const (
	vanishedSlope = 1e-20  // the size of the slopes at which a loss that tends to 0 counts as 0
	kinkMargin    = 1e-9   // by which a multiplier must clear both sides for its row to be on the kink
	minCurvature  = 1e-200 // keeps the typical curvature positive
)

// A lossTerm is the loss as Newton's method sees it. A kinked loss is replaced by its Moreau envelope,
// shifted by the multipliers y: the slope is y + σ·(a·x − b), clipped to the loss's two sides.
// For max-margin, each row is first shifted so that its slopes sum to 0.
//
// Its vectors have a value for each score, one class after another.
type lossTerm struct {
	*model
	smooth problems.Curved // nil if the loss is kinked
	costs  [][]float64     // by true class, if there are several

	u                   []float64 // A·x; during a round on a kinked loss, its residuals + y/σ
	slopes, curvatures  []float64 // with several classes, the curvatures are the weights of classes.go
	low, high, lastDual []float64 // a kinked loss's sides, and y
	forecast            []float64 // see forecast.go
	sigma               float64

	targetSize       float64 // the typical size of a target, or the largest cost
	slopeSize        float64 // the root mean square of slopes
	meanCurvature    float64
	typicalCurvature float64 // positive even where the loss is straight
	slopeError       float64 // eps·rms(curvature·u): the error that rounding u puts in the slopes

	scratch sync.Pool // of a chunk's tables
}

// checkLoss refuses a loss whose derivatives this file does not know.
func checkLoss(loss problems.Loss) error {
	switch loss.(type) {
	case problems.Smooth, problems.Kinked, problems.Softmax, problems.MaxMargin:
		return nil
	}
	return fmt.Errorf("cannot find the optimum: its solver does not know the loss %T", loss)
}

func isKinked(loss problems.Loss) bool {
	_, smooth := loss.(problems.Curved)
	return !smooth
}

func newLossTerm(m *model) *lossTerm {
	scores := m.n * m.classes
	l := &lossTerm{model: m, u: kernel.Make(scores), slopes: kernel.Make(scores), curvatures: kernel.Make(scores)}
	l.targetSize = floats.Norm(m.p.B, 1) / float64(m.n)
	if loss, ok := m.p.Loss.(problems.Multiclass); ok {
		l.targetSize, l.costs = 0, make([][]float64, m.classes)
		for truth := range l.costs {
			for c := range m.classes {
				l.costs[truth] = append(l.costs[truth], loss.Cost(truth, c))
			}
			l.targetSize = max(l.targetSize, floats.Max(l.costs[truth]))
		}
	}
	l.targetSize = cmp.Or(l.targetSize, 1)
	l.typicalCurvature = 1 / l.targetSize
	l.smooth, _ = m.p.Loss.(problems.Curved)
	if !l.kinked {
		return l
	}
	l.low, l.high = kernel.Make(scores), kernel.Make(scores)
	l.lastDual, l.forecast = kernel.Make(scores), kernel.Make(scores)
	l.slopeError = eps // multipliers are only known as a share of the sides
	if kinked, ok := m.p.Loss.(problems.Kinked); ok {
		for i, b := range m.p.B {
			l.low[i], l.high[i] = kinked.Sides(b)
		}
		return l
	}
	for i, truth := range m.p.B {
		l.low[int(truth)*m.n+i] = -1
	}
	kernel.Affine(l.high, kernel.One, l.low, kernel.Splat(2)) // out of reach: the sum of 0 bounds them from above
	return l
}

// place sets u = A·x. The slopes of a kinked loss are multipliers, and stay.
func (l *lossTerm) place(x []float64) {
	l.p.Stack().Mul(l.pool, l.u, x)
	l.work += l.pass
	if !l.kinked {
		l.update()
	}
}

// subtractTargets turns scores into residuals, which are 0 on a kink: u − b, or cost + u less the row's highest.
func (l *lossTerm) subtractTargets(u []float64) {
	for i, b := range l.p.B {
		l.subtractTarget(l.rowsOf(u, 0, l.n), i, b)
	}
}

// subtractTarget is subtractTargets for row i of a table, whose target is b.
func (l *lossTerm) subtractTarget(u table, i int, b float64) {
	if u.classes == 1 {
		u.data[i] -= b
		return
	}
	for c, cost := range l.costs[int(b)] {
		u.data[c*u.stride+i] += cost
	}
	u.subtractHighest(i)
}

// recentre rounds off the kinks around the multipliers just kept. It follows place.
func (l *lossTerm) recentre(stiffness float64) {
	if !l.kinked {
		return
	}
	l.sigma = stiffness * l.typicalCurvature
	copy(l.forecast, l.slopes)
	l.subtractTargets(l.u)
	kernel.Add(l.u, kernel.Splat(1/l.sigma), l.lastDual)
	l.update()
}

// overChunks is overRows with three packed tables of scratch, the first of which holds the chunk's u.
func (l *lossTerm) overChunks(task func(first, end int, u, a, b table) (float64, float64)) (float64, float64) {
	return l.overRows(func(first, end int) (float64, float64) {
		space, ok := l.scratch.Get().(*[3][]float64)
		if size := min(l.chunk(), l.n) * l.classes; !ok {
			space = &[3][]float64{kernel.Make(size), kernel.Make(size), kernel.Make(size)}
		}
		defer l.scratch.Put(space)
		u := packed(space[0], end-first, l.classes)
		u.copyFrom(l.rowsOf(l.u, first, end))
		return task(first, end, u, packed(space[1], u.rows, l.classes), packed(space[2], u.rows, l.classes))
	})
}

// derivatives sets the slopes and curvatures at u, for the rows from first on. The tables are packed.
func (l *lossTerm) derivatives(slopes, curvatures, u table, first int) {
	end := first + u.rows
	b := l.p.B[first:end]
	if !l.kinked {
		l.smooth.Slopes(slopes.data, u.data, b)
		if smooth, ok := l.smooth.(problems.Smooth); ok {
			smooth.Curvatures(curvatures.data, u.data, b)
			return
		}
		curvatures.copyFrom(slopes) // the weights of softmax are its probabilities
		for i, truth := range b {
			own := &curvatures.class(int(truth))[i]
			*own = max(*own+1, 0)
		}
		return
	}
	lows, highs, sigma := l.rowsOf(l.low, first, end), l.rowsOf(l.high, first, end), l.sigma
	if l.classes > 1 {
		u.shiftToZeroSum(lows, sigma)
	}
	for c := range l.classes {
		low, high, slopes, curvatures := lows.class(c), highs.class(c), slopes.class(c), curvatures.class(c)
		for i, v := range u.class(c) {
			v *= sigma
			slope, curvature := min(max(v, low[i]), high[i]), 0.0
			if slope == v {
				curvature = sigma
			}
			slopes[i], curvatures[i] = slope, curvature
		}
	}
}

// update follows a change in u.
func (l *lossTerm) update() {
	classes := float64(l.classes)
	slopeSquares, curvature := l.overChunks(func(first, end int, u, slopes, curvatures table) (float64, float64) {
		l.derivatives(slopes, curvatures, u, first)
		l.rowsOf(l.u, first, end).copyFrom(u) // shifted rows keep the digits of their differences
		l.rowsOf(l.slopes, first, end).copyFrom(slopes)
		l.rowsOf(l.curvatures, first, end).copyFrom(curvatures)
		u.setDiagonal(curvatures)
		return slopes.dot(slopes), floats.Sum(u.data)
	})
	l.slopeSize, l.meanCurvature = math.Sqrt(slopeSquares/classes), curvature/classes
	if l.kinked {
		return
	}
	// A straight stretch has no curvature, so it counts as turning by its slope over the size of a target.
	l.typicalCurvature = min(l.smooth.MaxCurvature(), l.meanCurvature+l.slopeSize/l.targetSize+minCurvature)
	squares, _ := l.overChunks(func(first, end int, u, diagonal, _ table) (sum, _ float64) {
		diagonal.setDiagonal(l.rowsOf(l.curvatures, first, end))
		for k, v := range u.data {
			v *= diagonal.data[k]
			sum += v * v
		}
		return sum, 0
	})
	l.slopeError = eps * math.Sqrt(squares/classes)
}

// along returns the first and second derivative in t of the mean loss at u + t·change.
func (l *lossTerm) along(t float64, change []float64) (slope, curvature float64) {
	return l.overChunks(func(first, end int, u, slopes, curvatures table) (float64, float64) {
		change := l.rowsOf(change, first, end)
		for c := range u.classes {
			kernel.Combine(u.class(c), kernel.Splat(t), change.class(c), kernel.One, u.class(c))
		}
		l.derivatives(slopes, curvatures, u, first)
		u.copyFrom(change)
		u.weigh(curvatures, kernel.One)
		return slopes.dot(change), u.dot(change)
	})
}

// drift is how far the multipliers have moved in this round, in units of f.
func (l *lossTerm) drift() float64 {
	if !l.kinked {
		return 0
	}
	squares := l.overScores(func(from, to int) (sum float64) {
		for k, y := range l.slopes[from:to] {
			y -= l.lastDual[from+k]
			sum += y * y
		}
		return sum
	})
	return squares / l.sigma
}

// ownGap is gap at the loss's own slopes.
func (l *lossTerm) ownGap() float64 {
	if !l.kinked {
		return 0
	}
	return l.gap(1, l.slopes)
}

// gap is the loss's share of the duality gap, the mean of loss(u) + loss*(y) − y·u, for y = shrink·dual.
// It follows place.
func (l *lossTerm) gap(shrink float64, dual []float64) float64 {
	smooth, _ := l.p.Loss.(problems.Smooth)
	gap, _ := l.overChunks(func(first, end int, u, values, _ table) (sum, _ float64) {
		b := l.p.B[first:end]
		l.p.Loss.Values(values.data, u.data, b)
		for i, value := range values.class(0) {
			switch y := shrink * dual[first+i]; {
			case l.classes > 1:
				sum += value - l.classMinorant(shrink, dual, first+i)
			case smooth != nil:
				sum += value + smooth.Conjugate(y, b[i]) - y*u.data[i]
			default:
				sum += value - y*(u.data[i]-b[i])
			}
		}
		return sum, 0
	})
	return gap
}

// classMinorant is y·u − loss*(y) on row i, for y = shrink·dual. With the probabilities p = y + e_truth, it is
// the mean under p of cost + u − u_truth, plus the entropy of p for softmax.
func (l *lossTerm) classMinorant(shrink float64, dual []float64, i int) (sum float64) {
	n, truth := l.n, int(l.p.B[i])
	for c := range l.classes {
		y := shrink * dual[c*n+i]
		sum += y * (l.costs[truth][c] + (l.u[c*n+i] - l.u[truth*n+i]))
		switch {
		case l.kinked:
		case c != truth && y > 0:
			sum -= y * math.Log(y)
		case c == truth && y > -1:
			sum -= (1 + y) * math.Log1p(y)
		}
	}
	return sum
}

// vanished reports whether a loss that only tends to 0 has come near enough.
func (l *lossTerm) vanished() bool {
	unbounded := l.penalty.l1+l.p.L2 == 0 || l.p.Intercept
	return !l.kinked && l.p.Loss.Classifies() && unbounded && l.slopeSize < vanishedSlope
}

// onKink reports whether score k of a kinked loss has a multiplier clear of both sides, which holds it on its kink.
// A class that has all of a row's probability has no other to be held level with.
func (l *lossTerm) onKink(k int) bool {
	high := l.high[k]
	if l.classes > 1 {
		high = l.low[k] + 1
	}
	return min(l.slopes[k]-l.low[k], high-l.slopes[k]) > kinkMargin
}
