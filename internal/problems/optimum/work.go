package optimum

import (
	"cmp"
	"math"
	"sync"
	"time"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// Work is counted, never timed, so that results do not depend on the machine.
// Its unit is the reading of one dense entry, of which there are some ten billion a second.
const (
	minBudget = 6e10 // some six seconds
	minPasses = 4000 // over the data, that the budget always allows

	scalarWork = 4    // of an entry that is read without vector instructions, as a sparse one is
	rowWork    = 8    // of a scalar operation on one row or column
	proxWork   = 64   // of a prox or a projection, for each coordinate
	callWork   = 5000 // of starting any product
)

// An account is the work that one solver has done, and may do.
type account struct {
	work, budget float64
	pass         float64 // the work of one product with A
	metered      float64 // the part of work that the meter has counted
	outermost    bool    // whether this solver has the whole problem, so that its error is the job's
}

func newAccount(p *problems.Linear) account {
	const classesPerReading = 3 // that the vector lanes serve in the time of one
	readings := max(float64(p.Scores())/classesPerReading, 1)
	pass := float64(p.A.Entries())*entryWork(p.A)*readings + rowWork*float64(p.Rows()*p.Scores()+p.Dim()) + callWork
	return account{pass: pass, budget: max(minBudget, minPasses*pass)}
}

func entryWork(a matrix.Matrix) float64 {
	if isSparse(a) {
		return scalarWork
	}
	return 1
}

func isSparse(a matrix.Matrix) bool {
	_, sparse := a.(*matrix.Sparse)
	return sparse
}

// overrun is how many times its budget a method for linear programs may take to reach usefulGap.
const overrun = 4

func (m *model) mayOverrun() bool { return m.work < overrun*m.budget && m.ctx.Err() == nil }

// spent reports whether the solver must stop.
func (m *model) spent() bool { return m.work > m.budget || m.ctx.Err() != nil }

const (
	reportInterval = 200 * time.Millisecond
	// digitsWeight is the share of the job that counts as done once all digits are known. Checks follow.
	digitsWeight = 0.9
)

// A meter guesses the share of the job that is done. The job ends when the budget is spent or when the
// error has fallen to rounding, so it follows both.
type meter struct {
	sync.Mutex
	work, budget float64
	firstExcess  float64 // the first error seen, in units of its rounding
	digits       float64 // the share of the digits from there to rounding that are known
	finished     bool
}

// noteWork tells the meter what the solver has spent.
func (m *model) noteWork() {
	m.meter.Lock()
	defer m.meter.Unlock()
	m.meter.work += m.work - m.metered
	m.metered = m.work
}

// noteError tells the meter the solver's error, in units of its rounding.
func (m *model) noteError(excess float64) {
	if !m.outermost || !(excess < math.Inf(1)) {
		return
	}
	m.meter.Lock()
	defer m.meter.Unlock()
	m.meter.firstExcess = cmp.Or(m.meter.firstExcess, max(excess, 2))
	m.meter.digits = max(m.meter.digits, 1-math.Log(max(excess, 1))/math.Log(m.meter.firstExcess))
}

func (m *meter) finish() {
	m.Lock()
	defer m.Unlock()
	m.finished = true
}

func (m *meter) done() float64 {
	m.Lock()
	defer m.Unlock()
	if m.finished {
		return 1
	}
	if m.work == 0 {
		return 0
	}
	// The checks may go on past the budget, so work only tends to the whole.
	return 1 - math.Exp(-2*m.work/m.budget)*(1-digitsWeight*m.digits)
}

// reportTo calls progress at intervals until stop is called, and once more then.
func (m *meter) reportTo(progress func(done float64)) (stop func()) {
	if progress == nil {
		return func() {}
	}
	quit, ticker := make(chan struct{}), time.NewTicker(reportInterval)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for {
			select {
			case <-ticker.C:
				progress(m.done())
			case <-quit:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(quit)
		reporter.Wait()
		progress(m.done())
	}
}
