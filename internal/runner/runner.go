// Package runner takes one config to one results folder: it reuses, resumes or computes, then analyses, draws and saves.
// Only the store decides what is reused. The folder's files are always put together from it.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/exit"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// A Job is a config and where its results go.
type Job struct {
	Config    *config.Config
	Dir       string
	Figures   bool          // also draw the figures and the report
	SaveEvery time.Duration // between saved states; a minute if 0
	Pool      *parallel.Pool

	// These may be nil.
	Store    *results.Store // of the sweep that the job is a cell of; else the folder's own is used
	Progress func(phase string, done float64)
	Note     func(text string)
}

// Run does the job. A run that diverges or fails is no error: the summary's status says so.
// If ctx ends first, Run saves what was reached, and returns that with ctx's error.
func Run(ctx context.Context, job Job) (*results.Results, error) {
	go machine.Executable() // while the data loads
	job.progress("reading the data")
	e, err := experiment.Load(ctx, job.Config, job.Pool, nil)
	if err != nil {
		return nil, err
	}
	for _, note := range e.Notes() {
		job.note(note)
	}
	return RunLoaded(ctx, job, e)
}

// RunLoaded is Run for a job whose experiment is loaded.
func RunLoaded(ctx context.Context, job Job, e *experiment.Experiment) (*results.Results, error) {
	folder, err := results.Open(job.Dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := folder.Reserve(job.moreFiles(e)...); err != nil {
		return nil, err
	}
	store := job.Store
	if store == nil {
		store = folder.Store()
		if err := store.Join(false); err != nil {
			return nil, err
		}
		defer store.Leave()
	}
	reused := e.HasRuns(store)
	if !reused {
		if err := folder.Probe(e.Plan().DiskBytes + job.figureBytes()); err != nil {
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

// Force makes later calls of Run compute all in dir again, however often they are interrupted.
func Force(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return nil //nolint:nilerr // there is nothing to forget
	}
	folder, err := results.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	store := folder.Store()
	if err := store.Join(false); err != nil {
		return err
	}
	defer store.Leave()
	return errors.Join(results.Outdate(dir), store.Forget())
}

func (job *Job) note(text string) {
	if job.Note != nil {
		job.Note(text)
	}
}

func (job *Job) progress(phase string) {
	if job.Progress != nil {
		job.Progress(phase, 0)
	}
}

// moreFiles names the files that not every experiment has.
func (job *Job) moreFiles(e *experiment.Experiment) []string {
	names := results.SideTables()
	for _, run := range job.Config.Runs {
		if e.Plan().Iterates {
			names = append(names, results.IteratesFile(run.Name))
		}
		if run.Kind() == config.KindCommand {
			names = append(names, results.LogFile(run.Name))
		}
	}
	return names
}

// publish saves the numbers even if they cannot be drawn. Earlier results go to history, unless these hold all their rows.
func (job *Job) publish(folder *results.Folder, res *results.Results, reused bool) (err error) {
	job.progress("drawing and saving")
	if res.Config, err = job.Config.YAML(job.Dir); err != nil {
		return err
	}
	res.Summary.Curves = analysis.Summarise(res)
	analysis.Advise(&res.Summary)
	draw := sync.OnceValues(func() ([]results.File, error) { return job.draw(res) })
	var files []results.File
	job.Pool.Do(2, func(task int) {
		if task == 1 {
			files, err = res.Files(job.Pool)
		} else if !reused { // the figures are sure to be needed
			_, _ = draw()
		}
	})
	if err != nil {
		return exit.Failure(err)
	}
	if reused && folder.Shows(files) {
		job.note("These results are already in " + job.Dir + ".")
		if !job.Figures || folder.Holds(chart.ReportName) {
			return nil
		}
		figures, drawErr := draw()
		return errors.Join(folder.Add(figures), exit.Failure(drawErr))
	}
	keep := !folder.Repeats(files) && !folder.LeadsTo(files)
	figures, drawErr := draw()
	history, err := folder.Replace(append(files, figures...), keep)
	if history != "" {
		job.note("The earlier results are now in " + history + ".")
	}
	return errors.Join(err, exit.Failure(drawErr))
}

func (job *Job) draw(res *results.Results) ([]results.File, error) {
	if !job.Figures {
		return nil, nil
	}
	return plotting.Render(plotting.Source{Dir: job.Dir, Results: res, Config: job.Config}, plotting.Options{}, job.Pool)
}

// figureBytes is about the least that a figure and the report take.
func (job *Job) figureBytes() float64 {
	if !job.Figures {
		return 0
	}
	return 200e3
}
