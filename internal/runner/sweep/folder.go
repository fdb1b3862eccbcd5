package sweep

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"richex/internal/results"
	"richex/internal/system/exit"
)

// Join prepares the folder for this sweep, and returns the store that all its cells share. Call its Leave when done.
// The config, tables and figures of an earlier sweep move to history, and its cells stay.
// Only processes of the same sweep may work in the folder at once.
func (s Study) Join(ctx context.Context, note func(string)) (*results.Store, error) {
	text, err := s.Config.YAML(s.Dir)
	if err != nil {
		return nil, err
	}
	folder, err := results.OpenWhenFree(ctx, s.Dir, func() { note(waitingFor + s.Dir + ".") })
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	config := results.File{Name: results.ConfigFile, Data: text}
	prepared := s.Config.Sweep == nil // a single experiment prepares its folder as it runs
	if !prepared && results.IsSweep(s.Dir) {
		prepared = folder.Repeats([]results.File{config}) && folder.Wrote(config.Name) // it holds this very sweep
	}
	store, err := folder.Join(prepared)
	if err != nil || prepared {
		return store, err
	}
	if err := s.prepare(folder, config, note); err != nil {
		store.Leave()
		return nil, err
	}
	return store, nil
}

const waitingFor = "Waiting for another richex process that is working on "

func (s Study) prepare(folder *results.Folder, config results.File, note func(string)) error {
	if err := folder.Reserve(TableFile); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.Dir, results.CellsDir), 0o777); err != nil {
		return exit.Failure(err)
	}
	history, err := folder.Replace([]results.File{config}, true)
	if history != "" {
		note("The earlier config, tables and figures are now in " + history + ".")
	}
	return err
}

// ForceShard is runner.Force for the runs of the plan's cells alone. It keeps the optima, which other shards share.
func (p *Plan) ForceShard(store *results.Store) error {
	var settings []string
	for _, cell := range p.Cells {
		cfg, _ := p.cell(cell) // which has been checked
		for _, run := range cfg.Runs {
			settings = append(settings, cfg.Settings(run))
		}
	}
	if settings == nil {
		return nil
	}
	return cmp.Or(p.outdate(p.Cells), store.Forget(settings...))
}

// OutdatePrograms makes the cells whose programs are never reused count as missing. Call it before any is run again,
// so that results of an edited program are not pooled with earlier ones.
func (p *Plan) OutdatePrograms() error { return p.outdate(p.unreusable) }

func (p *Plan) outdate(cells []int) (err error) {
	for _, cell := range cells {
		err = cmp.Or(err, results.Outdate(p.CellDir(cell)))
	}
	return err
}

// busy reports whether another process holds the lock of a results folder.
func busy(dir string) bool {
	folder, err := results.Open(dir)
	if err == nil {
		folder.Close()
	}
	return errors.Is(err, results.ErrBusy)
}
