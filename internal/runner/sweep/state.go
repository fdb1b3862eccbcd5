package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/parallel"
)

// The states of a cell.
const (
	Done    = "done"
	Running = "running"
	Failed  = "failed"
	Missing = "missing"
)

// A Cell is what the folder says of one cell.
type Cell struct {
	State  string
	Detail string // the cause of a failure, or where it runs or stopped
	Log    string

	config  *config.Config   // nil if it is faulty
	summary *results.Summary // of finished results, perhaps diverged, for the cell's present config
}

// Inspect looks at a cell without reading its data.
func (s Study) Inspect(i int) Cell {
	cfg, err := s.cell(i)
	if err != nil {
		return Cell{State: Failed, Detail: err.Error()}
	}
	dir := s.CellDir(i)
	last, attempted := s.lastAttempt(dir)
	cell := Cell{State: Missing, Log: last.Log, config: cfg}
	running := attempted && !last.Ended && busy(dir)
	summary, err := s.currentSummary(dir, cfg)
	switch {
	case last.Cause != "" && !last.Ended:
		cell.State, cell.Detail = Failed, last.Cause
	case running:
		cell.State, cell.Detail = Running, "on "+last.Host
	case errors.Is(err, fs.ErrNotExist) && attempted:
		cell.Detail = "stopped"
	case errors.Is(err, fs.ErrNotExist): // it was never started
	case err != nil:
		cell.Detail = err.Error()
	case summary.Status == results.Partial:
		cell.Detail = "stopped, and will resume"
	case summary.Status == results.Failed:
		cell.State, cell.Detail = Failed, summary.Trouble().Error()
	case summary.Status == results.Diverged:
		cell.State, cell.Detail, cell.summary = Failed, summary.Trouble().Error(), summary
	default:
		cell.State, cell.summary = Done, summary
	}
	return cell
}

// currentSummary returns the summary in a cell's folder, or says why it is not that of the present config and files.
// It compares the parts of each run's key that need no data.
func (s Study) currentSummary(dir string, cfg *config.Config) (*results.Summary, error) {
	summary, summaryErr := results.ReadSummary(dir)
	saved, configErr := savedConfig(dir)
	if err := cmp.Or(summaryErr, configErr); err != nil {
		return nil, err
	}
	if summary.Format == 1 {
		summary.Data.Files, _ = digest.Files(saved.ProblemFiles()) // format 1 saved no hash, so only a change of the file's path can be noticed
	}
	sameRun := func(now, then config.Run) bool {
		if summary.Format == 1 && now.HasDefaultStep() { // its cells were filled in with other defaults than today's
			now.Step = then.Step
		}
		return now.Name == then.Name && cfg.Settings(now) == saved.Settings(then)
	}
	switch files, _ := digest.Files(cfg.ProblemFiles()); {
	case results.IsOutdated(dir):
		return nil, errors.New("it is waiting to be computed again")
	case !slices.EqualFunc(cfg.Runs, saved.Runs, sameRun) || len(summary.Runs) != len(cfg.Runs):
		return nil, errors.New("its results are of another config")
	case s.changed(summary.Data.Files, files):
		return nil, errors.New("the data changed since its results were made")
	}
	for i, run := range summary.Runs {
		if files, err := experiment.FilesOf(cfg, &cfg.Runs[i]); err == nil && s.changed(run.Files, files.Hash) {
			return nil, fmt.Errorf("a file of the run %q changed since its results were made", run.Name)
		}
	}
	return summary, nil
}

// changed compares two hashes of files. Files that are not at hand have no hash, and have not changed.
func (s Study) changed(then, now string) bool {
	return then != "" && now != "" && then != now && (s.filesMatter == nil || s.filesMatter())
}

// Finished reports whether the cell has all its results, even if they diverged.
func (c Cell) Finished() bool { return c.summary != nil }

// Survey inspects the cells, several at once, and visits them in order.
func (s Study) Survey(ctx context.Context, pool *parallel.Pool, visit func(i int, cell Cell)) error {
	const atOnce = 64 // enough to keep the workers busy, and few enough that their summaries take little memory
	batch := make([]Cell, atOnce)
	for first := 0; first < s.Len() && ctx.Err() == nil; first += len(batch) {
		batch = batch[:min(len(batch), s.Len()-first)]
		pool.Do(len(batch), func(j int) { batch[j] = s.Inspect(first + j) })
		for j, cell := range batch {
			visit(first+j, cell)
		}
	}
	return ctx.Err()
}

// Counts is the number of cells in each state.
type Counts map[string]int

func (c Counts) String() string {
	return fmt.Sprintf("%d done, %d running, %d failed, %d missing", c[Done], c[Running], c[Failed], c[Missing])
}
