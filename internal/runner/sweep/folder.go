package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"richex/internal/results"
	"richex/internal/system/exit"
)

// Join makes the folder that of this sweep, and returns the store of all its cells. Leave that when done.
// What described an earlier sweep moves to history; its cells stay. Only processes of the same sweep may work there at once.
func (s Study) Join(ctx context.Context, note func(string)) (store *results.Store, err error) {
	text, err := s.Config.YAML(s.Dir)
	if err != nil {
		return nil, err
	}
	waiting := func() { note("Waiting for another richex process that is working on " + s.Dir + ".") }
	err = s.locked(ctx, waiting, func(folder *results.Folder) error {
		saved, _ := os.ReadFile(filepath.Join(s.Dir, results.ConfigFile))
		prepared := s.Config.Sweep == nil || bytes.Equal(saved, text) && results.IsSweep(s.Dir) && folder.Wrote(results.ConfigFile)
		store = folder.Store()
		if err := store.Join(prepared); err != nil || prepared {
			return err
		}
		err := s.prepare(folder, text, note)
		if err != nil {
			store.Leave()
		}
		return err
	})
	return store, err
}

func (s Study) prepare(folder *results.Folder, configText []byte, note func(string)) error {
	if err := folder.Reserve(TableFile); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.Dir, results.CellsDir), 0o777); err != nil {
		return exit.Failure(err)
	}
	history, err := folder.Replace([]results.File{{Name: results.ConfigFile, Data: configText}}, true)
	if history != "" {
		note("The earlier config, tables and figures are now in " + history + ".")
	}
	return err
}

// Force makes the plan's cells count as missing until they are computed again, however often that is interrupted.
// A shard forgets only its own runs. The whole sweep also forgets the optima, and cells that it no longer lists.
func (p *Plan) Force(store *results.Store) error {
	if len(p.Cells) == p.Len() {
		entries, _ := os.ReadDir(filepath.Join(p.Dir, results.CellsDir)) // a single experiment has none
		err := results.Outdate(p.Dir)
		for _, entry := range entries {
			err = cmp.Or(err, results.Outdate(filepath.Join(p.Dir, results.CellsDir, entry.Name())))
		}
		return cmp.Or(err, store.Forget())
	}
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

// locked calls change once this process alone may write the study's own files.
func (s Study) locked(ctx context.Context, waiting func(), change func(*results.Folder) error) error {
	var folder *results.Folder
	err := whenFree(ctx, waiting, func() (err error) {
		folder, err = results.Open(s.Dir)
		return err
	})
	if err != nil {
		return err
	}
	defer folder.Close()
	return change(folder)
}

// whenFree tries again for as long as another process holds a folder, and calls waiting once if that lasts.
func whenFree(ctx context.Context, waiting func(), try func() error) error {
	for tries := 1; ; tries++ {
		if err := try(); !errors.Is(err, results.ErrBusy) {
			return err
		}
		if tries == 10 {
			waiting()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(min(tries, 100)) * 20 * time.Millisecond):
		}
	}
}

func busy(dir string) bool {
	folder, err := results.Open(dir)
	if err == nil {
		folder.Close()
	}
	return errors.Is(err, results.ErrBusy)
}
