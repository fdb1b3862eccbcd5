package config

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

var (
	descent   = []string{"step", "average", "smoothing", "lambda", "schedule"}
	catalogue = Catalogue{
		Losses: []Loss{{"squared", true}, {"logistic", true}, {"huber", true}, {"hinge", false}, {"absolute", false}},
		Methods: []Method{
			{Name: "gradient", Keys: descent, DefaultStep: "1/L", L1: true, Set: true},
			{Name: "accelerated", Keys: descent, DefaultStep: "1/L", L1: true, Set: true},
			{Name: "subgradient", Keys: []string{"step", "average"}, DefaultStep: "1/L", Kinks: true, L1: true, Set: true},
			{Name: "sgd", Keys: []string{"step", "average", "batch", "sampling"}, DefaultStep: "1/R2", Decaying: true, Kinks: true, L1: true, Set: true},
			{Name: "frank-wolfe", Keys: []string{"step", "average"}, DefaultStep: "1/k", StepRules: []string{"1/k", "2/(k+1)", "line-search"}, Set: true, NeedsSet: true},
			{Name: "ridge", Keys: []string{"lambda"}, OnlyLoss: "squared", Direct: true},
		},
		Sets:       []string{"l1-ball", "l2-ball", "box", "simplex"},
		Smoothings: []string{"quadratic", "entropic"},
		Estimators: []string{"richardson", "anderson", "aitken", "epsilon"},
	}
)

// examples are the shipped configs, and the reference's cases if they are there.
func examples(t testing.TB) []string {
	shipped, _ := filepath.Glob("../../configs/*.yaml")
	if len(shipped) == 0 {
		t.Fatal("no shipped configs")
	}
	cases, _ := filepath.Glob("../../../shared/reference/cases/*.yaml")
	return append(shipped, cases...)
}

// reread saves c in dir and loads it from there.
func reread(t *testing.T, c *Config, dir string) *Config {
	t.Helper()
	text, err := c.YAML(dir)
	if err != nil {
		t.Fatal(err)
	}
	again, err := Parse(text, filepath.Join(dir, "config.yaml"), nil, catalogue)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return again
}

func TestExamplesSurviveSaving(t *testing.T) {
	for _, path := range examples(t) {
		c, err := Load(path, nil, catalogue)
		if err != nil {
			t.Error(err)
			continue
		}
		again := reread(t, c, t.TempDir())
		if c.Fingerprint() != again.Fingerprint() || !reflect.DeepEqual(c.Runs, again.Runs) {
			t.Errorf("%s changed:\n%+v\n%+v", path, c, again)
		}
		if _, err := os.Stat(again.Data.File); c.Data.File != "" && err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
