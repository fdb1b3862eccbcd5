package algos

import (
	"context"
	"fmt"

	"richex/internal/formula"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// A Fault is the operation that first made something not finite out of finite numbers.
type Fault struct {
	K    int    // the iteration; 0 in a formula's start
	Text string // what and where, such as "0/0 in line 2 of update"
	// Overflow says that the numbers had grown too large. Otherwise the operation was undefined, as log(−1) is.
	Overflow bool
}

// FaultOf describes an origin. One that lies inside an objective of one's own is followed to its line there.
func FaultOf(origin *formula.Origin, p problems.Objective) *Fault {
	k := origin.K
	if own, ok := p.(*problems.Own); ok && origin.Point != nil {
		for _, gradient := range []bool{true, false} { // a fault in the value is the plainer, and so has the last word
			if inner := own.Explain(origin.Point, gradient); inner != nil {
				inner.Point, origin = origin.Point, inner
			}
		}
	}
	return &Fault{k, fmt.Sprintf("%s in line %d of %s", origin.Cause, origin.Line, origin.Part), origin.Overflow}
}

// A Faulter is a batch, or a stepper, that can tell why trajectories are no longer finite.
type Faulter interface {
	// Faults returns the fault of each wanted trajectory up to iteration k, or nil for one that has none.
	// It may take as long as the run has so far, and gives up if ctx ends.
	Faults(ctx context.Context, pool *parallel.Pool, wanted []int, k int) []*Fault
}

// Faults are those of the stepper, if it can tell.
func (b *lockstep) Faults(ctx context.Context, pool *parallel.Pool, wanted []int, k int) []*Fault {
	if faulter, ok := b.stepper.(Faulter); ok {
		return faulter.Faults(ctx, pool, wanted, k)
	}
	return make([]*Fault, len(wanted))
}

// A StepFault ends a run: a formula has met a bad index, or bad weights to draw from.
type StepFault struct{ Fault *formula.Error }

func (e StepFault) Error() string { return e.Fault.Part + ", " + e.Fault.Brief() }
