package algos

import (
	"context"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// A stepper does one iteration at a time, for one vector or one panel.
type stepper interface {
	// step turns x_{k−1} into x_k.
	step(pool *parallel.Pool, k int) error
	// state returns all that the next step needs.
	state() [][]float64
	current() []float64
	rowsRead(t, k int) float64
}

// A borrower is a stepper that holds some memory only while it advances.
type borrower interface {
	Begin(*parallel.Pool)
	End()
}

// lockstep makes a Batch of a stepper, and sums its iterates if asked.
type lockstep struct {
	stepper
	size, width int
	sum         *runningSum
}

func newLockstep(s stepper, size, width int, average bool) *lockstep {
	b := &lockstep{stepper: s, size: size, width: width}
	if average {
		b.sum = newRunningSum(len(s.current()))
	}
	return b
}

func (b *lockstep) Size() int { return b.size }

func (b *lockstep) RowsRead(t, k int) float64 { return b.rowsRead(t, k) }

func (b *lockstep) Advance(_ context.Context, pool *parallel.Pool, from, to int) error {
	if s, ok := b.stepper.(borrower); ok {
		s.Begin(pool)
		defer s.End()
	}
	for k := from + 1; k <= to; k++ {
		if b.sum != nil {
			b.sum.add(b.current(), k)
		}
		if err := b.step(pool, k); err != nil {
			return err
		}
	}
	return nil
}

func (b *lockstep) Iterate(dst []float64, t int) { kernel.Lane(dst, b.current(), b.width, t) }

func (b *lockstep) Sum(dst []float64, t int) { b.sum.lane(dst, b.width, t) }

func (b *lockstep) State() [][]float64 {
	if b.sum == nil {
		return b.state()
	}
	return append(b.state(), b.sum.recent, b.sum.total, b.sum.lost)
}

// A runningSum takes a few terms in recent, then carries them into a compensated total,
// so that its rounding does not grow with k.
type runningSum struct{ recent, total, lost []float64 }

func newRunningSum(n int) *runningSum {
	return &runningSum{kernel.Make(n), kernel.Make(n), kernel.Make(n)}
}

func (s *runningSum) carry() { kernel.Carry(s.total, s.lost, s.recent) }

// with is coordinate j of the sum, given that of its recent terms.
func (s *runningSum) with(j int, recent float64) float64 { return s.total[j] + (s.lost[j] + recent) }

// add takes in the term of iteration k.
func (s *runningSum) add(term []float64, k int) {
	const carryEvery = 64
	kernel.Add(s.recent, kernel.One, term)
	if k%carryEvery == 0 {
		s.carry()
	}
}

// lane sets dst to vector t of the sum, which is a panel of the given width.
func (s *runningSum) lane(dst []float64, width, t int) {
	for j := range dst {
		dst[j] = s.with(j*width+t, s.recent[j*width+t])
	}
}

// sumVectors is how many vectors a trajectory's running sum takes.
func sumVectors(run *config.Run) int {
	if run.Averages() {
		return 3
	}
	return 0
}
