package main

import (
	"strings"
	"testing"
)

const flats = "id,area,rooms,price\n1,54.5,2,212\n2,81,3,355\n3,38,NA,149\n4,66.2,3,240\n5,102,4,470\n"

func TestInitWritesEachListedExample(t *testing.T) {
	w := newWorkspace(t)
	list := w.run(0, "init").stdout
	mentions(t, list, "lasso", "sgd")
	for line := range strings.Lines(list) {
		name, title, _ := strings.Cut(strings.TrimSpace(line), "  ")
		mentions(t, w.run(0, "init", name).stdout, "richex run "+name+".yaml")
		mentions(t, w.read(name+".yaml"), "runs:", strings.TrimSpace(title))
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	w := newWorkspace(t)
	w.write("flats.csv", flats)
	for name, source := range map[string]string{"lasso.yaml": "lasso", "flats.yaml": "flats.csv"} {
		w.write(name, "mine")
		mentions(t, w.run(2, "init", source).stderr, name, "--out")
		if w.read(name) != "mine" {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestInitRefusals(t *testing.T) {
	w := newWorkspace(t)
	w.write("data/flats.csv", flats+"6,1\n")
	mentions(t, w.run(2, "init", "laso").stderr, "neither a file", "lasso")
	mentions(t, w.run(2, "init", "data").stderr, "folder")
	mentions(t, w.run(2, "init", "data/flats.csv").stderr, "line 7")
	mentions(t, w.run(2, "init", "data/flats.csv", "--target", "cost").stderr, `"price"`)
	mentions(t, w.run(2, "init", "lasso", "--target", "1").stderr, "data file")
}

func TestConfigNameFor(t *testing.T) {
	for source, want := range map[string]string{"a9a": "a9a", "d/my.data.CSV.gz": "my.data", "news20.bz2": "news20", "run-0.5": "run-0.5", "lasso.yaml": "lasso"} {
		if got := configNameFor(source); got != want+".yaml" {
			t.Errorf("%s gives %s", source, got)
		}
	}
}
