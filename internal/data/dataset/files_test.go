package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"richex/internal/config"
	"richex/internal/data/npy"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

func TestWhatFilesHold(t *testing.T) {
	nan, drop := math.NaN(), config.Data{Missing: "drop"}
	for _, c := range []struct {
		content    string
		spec       config.Data
		opts       Options
		rows, note string
	}{
		{content: "1 0:1\n-1 1:2", rows: "[[1 0 1] [0 2 -1]]", note: "Indices count from 0"},
		{content: "# top\n3 qid:7 3:1 1:2 # why\n\n4\r\n+5\t2:-.5e1 \n", rows: "[[2 0 1 3] [0 0 0 4] [0 -5 0 5]]", note: "3 rows and 3 features from rows.DAT"},
		{content: gzipped("\ufeff1 2:3\r\n"), rows: "[[0 3 1]]"},
		{content: "1 1:1 9:nan\n2 1:2\n? 1:3\n", spec: drop, rows: "[[2 2]]", note: "Left out 2 rows"},
		{content: "+1 1:1\n-1 1:2\n1.0 1:3", opts: classify, rows: "[[1 1] [2 -1] [3 1]]", note: "1 is +1 (2 rows); -1 is -1 (1 row)"},
		{content: "0 1:1\n1 1:2\n-0 1:3", opts: classify, rows: "[[1 -1] [2 1] [3 -1]]", note: "1 is +1 (1 row); 0 is -1"},
		{content: "4 1:1\n2 1:2", opts: classify, rows: "[[1 1] [2 -1]]", note: "4 is +1"},
		{content: "9 1:1\n10 1:2", opts: classify, rows: "[[1 -1] [2 1]]", note: "10 is +1"},
		{content: "M 1:1\nR 1:2", opts: classify, rows: "[[1 -1] [2 1]]", note: "R is +1"},
		{content: "1,R\n2,M\n3, \"R\"", opts: classify, rows: "[[1 1] [2 -1] [3 1]]", note: "The target is column 2"},
		{content: "0,1,2,kind\n.5,0,0,R\n1,1,1,M", opts: classify, rows: "[[0.5 0 0 1] [1 1 1 -1]]", note: "Line 1 is taken as the header"},
		{content: "Exported at 10:30\nx;y\n1;2\n", rows: "[[1 2]]", note: "line 1 is taken as a title"},
		{content: "1,R\n2,M", spec: config.Data{Positive: "m"}, opts: classify, rows: "[[1 -1] [2 1]]", note: "M is +1"},
		{content: "1,+\n2,-\n3,?", spec: drop, opts: classify, rows: "[[1 1] [2 -1]]"},
		{content: "x,y\n1,1\n2,2\n3,3", spec: config.Data{Positive: "2.0"}, opts: classify, rows: "[[1 -1] [2 1] [3 -1]]", note: "1, 3 are -1 (2 rows)"},
		{content: "id,y,x,when\nann,1,2,2020-01-01 12:30\nbob,3,4,\n", spec: config.Data{Target: "Y", Ignore: []string{"id", "4"}}, rows: "[[2 1] [4 3]]", note: `Left out column "id", column "when"`},
		{content: "x,y,note\n1,2,ok\n", spec: config.Data{Ignore: []string{"note"}}, rows: "[[1 2]]", note: `The target is column "y"`},
		{content: "a,b,c\n1,NA,3\n4,5,\n7,8,9\n", spec: drop, rows: "[[7 8 9]]", note: "Left out 2 rows with missing values"},
		{content: array(npy.Float32, []int{2, 2}, 0.5, 1, 2, 3), rows: "[[0.5 1] [2 3]]"},
		{content: gzipped(array(">i2", []int{2, 2}, -1, 1, 2, 3)), rows: "[[-1 1] [2 3]]"},
		{content: edited(array(npy.Float64, []int{2, 3}, 1, 4, 2, 5, 3, 6), "False", "True"), rows: "[[1 2 3] [4 5 6]]"},
		{content: array(npy.Float64, []int{2, 4}, 1, 2, nan, 4, nan, 6, 7, 8), spec: config.Data{Target: "2", Ignore: []string{"3"}, Missing: "drop"}, rows: "[[1 4 2]]"},
	} {
		c.spec.File = save(t, c.content)
		d := load(t, c.spec, c.opts)
		if rows := fmt.Sprint(rowsOf(d)); rows != c.rows {
			t.Errorf("%q gives %s, want %s", c.content, rows, c.rows)
		}
		mentions(t, strings.Join(d.Notes, " "), c.note)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	square := array(npy.Float64, []int{2, 2}, 1, 2, 3, 4)
	for _, c := range []struct {
		content string
		spec    config.Data
		opts    Options
		want    string // parts between bars
	}{
		{content: "1 1:1\n1 2:1 1:1 2:3", want: "line 2|index 2 appears twice"},
		{content: "1 1:1\n1,2 1:1", want: "line 2|several labels"},
		{content: "1 1:1\n 2:1 3:1", want: "line 2|no label"},
		{content: "1 1:1\n1 1:inf", want: "line 2|not a finite number"},
		{content: "1 1:1\n1 1:nan", want: "line 2|data.missing"},
		{content: "1 1:1\n1 2:1 3:", want: "line 2|feature 3"},
		{content: "1 1:1\n1 2:1 3", want: `line 2|"3" is not index:value`},
		{content: "1 -1:1", want: "line 1|from 0 up"},
		{content: "1 1:1\nyes 1:1\n0 1:1", opts: classify, want: `line 2|"yes"`},
		{content: "1 qid:1", want: "no row has a feature"},
		{content: "1 1:1", spec: config.Data{Target: "y"}, want: "remove data.target"},
		{content: "1 1:1\n1 1:2", opts: classify, want: "every row has the label 1"},
		{content: "1,a\n2,c\n3,b", opts: classify, want: "(a, b, c)|data.positive"},
		{content: "1,a\n2,b", spec: config.Data{Positive: "z"}, opts: classify, want: `"z"|a, b`},
		{content: "1,a\n2,b", want: "line 1|column 2|logistic"},
		{content: "x,town,y\n1,Oslo,2\n3,Rome,4", want: `line 2|"town"|data.ignore`},
		{content: "x,y\n1,2\n3,NA\n", want: `line 3|"y"|data.missing`},
		{content: "x,y,z\n1,2,3\n4,5\n6,7,8\n", spec: config.Data{Missing: "drop"}, want: "line 3|only 2"},
		{content: "x,y\n1,2\ninf,3\n", spec: config.Data{Missing: "drop"}, want: `line 3|"x"|not finite`},
		{content: "x,y\n1,\n2,\n", spec: config.Data{Missing: "drop"}, want: "each of its 2 rows"},
		{content: "x,y\n1,2", spec: config.Data{Target: "z"}, want: `data.target|"x", "y"`},
		{content: "x,y\n1,2", spec: config.Data{Target: "y", Ignore: []string{"y"}}, want: "also in data.ignore"},
		{content: "1\n2\n", want: "no feature beside the target"},
		{content: array(npy.Float64, []int{2}, 1, 2), want: "shape [2]"},
		{content: array(npy.Float64, []int{1, 1, 2}, 1, 2), want: "shape [1 1 2]"},
		{content: array(npy.Float64, []int{1, 2}, 1, math.NaN()), want: "row 1, column 2|data.missing"},
		{content: array(npy.Float64, []int{1, 2}, math.Inf(1), 1), spec: config.Data{Missing: "drop"}, want: "row 1, column 1 is +Inf"},
		{content: edited(square, "<f8", "|O"), want: "Python objects"},
		{content: square[:len(square)-1], want: "cut off"},
		{content: gzipped(square[:len(square)-1]), want: "cut off"},
		{content: gzipped(square)[:len(gzipped(square))-8] + "bad sum!", want: "damaged"},
	} {
		c.spec.File = save(t, c.content)
		refused(t, c.spec, c.opts, append(strings.Split(c.want, "|"), c.spec.File)...)
	}
}

func TestLimitsAreRefusedBeforeAllocating(t *testing.T) {
	square := array(npy.Float64, []int{2, 2}, 1, 2, 3, 4)
	endless := strings.Repeat(gzipped(strings.Repeat("1", 1<<20)), 2000)
	for want, spec := range map[string]config.Data{
		"line 1|2^27":            {File: save(t, gzipped("1 134217729:1\n")+endless)},
		"99999999999999999|2^27": {File: save(t, "1 99999999999999999999999:1\n")},
		"134217729 features":     {File: save(t, "1 0:1 134217728:1\n")},
		"line 2|longer":          {File: save(t, gzipped("1 1:1\n")+endless)},
		"memory|max-abs":         {File: save(t, strings.Repeat("1 134217728:1\n", 50_000)), Scale: "standard"},
		"cut off":                {File: save(t, edited(square, "(2, 2)", "(1000000000, 100000)"))},
		"array|memory":           {File: save(t, gzipped(edited(square, "(2, 2)", "(1000000000, 100000)")))},
		"999999999 features":     {File: save(t, gzipped(edited(square, "(2, 2)", "(1, 1000000000)")))},
		"data.synthetic|memory":  {Synthetic: &config.Synthetic{Samples: 1 << 30, Features: 1 << 27}},
		"data.synthetic|2^27":    {Synthetic: &config.Synthetic{Samples: 1, Features: 1<<27 + 1}},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		refused(t, spec, regress, strings.Split(want, "|")...)
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 200e6 {
			t.Errorf("%s: the refusal took %d bytes", want, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// threeFormats writes one random matrix, with the target last, as LIBSVM, CSV, and .npy in both orders.
func threeFormats(rows, cols int, density float64) (want [][]float64, files []string) {
	rng := rand.New(rand.NewPCG(3, 4))
	var svm, csv strings.Builder
	byColumn := make([]float64, rows*(cols+1))
	for i := range rows {
		row := make([]float64, cols+1)
		row[cols] = rng.NormFloat64()
		fmt.Fprint(&svm, row[cols])
		for j := range cols {
			if rng.Float64() < density {
				row[j] = rng.NormFloat64()
				fmt.Fprintf(&svm, " %d:%v", j+1, row[j])
			}
			fmt.Fprint(&csv, row[j], ",")
		}
		fmt.Fprintln(&svm)
		fmt.Fprintln(&csv, row[cols])
		for j, v := range row {
			byColumn[j*rows+i] = v
		}
		want = append(want, row)
	}
	shape := []int{rows, cols + 1}
	return want, []string{svm.String(), csv.String(), array(npy.Float64, shape, slices.Concat(want...)...), edited(array(npy.Float64, shape, byColumn...), "False", "True")}
}

func TestEveryFormatGivesTheSameMatrix(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	for _, density := range []float64{0.2, 0.8, 1} {
		want, files := threeFormats(6000, 22, density)
		var prepared *Dataset
		for i, content := range files {
			spec := config.Data{File: save(t, content)}
			d := load(t, spec, Options{Pool: pool})
			if _, sparse := d.A.(*matrix.Sparse); !reflect.DeepEqual(rowsOf(d), want) || sparse != (i == 0 && density == 0.2) {
				t.Fatalf("format %d at density %v differs, as a %T", i, density, d.A)
			}
			if d.Hash != load(t, spec, regress).Hash {
				t.Error("the hash depends on the workers")
			}
			spec.Scale, spec.BiasColumn, spec.TestFraction = "max-abs", true, 0.3
			d = load(t, spec, regress)
			if i == 0 {
				prepared = d
			} else if !reflect.DeepEqual(rowsOf(d), rowsOf(prepared)) || !reflect.DeepEqual(rowsOf(d.Test), rowsOf(prepared.Test)) {
				t.Fatalf("format %d at density %v is prepared differently", i, density)
			}
		}
	}
}

func TestHashFollowsTheNumbers(t *testing.T) {
	hash := func(content, test string) string {
		return load(t, config.Data{File: save(t, content), TestFile: save(t, test)}, regress).Hash
	}
	base := hash("1,2\n3,4", "5,6")
	if base != hash("x;y\n1,0;2\n3;4", "5 6") || base == hash("1,2\n3,5", "5,6") || base == hash("0,2\n3,4", "5,6") || base == hash("1,2\n3,4", "5,7") {
		t.Error("the hash is not that of the numbers")
	}
}

func TestTestFile(t *testing.T) {
	spec := func(train, test string) config.Data {
		return config.Data{File: save(t, train), TestFile: save(t, test)}
	}
	for _, c := range [][3]string{
		{"0 0:1\n1 2:1", "0 1:5", "[[1 0 0 -1] [0 0 1 1]] [[0 5 0 -1]]"},
		{"0 1:1\n1 1:2", "1 0:7 2:5", "[[0 1 0 -1] [0 2 0 1]] [[7 0 5 1]]"},
		{"x,y\n1,M\n2,R", "x;y\n3;R\n4;M", "[[1 -1] [2 1]] [[3 1] [4 -1]]"},
	} {
		if d := load(t, spec(c[0], c[1]), classify); fmt.Sprint(rowsOf(d), rowsOf(d.Test)) != c[2] {
			t.Error(c, rowsOf(d), rowsOf(d.Test))
		}
	}
	refused(t, spec("0 1:1\n1 1:2", "-1 1:1"), classify, "-1 is not among the training labels")
	refused(t, spec("1,2,3", "1,2"), regress, "1 feature, not 2")
	refused(t, spec("a,b,y\n1,2,3", "b,a,y\n1,2,3"), regress, `"b" in place of "a"`)
	refused(t, spec("a,y\n1,2", "a,z\n1,2"), regress, `"z" in place of "y"`)
	refused(t, spec("1,2", "1 1:2"), regress, "one format")
}

func TestLoadingHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, spec := range []config.Data{{File: save(t, "1,2\n3,x")}, {Synthetic: &config.Synthetic{Samples: 5, Features: 5}}} {
		if _, err := Load(ctx, spec, regress); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func TestPublicData(t *testing.T) {
	const folder = "../../../../shared/data"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public data sets are not beside the repository")
	}
	for name, want := range map[string]string{
		"heart_scale": "270 13", "a9a": "32561 123", "agaricus.txt.train": "6513 126", "winequality-red.csv": "1599 11", "sonar.csv": "208 60",
		"ionosphere.csv": "351 34", "airquality.csv": "111 5", "svmlight_classification.txt": "6 21", "svmlight_invalid_order.txt": "1 15",
	} {
		spec := config.Data{File: filepath.Join(folder, name)}
		if name == "airquality.csv" {
			spec.Target = "Ozone"
			refused(t, spec, regress, "line 6", "data.missing")
			spec.Missing = "drop"
		}
		if d := load(t, spec, Options{Classify: name == "sonar.csv" || name == "ionosphere.csv"}); fmt.Sprint(d.A.Dims()) != want {
			t.Errorf("%s is %s, want %s", name, fmt.Sprint(d.A.Dims()), want)
		}
	}
	refused(t, config.Data{File: folder + "/svmlight_invalid.txt"}, classify, "line 1", "python")
	refused(t, config.Data{File: folder + "/svmlight_multilabel.txt"}, classify, "line 2", "several labels")
}

// FuzzLoad covers the LIBSVM reader, and what follows any reader.
func FuzzLoad(f *testing.F) {
	for i, content := range []string{"1 qid:1 3:1e2 1:2 # c\n-1\r\n0 0:nan\n", "M 1:1\nR 2:1\n", "a,b\n1,M\n2,R\n", array(npy.Float16, []int{2, 2}, 1, 2, 3, 4)} {
		f.Add(content, uint8(37*i))
	}
	path := save(f, "")
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		spec := config.Data{File: path, BiasColumn: flags&1 != 0, TestFraction: float64(flags&2) / 5, Missing: []string{"refuse", "drop"}[flags>>2&1]}
		if flags&16 != 0 {
			spec.Categorical = []string{"1"}
		}
		d, err := Load(t.Context(), spec, Options{Classify: flags&8 != 0})
		if err != nil {
			return
		}
		checkSound(t, d)
	})
}

// checkSound requires what every problem relies on.
func checkSound(t *testing.T, d *Dataset) {
	for _, part := range d.parts() {
		rows, cols := part.A.Dims()
		if rows == 0 || cols == 0 || rows != len(part.B) || !kernel.AllFinite(part.B) {
			t.Fatal(rows, cols, part.B)
		}
		for i := range rows {
			columns, values := part.A.Row(i)
			if !kernel.AllFinite(values) || !slices.IsSorted(columns) || len(columns) > 0 && (columns[0] < 0 || int(slices.Max(columns)) >= cols) {
				t.Fatal(columns, values)
			}
		}
	}
}

func TestAnArraysHeaderAloneCostsNoMemoryForItsColumns(t *testing.T) {
	const columns = 10_000_000
	claimed := edited(array(npy.Float64, []int{1, 2}, 1, 2), "(1, 2)", fmt.Sprintf("(1, %d)", columns))
	spec := config.Data{File: save(t, gzipped(claimed)), Target: "1", Ignore: []string{"x3"}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refused(t, spec, regress, "cut off")
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 9*columns { // 8 a column are the matrix, which stays untouched
		t.Errorf("%d bytes were allocated", spent)
	}
}
