package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/runner/slurm"
	"richex/internal/runner/sweep"
	"richex/internal/system/parallel"
)

// Open returns the study that was run or submitted in dir.
func Open(dir string) (sweep.Study, error) {
	if _, err := os.Stat(filepath.Join(dir, results.ConfigFile)); err == nil {
		return sweep.Open(dir)
	}
	last, found := slurm.Last(dir) // a single experiment has no config.yaml until it has results
	if !found {
		return sweep.Study{}, fmt.Errorf("%s has no %s: name a folder that `richex run` or `richex submit` wrote", dir,
			results.ConfigFile)
	}
	cfg, err := config.Load(filepath.Join(last.Dir, results.ConfigFile), nil, experiment.Catalogue().ForSaved())
	return sweep.Study{Config: cfg, Dir: dir}, err
}

// cellsListed is how many cells of each state a Status lists, unless it lists all.
const cellsListed = 20

// A Status counts a study's cells, and lists some of them by state.
type Status struct {
	Counts   sweep.Counts
	Listed   []NamedCell
	Unlisted int // of those that are not done
}

// A NamedCell is a cell with the name of its folder.
type NamedCell struct {
	Name string
	sweep.Cell
}

// Survey lists all cells, or else the first of those that are not done.
func Survey(ctx context.Context, study sweep.Study, all bool, pool *parallel.Pool) (Status, error) {
	status, listed := Status{Counts: sweep.Counts{}}, map[string][]NamedCell{}
	err := study.Survey(ctx, pool, func(i int, cell sweep.Cell) {
		status.Counts[cell.State]++
		switch {
		case all || cell.State != sweep.Done && status.Counts[cell.State] <= cellsListed:
			listed[cell.State] = append(listed[cell.State], NamedCell{study.Name(i), cell})
		case cell.State != sweep.Done:
			status.Unlisted++
		}
	})
	status.Listed = slices.Concat(listed[sweep.Done], listed[sweep.Running], listed[sweep.Failed],
		listed[sweep.Missing])
	return status, err
}

// An Array is what Slurm says of the last array that was submitted for a folder.
type Array struct {
	slurm.ID
	slurm.Queue
	LogDir string
}

// ErrElsewhere says that a folder was submitted on a cluster that cannot be asked from this one.
var ErrElsewhere = errors.New("cannot be asked from here")

// LastArray asks Slurm about dir. The Number is "" if it was never submitted.
func LastArray(ctx context.Context, dir string) (Array, error) {
	last, found := slurm.Last(dir)
	if !found {
		return Array{}, nil
	}
	id, elsewhere := last.Array.FromHere(ctx)
	queue, err := slurm.Ask(ctx, id)
	if err != nil && elsewhere && ctx.Err() == nil {
		err = fmt.Errorf("job %s belongs to the cluster %s, which %w", id.Number, id.Cluster, ErrElsewhere)
	}
	return Array{id, queue, last.Dir}, err
}

// RefuseWhileQueued returns an error if Slurm is not here, or is still at work on dir.
// A cluster that is out of reach does not stand in the way: should it share the folder, the cells' locks keep
// tasks apart.
func RefuseWhileQueued(ctx context.Context, dir string, note func(string)) error {
	if err := slurm.Installed(); err != nil {
		return err
	}
	array, err := LastArray(ctx, dir)
	switch {
	case errors.Is(err, ErrElsewhere):
		note(fmt.Sprintf("The last submission is taken to have ended: %v.", err))
		return nil
	case array.Active():
		return fmt.Errorf("job %s is still at work on %s; wait for it, or stop it with `%s`", array.Number, dir,
			array.CancelCommand())
	}
	return err
}
