package algos

// A Fault is the operation that first made something not finite out of finite numbers, such as 0/0 or log(−1).
// Overflow is no fault: it only shows that the numbers were already growing.
type Fault struct {
	K    int    // the iteration; 0 in a formula's start
	Text string // what and where, such as "0/0 in line 2 of update"
}

// A Faulter is a batch, or a stepper, that can tell why a trajectory is no longer finite.
type Faulter interface {
	// Fault returns trajectory t's fault, or nil. It is asked only when a checkpoint first finds the trajectory not finite.
	Fault(t int) *Fault
}

// Fault is that of the stepper, if it can tell.
func (b *lockstep) Fault(t int) *Fault {
	if faulter, ok := b.stepper.(Faulter); ok {
		return faulter.Fault(t)
	}
	return nil
}
