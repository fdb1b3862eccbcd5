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

// A Tally counts what became of the cells. Cells that were interrupted or never started are not counted.
type Tally struct {
	Computed, Reused, Failed int
	BadInput                 int // of those that failed
}

// An execution is one call of Plan.Run: what its workers share.
type execution struct {
	*Plan
	Options
	cache  *experiment.Cache
	memory *semaphore.Weighted // the bytes of memoryBudget, which each running cell takes from
	stop   context.CancelFunc

	mutex       sync.Mutex // guards the rest, and the functions of the Options
	progress    []float64  // the share that each worker has done of its cell
	shown       map[string]bool
	shownOfKind map[string]int
	tally       Tally
}

func memoryBudget() int64 { return int64(machine.Memory() / 2) }

// Run computes the cells that are not finished. A failed cell is reported at once, and counted.
func (p *Plan) Run(ctx context.Context, opts Options) Tally {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workers := p.Workers(opts.Cores)
	x := &execution{
		Plan: p, Options: opts, stop: stop, cache: &experiment.Cache{Size: workers + 1}, memory: semaphore.NewWeighted(memoryBudget()),
		progress: make([]float64, workers), shown: map[string]bool{}, shownOfKind: map[string]int{},
	}
	queue := interleaved(p.Cells, workers)
	var running sync.WaitGroup
	for w := range workers {
		running.Go(func() {
			pool := parallel.New((opts.Cores + w) / workers) // these add up to the cores
			defer pool.Close()
			for cell := range queue {
				if ctx.Err() != nil {
					return
				}
				reused, err := x.runCell(ctx, w, cell, pool)
				x.count(w, cell, reused, err)
			}
		})
	}
	running.Wait()
	return x.tally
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

// runCell brings a cell's folder up to date. reused says that the store had all its runs.
func (x *execution) runCell(ctx context.Context, worker, cell int, pool *parallel.Pool) (reused bool, err error) {
	cfg, err := x.cell(cell)
	if err != nil {
		return false, err
	}
	job := runner.Job{
		Config: cfg, Dir: x.CellDir(cell), Figures: x.CellFigures || x.Len() <= SmallSweep, SaveEvery: x.SaveEvery,
		Pool: pool, Note: func(string) {}, Progress: func(phase string, done float64) {
			if phase == experiment.PhaseRuns {
				x.setProgress(worker, done)
			}
		},
	}
	attempt := attempt{Log: x.Log}
	attempt.Host, _ = os.Hostname() // only shown
	defer func() { attempt.end(job.Dir, err) }()

	e, err := experiment.Load(ctx, cfg, pool, x.cache)
	if err != nil {
		return false, err
	}
	x.showOnce(x.Note, "data", mostShown, strings.Join(e.Notes(), " "))
	reused = e.HasRuns(x.Store)
	if !reused {
		job.Note = func(text string) { x.showOnce(x.Note, "work", math.MaxInt, text) }
		if err := attempt.save(job.Dir); err != nil {
			return false, err
		}
	}
	bytes := min(int64(e.Plan().Bytes), memoryBudget()) // a cell that needs more runs alone
	if err := x.memory.Acquire(ctx, bytes); err != nil {
		return false, err
	}
	defer x.memory.Release(bytes)
	folder, err := results.OpenWhenFree(ctx, job.Dir, func() { x.showOnce(x.Warn, "waiting", mostShown, waitingFor+job.Dir+".") })
	if err != nil {
		return false, err
	}
	defer folder.Close()
	res, err := job.RunIn(ctx, e, folder, x.Store)
	if err != nil {
		return false, err
	}
	for _, warning := range analysis.Warnings(&res.Summary) {
		x.showOnce(x.Warn, "warning", mostShown, "Warning, in some cells: "+warning)
	}
	for _, output := range res.Summary.Outputs(job.Dir) {
		x.showOnce(x.Quote, "output", mostShown, output)
	}
	attempt.Ended = true
	return reused, exit.Failure(res.Summary.Trouble())
}

// count adds a cell's outcome to the tally, and reports a failure.
func (x *execution) count(worker, cell int, reused bool, err error) {
	x.mutex.Lock()
	switch status := exit.Status(err); {
	case status == exit.Interrupted:
	case err != nil:
		x.tally.Failed++
		if status == exit.BadInput {
			x.tally.BadInput++
		}
		x.Warn(fmt.Sprintf("The cell %s failed: %v", x.Name(cell), err))
		if x.FailFast {
			x.stop()
		}
	case reused:
		x.tally.Reused++
	default:
		x.tally.Computed++
	}
	x.mutex.Unlock()
	x.setProgress(worker, 0)
}

func (x *execution) setProgress(worker int, share float64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.progress[worker] = share
	done := float64(x.tally.Computed + x.tally.Failed)
	for _, share := range x.progress {
		done += share
	}
	x.Progress(done / float64(max(len(x.Cells)-x.tally.Reused, 1))) // reused cells take no time, and would spoil the estimate
}

// mostShown keeps remarks that differ from cell to cell from flooding the screen.
const mostShown = 20

// showOnce shows a text unless another cell has shown it, or so many texts of its kind have been shown.
func (x *execution) showOnce(to func(string), kind string, most int, text string) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if text != "" && !x.shown[text] && x.shownOfKind[kind] < most {
		x.shown[text] = true
		x.shownOfKind[kind]++
		to(text)
	}
}
