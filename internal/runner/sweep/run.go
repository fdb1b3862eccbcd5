package sweep

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"richex/internal/analysis"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/runner"
	"richex/internal/system/exit"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// SmallSweep is the most cells of a sweep that draws each cell's figures unasked.
const SmallSweep = 12

// Options say how to run cells. The functions are called one at a time.
type Options struct {
	Store       *results.Store // from Join
	Cores       int
	FailFast    bool
	CellFigures bool // also in a large sweep
	SaveEvery   time.Duration
	Log         string // where this process's messages are kept, if anywhere

	Progress func(done float64)
	Note     func(text string)
	Warn     func(text string)
	Quote    func(lines string) // what a program that went wrong printed
}

// A Tally counts what became of the cells. Those that it lacks were stopped, or never started.
type Tally struct {
	Computed, Reused, Failed int
	BadInput                 int // of those that failed
}

// A crew is the workers that run a plan, and what they share.
type crew struct {
	*Plan
	Options
	cache  *experiment.Cache
	memory *semaphore.Weighted
	stop   context.CancelFunc

	mutex      sync.Mutex
	underway   []float64 // the share that each worker has done of its cell
	told       map[string]bool
	toldOfKind map[string]int
	tally      Tally
}

func memoryBudget() int64 { return int64(machine.Memory() / 2) }

// Run computes the cells that are not finished. A failed cell is reported at once, and counted.
func (p *Plan) Run(ctx context.Context, opts Options) Tally {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workers := p.Workers(opts.Cores)
	c := &crew{
		Plan: p, Options: opts, stop: stop, cache: &experiment.Cache{Size: workers + 1}, memory: semaphore.NewWeighted(memoryBudget()),
		underway: make([]float64, workers), told: map[string]bool{}, toldOfKind: map[string]int{},
	}
	queue := interleaved(p.Cells, workers)
	var running sync.WaitGroup
	for w := range workers {
		running.Go(func() {
			pool := parallel.New((opts.Cores + w) / workers)
			defer pool.Close()
			for cell := range queue {
				if ctx.Err() != nil {
					return
				}
				reused, err := c.runCell(ctx, w, cell, pool)
				c.count(w, cell, reused, err)
			}
		})
	}
	running.Wait()
	return c.tally
}

// interleaved cuts the cells into parts, and queues one of each in turn.
// So cells that run at once lie far apart, and seldom wait for the same data or optimum.
func interleaved(cells []int, parts int) <-chan int {
	queue, length := make(chan int, len(cells)), (len(cells)+parts-1)/parts
	for first := range length {
		for i := first; i < len(cells); i += length {
			queue <- cells[i]
		}
	}
	close(queue)
	return queue
}

func (c *crew) runCell(ctx context.Context, worker, cell int, pool *parallel.Pool) (reused bool, err error) {
	cfg, err := c.cell(cell)
	if err != nil {
		return false, err
	}
	job := runner.Job{
		Config: cfg, Dir: c.CellDir(cell), Figures: c.CellFigures || c.Len() <= SmallSweep, SaveEvery: c.SaveEvery,
		Pool: pool, Note: func(string) {}, Progress: func(phase string, done float64) {
			if phase == experiment.PhaseRuns {
				c.advance(worker, done)
			}
		},
	}
	attempt := attempt{Log: c.Log}
	attempt.Host, _ = os.Hostname() // only shown
	defer func() { attempt.end(job.Dir, err) }()

	e, err := experiment.Load(ctx, cfg, pool, c.cache)
	if err != nil {
		return false, err
	}
	c.tell(c.Note, "data", mostTold, strings.Join(e.Notes(), " "))
	reused = e.HasRuns(c.Store)
	if !reused {
		job.Note = func(text string) { c.tell(c.Note, "work", math.MaxInt, text) }
		if err := attempt.save(job.Dir); err != nil {
			return false, err
		}
	}
	bytes := min(int64(e.Plan().Bytes), memoryBudget()) // a cell that needs more runs alone
	if err := c.memory.Acquire(ctx, bytes); err != nil {
		return false, err
	}
	defer c.memory.Release(bytes)
	folder, err := results.OpenWhenFree(ctx, job.Dir, func() { c.tell(c.Warn, "waiting", mostTold, waitingFor+job.Dir+".") })
	if err != nil {
		return false, err
	}
	defer folder.Close()
	res, err := job.RunIn(ctx, e, folder, c.Store)
	if err != nil {
		return false, err
	}
	for _, warning := range analysis.Warnings(&res.Summary) {
		c.tell(c.Warn, "warning", mostTold, "Warning, in some cells: "+warning)
	}
	for _, output := range res.Summary.Outputs(job.Dir) {
		c.tell(c.Quote, "output", mostTold, output)
	}
	attempt.Ended = true
	return reused, exit.Failure(res.Summary.Trouble())
}

func (c *crew) count(worker, cell int, reused bool, err error) {
	c.mutex.Lock()
	switch status := exit.Status(err); {
	case status == exit.Interrupted:
	case err != nil:
		c.tally.Failed++
		if status == exit.BadInput {
			c.tally.BadInput++
		}
		c.Warn(fmt.Sprintf("The cell %s failed: %v", c.Name(cell), err))
		if c.FailFast {
			c.stop()
		}
	case reused:
		c.tally.Reused++
	default:
		c.tally.Computed++
	}
	c.mutex.Unlock()
	c.advance(worker, 0)
}

func (c *crew) advance(worker int, share float64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.underway[worker] = share
	done := float64(c.tally.Computed + c.tally.Failed)
	for _, share := range c.underway {
		done += share
	}
	c.Progress(done / float64(max(len(c.Cells)-c.tally.Reused, 1))) // reused cells take no time, and would spoil the estimate
}

// mostTold keeps remarks that differ from cell to cell from flooding the screen.
const mostTold = 20

// tell says what many cells have in common only once, and at most so many things of a kind.
func (c *crew) tell(to func(string), kind string, most int, text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if text != "" && !c.told[text] && c.toldOfKind[kind] < most {
		c.told[text] = true
		c.toldOfKind[kind]++
		to(text)
	}
}
