package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// fitted writes a config with init, runs it, and returns init's notes and the names of the features.
func fitted(w workspace, args ...string) (notes string, features []string) {
	w.t.Helper()
	notes = w.run(0, append([]string{"init", "--out", "study.yaml"}, args...)...).stderr
	w.run(0, "run", "study.yaml", "--out", "out", "--quiet")
	features, _ = weightsOf(w.t, w.read("out/solution.csv"))
	return notes, features
}

func TestTypedFilesAreTakenAtTheirWord(t *testing.T) {
	const ids = "@=1152921504606846976 @=1152921504606846977 @=1152921504606846978 @=1152921504606846979 @=1152921504606846980"
	for args, want := range map[string]struct{ features, notes string }{
		"named.parquet":                   {"x1 x2", `The target is column "price"|Column "sample" is taken as row names`},
		"ids.parquet --categorical store": {strings.ReplaceAll(ids, "@", "store"), "5 features"},
		"ids.npz --categorical 1":         {strings.ReplaceAll(ids, "@", "x1") + " x2", "6 features"},
		"empty-page.parquet":              {"a", "Read 6 rows"},
		"basket.arff":                     {"bread=NA bread=t milk=NA milk=t", "Read 8 rows and 4 features"},
		"declared.parquet": {"x code=01 code=1 code=1.0 region=<NA> region=EU region=NA size=2 size=4",
			`Read 6 rows|The target is column "y"|"site" is taken as row names|"visit" is taken|category <NA>`},
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			notes, features := fitted(withSamples(t, "tables"), strings.Fields(args)...)
			mentions(t, notes, strings.Split(want.notes, "|")...)
			if got := strings.Join(features, " "); got != want.features {
				t.Errorf("the features are %s, want %s", got, want.features)
			}
		})
	}
}

func TestDeclaredLabelsComeBackAsTheyWere(t *testing.T) {
	for _, labels := range [][]string{{"EU", "NA", "APAC"}, {"01", "1", "1.0"}, {"?", "null", "+1"}} {
		arff := "@relation r\n@attribute u real\n@attribute v real\n@attribute class {'" + strings.Join(labels, "','") + "'}\n@data\n"
		jsonl := ""
		for i := range 6 {
			u, v, label := i%3%2, i%3/2, labels[i%3]
			arff += fmt.Sprintf("%d,%d,'%s'\n", u, v, label)
			jsonl += fmt.Sprintf("{\"u\": %d, \"v\": %d, \"class\": %q}\n", u, v, label)
		}
		for _, content := range []string{arff + "1,1,?\n", jsonl + `{"u": 1, "v": 1, "class": NaN}`} {
			w := newWorkspace(t)
			w.write("rows", content)
			notes, _ := fitted(w, "rows")
			mentions(t, notes, "Read 6 rows", "3 classes", "Left out 1 row")
			if got := predictions(w, "out", "rows"); !slices.Equal(got[:3], labels) {
				t.Errorf("got %q from\n%s", got, content)
			}
		}
	}
	for _, file := range []string{"na-label.arff", "na-label.parquet"} {
		notes, _ := fitted(withSamples(t, "tables"), file)
		mentions(t, notes, "Read 6 rows", "3 classes, in this order: APAC, EU, NA")
	}
}

func TestAModelOfDeclaredColumnsPredictsFromCSV(t *testing.T) {
	w := withSamples(t, "tables")
	fitted(w, "declared.parquet")
	w.write("new.csv", "site,visit,x,code,region,size\na,0,0.1,01,NA,2\na,1,0.5,1,,4\nb,2,0.9,1.0,EU,2\n")
	requireCells(t, predictions(w, "out", "new.csv"), predictions(w, "out", "declared.parquet")[:3]...)
}

// exactFit runs least squares without an intercept, and returns the weights.
func exactFit(w workspace, data string) map[string]float64 {
	w.t.Helper()
	w.write("exact.yaml", "data: "+data+"\nproblem: squared\nruns: [{method: ridge, lambda: 1e-12}]")
	w.run(0, "run", "exact.yaml", "--out", "exact", "--quiet")
	_, weights := weightsOf(w.t, w.read("exact/solution.csv"))
	return weights
}

func TestWideDeltasInParquet(t *testing.T) {
	w := withSamples(t, "tables")
	weight := exactFit(w, "dkfull.parquet")["x"]
	got := predictions(w, "exact", "dkfull.parquet")
	for row, x := range map[int]float64{0: -2147483648, 1: 1623253200, 2: -538197422, 500: 1595169078, 999: -1148258063} {
		var y float64
		if _, err := fmt.Sscan(got[row], &y); err != nil || math.Abs(y/weight-x) > 1e-3 {
			t.Errorf("row %d is read as %.0f, want %.0f", row, y/weight, x)
		}
	}
}

func TestDuplicatesInABooleanMatrixAreOred(t *testing.T) {
	weights := exactFit(withSamples(t, "tables"), "booleans.npz") // the rows 10, 01 and 11, with targets 1, 2 and 3
	if math.Abs(weights["x1"]-1) > 1e-9 || math.Abs(weights["x2"]-2) > 1e-9 {
		t.Error(weights)
	}
}

func TestTextThatStartsLikeAnotherFormat(t *testing.T) {
	for _, name := range []string{"FEA1", "PAR1", "ARROW1", "BZh9", "$FL2", "MATLAB 5.0", "SQLite format 3"} {
		w := withSamples(t, "tables")
		w.write("rows.csv", strings.Replace(w.read("fea.csv"), "FEA1", name, 1))
		mentions(t, w.run(0, "init", "rows.csv").stderr, "Read 4 rows and 2 features")
	}
}

func TestInitPassesOverLastColumnsWithoutData(t *testing.T) {
	for _, remark := range []string{"checked", "", "7", "checked,"} {
		w := withSamples(t, "tables")
		text := strings.ReplaceAll(w.read("extra-column.csv"), "checked", remark)
		w.write("rows.csv", strings.Replace(text, "Remarks", "Remarks"+strings.Repeat(",More", strings.Count(remark, ",")), 1))
		mentions(t, w.run(0, "init", "rows.csv").stderr, `The target is column "price"`)
	}
}

func TestInitOffersToTakeAColumnAsCategories(t *testing.T) {
	w := withSamples(t, "tables")
	mentions(t, w.run(2, "init", "factor.csv").stderr, "--ignore cylinders", "--categorical cylinders")
	if _, features := fitted(w, "factor.csv", "--categorical", "cylinders"); !slices.Contains(features, "cylinders=rotary") {
		t.Error(features)
	}
}

func TestLabelsThatNoSpreadsheetEvaluates(t *testing.T) {
	w := withSamples(t, "tables")
	notes, _ := fitted(w, "plus-minus.csv")
	mentions(t, notes, "+ is +1")
	requireCells(t, predictions(w, "out", "plus-minus.csv"), "+", "-", "+", "-", "+", "-")

	w.write("her2.csv", strings.NewReplacer("+", "HER2+", "-", "HER2-").Replace(w.read("plus-minus.csv")))
	mentions(t, w.run(0, "init", "her2.csv").stderr, "HER2+ is +1")

	w = withSamples(t, "tables")
	fitted(w, "single-quotes.csv")
	requireCells(t, predictions(w, "out", "single-quotes.csv"), "'no'", "'yes'", "'yes'", "'no'", "'no'", "'yes'")
}

func TestARFFWeightsAreNamed(t *testing.T) {
	w := withSamples(t, "tables")
	w.write("weighted.arff", w.read("na-label.arff")+"0.3,EU, {5}\n")
	mentions(t, w.run(2, "init", "weighted.arff").stderr, "line 11", "instance weight")
}

func TestIndicesAndClocksOfLogs(t *testing.T) {
	w := withSamples(t, "logs")
	rest := "[1.5, 2]\n[1.25, 4]\n[1.125, 8]\n[1.0625, 16]\n"
	w.write("nan.jsonl", "[NaN, 1]\n"+rest)
	w.write("null.jsonl", "[ null , 1]\n"+rest)
	for args, want := range map[string]struct {
		terms int
		limit float64
	}{
		"range-index.parquet --index step": {8, 1}, // 1 + 100/step
		"mlflow-loss --index 3":            {12, 0.3},
		"nan.jsonl --index 2":              {4, 1},
		"null.jsonl --index 2":             {4, 1},
	} {
		var got struct {
			Terms int
			Limit []float64
		}
		printed := w.run(0, append([]string{"extrapolate", "--json"}, strings.Fields(args)...)...)
		err := json.Unmarshal([]byte(printed.stdout), &got)
		if err != nil || got.Terms != want.terms || len(got.Limit) != 1 || math.Abs(got.Limit[0]-want.limit) > 1e-6 {
			t.Errorf("%s: got %+v, %v; want %+v", args, got, err, want)
		}
	}
}
