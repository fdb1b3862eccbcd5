package dataset

import (
	"fmt"
	"math"
	"testing"

	"richex/internal/config"
	"richex/internal/data/npy"
)

func TestReadArrayHasNumPysShapes(t *testing.T) {
	for content, want := range map[string]string{
		"0.5,2\n3,4\n5,6\n":       "[0.5 2 3 4 5 6] [3 2]",
		"0.5\n2\n":                "[0.5 2] [2]",
		"0.5 2 3\n":               "[0.5 2 3] [3]",
		"7\n":                     "[7] []",
		",a,b\n0,0.5,2\n1,3,4\n":  "[0.5 2 3 4] [2 2]",
		array("<i4", nil, 7):      "[7] []",
		array("<i4", []int{1}, 7): "[7] [1]",
		edited(array(npy.Float64, []int{2, 1, 2}, 1, 3, 2, 4), "False", "True"): "[1 2 3 4] [2 1 2]",
	} {
		if values, shape, err := ReadArray(t.Context(), save(t, content)); fmt.Sprint(values, shape) != want {
			t.Errorf("%q gives %v %v, %v; want %s", content, values, shape, err, want)
		}
	}
	for _, content := range []string{"1,2\n3,\n4,5\n", "1,2\n3,x\n4,5\n", vector(1, math.NaN())} {
		if values, _, err := ReadArray(t.Context(), save(t, content)); err == nil {
			t.Errorf("%q gives %v", content, values)
		}
	}
}

func TestAnOwnProblemKeepsNumbersAndSignsWords(t *testing.T) {
	for content, want := range map[string]string{"x,y\n1,0\n2,1\n": "[0 1]", "x,y\n1,no\n2,yes\n": "[-1 1]"} {
		if d := load(t, config.Data{File: save(t, content)}, Options{OwnProblem: true}); fmt.Sprint(d.B) != want {
			t.Errorf("%q gives %v, want %s", content, d.B, want)
		}
	}
}
