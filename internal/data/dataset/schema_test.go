package dataset

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/data/npy"
	"richex/internal/data/table"
)

func TestCategoriesAreLearntFromTheTrainingRows(t *testing.T) {
	d := load(t, config.Data{
		File:        save(t, "town,x,zip,y\nRome,1,10,no\nOslo,0,9.0,yes\n?,3,9,no\n,4,10,no\nGone,NA,1,no\n"),
		TestFile:    save(t, "town,x,zip,y\nOslo,5,10.0,no\nParis,6,7,yes\n"),
		Categorical: []string{"town", "zip"}, Missing: "drop",
	}, classify)
	const want = "[town=NA town=Oslo town=Rome x zip=9 zip=10] " +
		"[[0 0 1 1 0 1 -1] [0 1 0 0 1 0 1] [1 0 0 3 1 0 -1] [1 0 0 4 0 1 -1]] [[0 1 0 5 0 1 -1] [0 0 0 6 0 0 1]]"
	if got := fmt.Sprint(d.Features, rowsOf(d), rowsOf(d.Test)); got != want {
		t.Error(got)
	}
	mentions(t, fmt.Sprint(d.Notes), "4 rows and 6 features", "all zeros (2 cells)", `category NA in column "town"`)

	var saved Schema
	text, err := json.Marshal(d.Schema)
	if err != nil || json.Unmarshal(text, &saved) != nil || !reflect.DeepEqual(&saved, d.Schema) {
		t.Errorf("%s, %v", text, err)
	}
	mentions(t, string(text), `"target":{"name":"y","place":4},"labels":["no","yes"],"positive":"yes"`)
}

func TestRowsHeldOutAtRandomGiveNoCategory(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "own %d,%d\n", i, i*i)
	}
	d := load(t, config.Data{File: save(t, text.String()), Categorical: []string{"1"}, TestFraction: 0.25}, regress)
	if _, cols := d.A.Dims(); cols != 30 || !isSparse(d.A) || d.A.Entries() != 30 || d.Test.A.Entries() != 0 {
		t.Errorf("%+v and %+v", d.A, d.Test.A)
	}
}

func TestRawWeightsPredictTheSameUnderEveryScaling(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	text := "x,kind,flat,y\n"
	for i := range 200 {
		text += fmt.Sprintf("%v,k%d,%v,%v\n", 100+rng.NormFloat64(), rng.IntN(30), 0.3+float64(i%2)*5e-17, rng.Float64())
	}
	spec := config.Data{File: save(t, text), Categorical: []string{"kind"}}
	raw := rowsOf(load(t, spec, regress))
	for _, spec.Scale = range []string{"none", "standard", "max-abs"} {
		spec.BiasColumn = spec.Scale != "standard"
		d := load(t, spec, regress)
		_, cols := d.A.Dims()
		x := make([]float64, cols)
		for j := range x {
			x[j] = rng.NormFloat64()
		}
		w := d.Units.Raw(x)
		for i, row := range rowsOf(d) {
			residual, n := floats.Dot(row[:cols], x)-row[cols], len(d.Features)
			if miss := floats.Dot(raw[i][:n], w[:n]) + w[n] - raw[i][n] - residual; math.Abs(miss) > 1e-11 {
				t.Fatalf("%s: row %d is off by %v", spec.Scale, i, miss)
			}
		}
		if isSparse(d.A) == (spec.Scale == "standard") {
			t.Errorf("%s gives a %T", spec.Scale, d.A)
		}
	}
}

func TestOnlyRoundingIsTakenForAConstant(t *testing.T) {
	single := float64(math.Nextafter32(0.3, 1))
	d := load(t, config.Data{Scale: "standard", File: save(t, array(npy.Float64, []int{2, 5},
		1, float64(float32(0.3)), 1e7, 48.8566141, 1,
		1-1e-15, single, 1e7+1, 48.8566142, 2))}, regress)
	if row := rowsOf(d)[1]; row[0] != 0 || row[1] != 0 || row[2] != 1 || math.Abs(row[3]-1) > 1e-6 {
		t.Error(row)
	}
}

func TestARowOfSumsNeedsNoLabel(t *testing.T) {
	const rows = "name,x,y\na,1.5,10\nb,NA,20\nc,2,5\nd,4,7\n"
	for last, want := range map[string]int{"Gesamt,7.5,42": 3, ",7.5,42": 3, "e,7,42": 4, "e,7.5,41": 4} {
		spec := config.Data{File: save(t, rows+last), Ignore: []string{"name"}, Missing: "drop"}
		if d := load(t, spec, regress); len(d.B) != want {
			t.Errorf("%s leaves %v", last, d.B)
		}
	}
}

func TestTooManyCategoriesAreRefused(t *testing.T) {
	var text strings.Builder
	for i := range table.MaxCategories + 1 {
		fmt.Fprintf(&text, "%d,1\n", i)
	}
	refused(t, config.Data{File: save(t, text.String()), Categorical: []string{"1"}}, regress, "limit", "data.ignore")
}

func TestCategoriesThatMayBeMistypedAreNoted(t *testing.T) {
	for _, other := range []string{"North", "north.", "ｎｏｒｔｈ"} {
		d := load(t, config.Data{File: save(t, "at,y\nnorth,1\n"+other+",2\n"), Categorical: []string{"at"}}, regress)
		mentions(t, fmt.Sprint(d.Notes), other, "are different categories")
	}
}

// Without data.missing the empty cell would be refused, so init must know of it.
func TestAGapInARowOfSumsIsSurveyed(t *testing.T) {
	const rows = "x,z,y\n1.5,1,10\n3,2,20\n2,4,5\n4,1,7\n"
	for last, want := range map[string]bool{",8,42": true, "10.5,8,42": false} {
		survey, err := Inspect(t.Context(), config.Data{File: save(t, rows+last), Missing: "drop"}, nil)
		if err != nil || survey.Rows != 4 || survey.Gaps != want {
			t.Errorf("%s gives %+v, %v", last, survey, err)
		}
	}
}
