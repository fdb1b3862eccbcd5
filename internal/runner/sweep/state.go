package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

// The states of a cell.
const (
	Done    = "done"
	Running = "running"
	Failed  = "failed"
	Missing = "missing"
)

const attemptFile = ".attempt.json"

// An attempt lies in a cell's folder from the start of its computation until that has ended with results.
// The folder's lock tells whether its process is still at work.
type attempt struct {
	Host  string `json:"host"`
	Log   string `json:"log,omitempty"`
	Cause string `json:"cause,omitempty"` // of a failure
	Ended bool   `json:"ended,omitempty"` // with results, though they diverged

	dir string
}

func newAttempt(dir, log string) *attempt {
	host, _ := os.Hostname() // only shown
	return &attempt{Host: host, Log: log, dir: dir}
}

// save need not be atomic: a file that cannot be parsed counts as no attempt.
func (a *attempt) save() error {
	text, _ := json.Marshal(a)
	err := os.MkdirAll(a.dir, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(a.dir, attemptFile), text, 0o666)
	}
	return exit.Failure(err)
}

// lastAttempt reads the attempt in a cell's folder. One that is older than the study's config was of another config.
func (s Study) lastAttempt(dir string) (last attempt, found bool) {
	path := filepath.Join(dir, attemptFile)
	info, err := os.Stat(path)
	if err != nil {
		return attempt{}, false
	}
	if study, err := os.Stat(filepath.Join(s.Dir, results.ConfigFile)); err == nil && info.ModTime().Before(study.ModTime()) {
		return attempt{}, false
	}
	text, _ := os.ReadFile(path)
	found = json.Unmarshal(text, &last) == nil
	return last, found
}

// end records the outcome. If it cannot, the cell shows as missing, and err is reported all the same.
func (a *attempt) end(err error) {
	switch exit.Status(err) {
	case exit.Done:
		_ = os.Remove(filepath.Join(a.dir, attemptFile))
	case exit.Interrupted:
	default:
		a.Cause, a.Ended = err.Error(), errors.As(err, new(diverged))
		_ = a.save()
	}
}

// A Cell is what the folder says of one cell.
type Cell struct {
	State  string
	Detail string // the cause of a failure, or where it runs or stopped
	Log    string

	config  *config.Config     // nil if it is faulty
	summary *results.Summary   // of finished results, perhaps diverged, for the cell's present config
	runs    []results.Renaming // how those follow from the saved ones
}

// Inspect looks at a cell without reading its data.
func (s Study) Inspect(i int) Cell {
	cfg, err := s.cell(i)
	if err != nil {
		return Cell{State: Failed, Detail: err.Error()}
	}
	return s.inspect(i, cfg)
}

func (s Study) inspect(i int, cfg *config.Config) Cell {
	dir := s.CellDir(i)
	last, attempted := s.lastAttempt(dir)
	cell := Cell{State: Missing, Log: last.Log, config: cfg}
	if last.Cause != "" && !last.Ended {
		cell.State, cell.Detail = Failed, last.Cause
		return cell
	}
	if attempted && !last.Ended && busy(dir) {
		cell.State, cell.Detail = Running, "on "+last.Host
		return cell
	}
	if _, err := os.Lstat(filepath.Join(dir, results.SummaryFile)); err != nil {
		if attempted {
			cell.Detail = "stopped"
		}
		return cell
	}
	summary, err := s.savedRuns(dir, &cell)
	switch {
	case err != nil:
		cell.Detail = err.Error()
	case results.IsOutdated(dir):
		cell.Detail = "is waiting to be computed again"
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

// savedRuns returns the saved summary as the cell's present config would give it, if that has no run to compute.
func (s Study) savedRuns(dir string, cell *Cell) (*results.Summary, error) {
	summary, err := results.ReadSummary(dir)
	if err != nil {
		return nil, err
	}
	saved, err := savedConfig(dir)
	if err != nil {
		return nil, err
	}
	cfg := cell.config
	if summary.Format == 1 {
		cfg = cfg.WithDefaultStepsOf(saved)
	}
	filesThen := summary.Data.Files
	if filesThen == "" { // format 1 has no hash, so only another file shows
		filesThen, _ = digest.Files(saved.ProblemFiles())
	}
	if files, err := digest.Files(cfg.ProblemFiles()); err == nil && s.differ(files, filesThen) {
		return nil, errors.New("the data changed since its results were made")
	}
	for _, run := range cfg.Runs {
		name, err := s.savedName(cfg, run, saved, summary)
		if err != nil {
			return nil, err
		}
		cell.runs = append(cell.runs, results.Renaming{From: name, To: run.Name})
	}
	summary.Select(cell.runs)
	return summary, nil
}

// savedName finds the saved run that has a run's settings and files. Where its files are not at hand, its name stands for them.
func (s Study) savedName(cfg *config.Config, run config.Run, saved *config.Config, summary *results.Summary) (string, error) {
	var fault error
	settings := cfg.Settings(run)
	files, err := experiment.FilesOf(cfg, &run)
	for i, then := range summary.Runs[:min(len(summary.Runs), len(saved.Runs))] {
		if saved.Settings(saved.Runs[i]) != settings {
			continue
		}
		unknown := err != nil || files.Hash == ""
		if files.Hash == then.Files || then.Name == run.Name && (unknown || !s.differ(files.Hash, then.Files)) {
			return then.Name, nil
		}
		fault = fmt.Errorf("a file of the run %q changed since its results were made", run.Name)
	}
	return "", cmp.Or(fault, fmt.Errorf("its results are of another config, and lack the run %q", run.Name))
}

// differ reports whether results of files with the hash then are of no use now.
func (s Study) differ(now, then string) bool {
	return now != then && (s.filesMatter == nil || s.filesMatter())
}

// readCell reads the rows of a finished cell, under the names of its present config.
func (s Study) readCell(i int, cell Cell) (*results.Results, error) {
	res, err := results.Read(s.CellDir(i))
	if err == nil {
		res.SelectCurves(cell.runs)
	}
	return res, err
}

// Finished reports whether the cell has all its results, even if they diverged.
func (c Cell) Finished() bool { return c.summary != nil }

// Survey inspects the cells, several at once, and visits them in order.
func (s Study) Survey(ctx context.Context, pool *parallel.Pool, visit func(i int, cell Cell)) error {
	batch := make([]Cell, 64)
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

// Unfinished lists the cells in which Run would compute something: also those that another build made.
func (p *Plan) Unfinished(ctx context.Context, pool *parallel.Pool) (cells []int, err error) {
	cache, store := &experiment.Cache{Size: 1}, results.PeekStore(p.Dir)
	for _, cell := range p.Cells {
		cfg, err := p.cell(cell)
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		if p.inspect(cell, cfg).Finished() {
			e, err := experiment.Load(ctx, cfg, pool, cache)
			if err == nil && e.HasRuns(store) {
				continue
			}
		}
		cells = append(cells, cell)
	}
	slices.Sort(cells)
	return cells, ctx.Err()
}

// Relabel brings the names, titles and figures of finished cells up to date with the config. It leaves the unfinished alone.
func (p *Plan) Relabel(ctx context.Context, unfinished []int, opts Options) {
	stale := *p
	stale.Cells = slices.DeleteFunc(slices.Clone(p.Cells), func(cell int) bool {
		if _, found := slices.BinarySearch(unfinished, cell); found {
			return true
		}
		cfg, _ := p.cell(cell) // which has been checked
		text, _ := cfg.YAML(p.CellDir(cell))
		saved, _ := os.ReadFile(filepath.Join(p.CellDir(cell), results.ConfigFile))
		return bytes.Equal(text, saved)
	})
	ignore := func(string) {}
	opts.Progress, opts.Note, opts.Warn, opts.Quote = func(float64) {}, ignore, ignore, ignore
	stale.Run(ctx, opts)
}
