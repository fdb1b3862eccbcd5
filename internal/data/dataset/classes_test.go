package dataset

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"richex/internal/config"
)

var multiclass = Options{Classify: true, Multiclass: true}

func TestClassesAreRanksOfTheSortedLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	load := func(test string) (*Dataset, error) {
		for name, text := range map[string]string{"train": "x,y\n1,10\n2,9\n3,-1\n4,+9.0\n", "test": test} {
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return Load(t.Context(), config.Data{File: "train", TestFile: "test"}, multiclass)
	}
	d, err := load("x,y\n1,10\n2,9\n")
	if err != nil || fmt.Sprint(d.Classes, d.B, d.Test.B) != "[-1 9 10] [2 1 0 1] [2 1]" {
		t.Errorf("%+v, %v", d, err)
	}
	if _, err := load("x,y\n1,10\n2,77\n"); err == nil || !strings.Contains(err.Error(), "label 77") {
		t.Errorf("an unknown held-out label gives %v", err)
	}
}

func TestSyntheticClassesWithoutASignalAreEquallyLikely(t *testing.T) {
	spec := config.Data{Synthetic: &config.Synthetic{Samples: 8000, Features: 2, Classes: 4}}
	d, err := Load(t.Context(), spec, multiclass)
	if err != nil {
		t.Fatal(err)
	}
	var rows [4]int
	for _, class := range d.B {
		rows[int(class)]++
	}
	for _, n := range rows {
		if n < 1800 || n > 2200 { // five standard deviations
			t.Errorf("the classes have %v rows", rows)
		}
	}
}

func TestHeldOutLabelsAreSpelledAsTheTrainingFileDeclaresThem(t *testing.T) {
	const arff = "@relation r\n@attribute x real\n@attribute y {01,1.0,+2}\n@data\n1,01\n2,1.0\n3,+2\n"
	spec := config.Data{File: save(t, arff), TestFile: save(t, "x,y\n1,1.0\n2,01\n3,2\n")}
	if d := load(t, spec, multiclass); fmt.Sprint(d.Classes, d.Test.B) != "[01 1.0 +2] [1 0 2]" {
		t.Error(d.Classes, d.Test.B)
	}
	spec.TestFile = save(t, "x,y\n1,1\n") // it could be either of two
	refused(t, spec, multiclass, "the label 1 is not among")
}
