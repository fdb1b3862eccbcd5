// Package runner takes one config to one results folder: it reuses, resumes or computes, then analyses, draws and saves.
// Only the store decides what is reused. The folder's files are always put together from it.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

// A Job is a config and where its results go.
type Job struct {
	Config    *config.Config
	Dir       string
	Figures   bool          // also draw the figures and the report
	SaveEvery time.Duration // between saved states; a minute if 0
	Pool      *parallel.Pool
	Progress  func(phase string, done float64)
	Note      func(text string)
}

// Run does the job. A run that diverges or fails is no error: the summary's status says so.
// If ctx ends first, Run saves what was reached, and returns that with ctx's error.
func Run(ctx context.Context, job Job) (res *results.Results, err error) {
	job.Progress("reading the data", 0)
	e, err := experiment.Load(ctx, job.Config, job.Pool, nil)
	if err != nil {
		return nil, err
	}
	for _, note := range e.Notes() {
		job.Note(note)
	}
	err = alone(job.Dir, func(folder *results.Folder, store *results.Store) error {
		res, err = job.RunIn(ctx, e, folder, store)
		return err
	})
	return res, err
}

// alone calls work with dir and its store, unless another process uses either.
func alone(dir string, work func(*results.Folder, *results.Store) error) error {
	folder, err := results.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	store, err := folder.Join(false)
	if err != nil {
		return err
	}
	defer store.Leave()
	return work(folder, store)
}

// RunIn is Run for a job whose experiment is loaded and whose folder is open. The store may be a whole sweep's.
func (job *Job) RunIn(ctx context.Context, e *experiment.Experiment, folder *results.Folder, store *results.Store) (*results.Results, error) {
	if err := folder.Reserve(job.moreFiles(e)...); err != nil {
		return nil, err
	}
	reused := e.HasRuns(store)
	if !reused {
		bytes := e.Plan().DiskBytes
		if job.Figures {
			bytes += 200e3 // about the least that a figure and the report take
		}
		if err := folder.Probe(bytes); err != nil {
			return nil, err
		}
	}
	res, runErr := e.Run(ctx, experiment.Options{
		Pool: job.Pool, Store: store, SaveEvery: cmp.Or(job.SaveEvery, time.Minute), Progress: job.Progress, Note: job.Note,
	})
	if res == nil {
		return nil, runErr
	}
	if err := job.publish(folder, res, reused); err != nil {
		return nil, err
	}
	return res, cmp.Or(folder.MarkCurrent(), runErr)
}

// Force makes later commands compute all in dir again, however often they are interrupted. It may hold a sweep.
func Force(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return nil //nolint:nilerr // there is nothing to forget
	}
	return alone(dir, func(_ *results.Folder, store *results.Store) error {
		cells, _ := os.ReadDir(filepath.Join(dir, results.CellsDir)) // a single experiment has none
		err := results.Outdate(dir)
		for _, cell := range cells {
			err = cmp.Or(err, results.Outdate(filepath.Join(dir, results.CellsDir, cell.Name())))
		}
		return cmp.Or(err, store.Forget())
	})
}

// moreFiles names the files that not every experiment has.
func (job *Job) moreFiles(e *experiment.Experiment) []string {
	names, files := results.SideTables(), results.FilesOfRuns(job.Config.RunNames())
	for _, run := range job.Config.Runs {
		if e.Plan().Iterates {
			names = append(names, files.Iterates(run.Name))
		}
		if run.Kind() == config.KindCommand {
			names = append(names, files.Log(run.Name))
		}
	}
	return names
}

// publish saves the numbers even if they cannot be drawn. Earlier results go to history, unless these hold all their rows.
func (job *Job) publish(folder *results.Folder, res *results.Results, reused bool) (err error) {
	job.Progress("drawing and saving", 0)
	if res.Config, err = job.Config.YAML(job.Dir); err != nil {
		return err
	}
	res.Summary.Curves = analysis.Summarise(res)
	analysis.Advise(&res.Summary)
	files, err := res.Files(job.Pool)
	if err != nil {
		return exit.Failure(err)
	}
	if reused && folder.Shows(files) {
		job.Note("These results are already in " + job.Dir + ".")
		if !job.Figures || folder.Holds(chart.ReportName) {
			return nil
		}
		figures, drawErr := job.draw(res)
		return errors.Join(folder.Add(figures), exit.Failure(drawErr))
	}
	keep := !folder.Repeats(files) && !folder.LeadsTo(files)
	figures, drawErr := job.draw(res)
	history, err := folder.Replace(append(files, figures...), keep)
	if history != "" {
		job.Note("The earlier results are now in " + history + ".")
	}
	return errors.Join(err, exit.Failure(drawErr))
}

func (job *Job) draw(res *results.Results) ([]results.File, error) {
	if !job.Figures {
		return nil, nil
	}
	return plotting.Render(plotting.Source{Dir: job.Dir, Results: res, Config: job.Config}, plotting.Options{}, job.Pool)
}
