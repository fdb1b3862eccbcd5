package config

import (
	"path/filepath"
	"testing"
)

// study leaves the data and the loss to its sweep.
const study = `
runs: [gradient, {name: noisy, method: sgd, extrapolate: step}]
sweep:
  data.file, problem.loss: [[a/train.csv, squared], [b/train.csv, logistic], [b/other.csv, logistic]]
  runs.noisy.step: {from: 0.25/R2, to: 1/R2, points: 3}
  problem.l2: [0, 1e-1]
  seed: {from: 5, to: 8}
`

func TestSweepCells(t *testing.T) {
	c := mustParse(t, study)
	s := c.Sweep
	equal(t, s.Len(), 72)
	equal(t, s.Keys(), []string{"data.file", "problem.loss", "runs.noisy.step", "problem.l2", "seed"})
	equal(t, s.Values(0), []string{"a/train.csv", "squared", "0.25/R2", "0", "5"})
	equal(t, s.Values(61), []string{"other.csv", "logistic", "0.5/R2", "0.1", "6"})
	cell, err := s.Cell(61)
	equal(t, err, nil)
	equal(t, cell, mustParse(t, study, "sweep=null", "data.file="+filepath.Join("b", "other.csv"), "problem.loss=logistic", "runs.1.step=0.5/R2", "problem.l2=0.1", "seed=6"))

	saved := reread(t, c, t.TempDir(), catalogue).Sweep
	for i := range s.Len() {
		before, _ := s.Cell(i)
		after, _ := saved.Cell(i)
		equal(t, saved.Values(i), s.Values(i))
		equal(t, after.Fingerprint(), before.Fingerprint())
		equal(t, physical(after.Data.File), physical(before.Data.File))
	}
	equal(t, mustParse(t, study, "sweep.seed=[1]", "sweep.iterations=[10, 20]").Sweep.Len(), 36)
}

func TestGridOfCountsIsRounded(t *testing.T) {
	s := mustParse(t, minimal+"sweep: {iterations: {from: 1, to: 10, points: 9}}").Sweep
	equal(t, s.Len(), 7) // 1, 2, 3, 4, 6, 7, 10
	equal(t, s.Values(4), []string{"6"})
}

func TestSweepOfWholeSections(t *testing.T) {
	s := reread(t, mustParse(t, minimal+"sweep:\n  runs.0.extrapolate: [null, {orders: [1, 2]}]\n  runs.gradient.method: [sgd]"), ".", catalogue).Sweep
	equal(t, s.Values(1), []string{"{orders: [1, 2]}", "sgd"})
	plain, _ := s.Cell(0)
	extrapolated, _ := s.Cell(1)
	equal(t, plain.Runs[0].Extrapolate, nil)
	equal(t, extrapolated.Runs[0].Extrapolate.Orders, Orders{1, 2})
}

func TestBadSweeps(t *testing.T) {
	for sweep, want := range map[string]string{
		"[seed]":                            "needs keys",
		"{seed: []}":                        "no values",
		"{sede: [1]}":                       "did you mean seed?",
		"{problem: {l1: [1, 2]}}":           "with dots",
		"{problem.l1: [0.1, 1e-1]}":         "0.1 twice",
		"{runs.sgd.step: [1]}":              "no run is called",
		"{'seed, repeats': [1, 2]}":         "lists of 2 values",
		"{sweep.seed: [1]}":                 "itself",
		"{seed: {from: 0.5, to: 2}}":        "whole",
		"{problem: [hinge], problem.l1: 1}": "the same value",
		"{seed: {from: 1, to: 1e14}}":       "limit of 100000",
		"{seed: {from: 1, to: 1000}, repeats: {from: 1, to: 101}}": "101000 cells",
	} {
		refused(t, minimal+"sweep: "+sweep, "c.yaml:4|"+want)
	}
	refused(t, study, "--set seed=3|sweep.seed=[VALUE]", "seed=3")
}
