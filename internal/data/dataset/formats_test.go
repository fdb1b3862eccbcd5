package dataset

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"richex/internal/config"
	"richex/internal/data/npy"
	"richex/internal/data/sequence"
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// A randomTable has numbers, with NaN for a missing one. Its columns of categories hold small whole numbers.
type randomTable struct {
	rows        [][]float64
	names       []string
	categorical map[int]bool
	target      int
	word        string // how formats that have words spell the category %v
}

func drawTable(rng *rand.Rand) randomTable {
	rows, cols := 5+rng.IntN(40), 2+rng.IntN(8)
	if rng.IntN(8) == 0 {
		rows = 9000 // several blocks, pieces and row groups
	}
	t := randomTable{categorical: map[int]bool{}, target: rng.IntN(cols), word: "%v"}
	withCategories, gaps := rng.IntN(2) == 0, 0.05*float64(rng.IntN(2))
	for j := range cols {
		t.names = append(t.names, fmt.Sprint("c", j))
		t.categorical[j] = withCategories && j != t.target && rng.IntN(3) == 0
	}
	for i := range rows {
		row := make([]float64, cols)
		for j := range row {
			switch {
			case i > 1 && j > 0 && rng.Float64() < gaps:
				row[j] = math.NaN()
			case t.categorical[j]:
				row[j] = float64(rng.IntN(4))
			case i < 2 || rng.IntN(3) > 0:
				row[j] = rng.NormFloat64() * math.Pow10(rng.IntN(40)-20)
			}
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// lines writes each row with a format that takes its joined cells. cell takes the column and the value's text.
func (t randomTable) lines(format, separator, missing string, cell func(j int, text string) string) string {
	var out strings.Builder
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for j, v := range row {
			text := fmt.Sprint(v)
			if math.IsNaN(v) {
				text = missing
			} else if t.categorical[j] && t.word != "%v" {
				text = strconv.Quote(fmt.Sprintf(t.word, v))
			}
			cells[j] = cell(j, text)
		}
		fmt.Fprintf(&out, format, strings.Join(cells, separator))
	}
	return out.String()
}

func (t randomTable) parquet(rng *rand.Rand) string {
	group := parquet.Group{}
	for j, name := range t.names {
		group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		if t.categorical[j] && t.word == "%v" {
			group[name] = parquet.Optional(parquet.Encoded(parquet.Int(32), &parquet.DeltaBinaryPacked))
		} else if t.categorical[j] {
			group[name] = parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
		}
	}
	codec := []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Zstd}[rng.IntN(3)]
	var file bytes.Buffer
	w := parquet.NewWriter(&file, parquet.NewSchema("t", group), parquet.Compression(codec), parquet.MaxRowsPerRowGroup(4000))
	for _, row := range t.rows {
		values := make(parquet.Row, len(row))
		for j, v := range row {
			switch {
			case math.IsNaN(v):
				values[j] = parquet.NullValue().Level(0, 0, j)
			case !t.categorical[j]:
				values[j] = parquet.DoubleValue(v).Level(0, 1, j)
			case t.word == "%v":
				values[j] = parquet.Int32Value(int32(v)).Level(0, 1, j)
			default:
				values[j] = parquet.ValueOf(fmt.Sprintf(t.word, v)).Level(0, 1, j)
			}
		}
		if _, err := w.WriteRows([]parquet.Row{values}); err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return file.String()
}

// tables writes the formats that name their columns.
func (t randomTable) tables(rng *rand.Rand) map[string]string {
	plain := func(_ int, text string) string { return text }
	comma := func(_ int, text string) string { return strings.Replace(text, ".", ",", 1) }
	keyed := func(j int, text string) string { return fmt.Sprintf("%q: %s", t.names[j], text) }
	arff := "@relation r\n"
	for j, name := range t.names {
		arff += "@attribute " + name + map[bool]string{true: " string\n", false: " numeric\n"}[t.categorical[j]]
	}
	return map[string]string{
		"CSV":        strings.Join(t.names, ",") + "\n" + t.lines("%s\n", ",", "", plain),
		"semicolons": strings.Join(t.names, ";") + "\r\n" + t.lines("%s\r\n", ";", "NA", comma),
		"TSV, gzip":  gzipped(strings.Join(t.names, "\t") + "\n" + t.lines("%s\n", "\t", "NaN", plain)),
		"ARFF":       arff + "@data\n" + t.lines("%s\n", ",", "?", plain),
		"JSON Lines": t.lines("{%s}\n", ", ", "null", keyed),
		"Parquet":    t.parquet(rng),
	}
}

// arrays writes the dense formats of NumPy.
func (t randomTable) arrays() map[string]string {
	rows, cols := len(t.rows), len(t.names)
	flat, byColumn := slices.Concat(t.rows...), []float64{}
	for j := range cols {
		for _, row := range t.rows {
			byColumn = append(byColumn, row[j])
		}
	}
	fortran := edited(array(npy.Float64, []int{rows, cols}, byColumn...), "False", "True")
	return map[string]string{
		".npy": array(">f8", []int{rows, cols}, flat...), "Fortran": fortran, ".npy, gzip": gzipped(fortran), ".npz": npz("m", fortran),
		"appended": array(npy.Float64, []int{2, cols}, flat[:2*cols]...) + array(npy.Float64, []int{rows - 2, cols}, flat[2*cols:]...),
	}
}

// sparse writes SciPy's formats.
func (t randomTable) sparse() map[string]string {
	var row, col, values []float64
	starts := []float64{0}
	for i := range t.rows {
		for j, v := range t.rows[i] {
			if v != 0 {
				row, col, values = append(row, float64(i)), append(col, float64(j)), append(values, v)
			}
		}
		starts = append(starts, float64(len(values)))
	}
	shape, data := vector(float64(len(t.rows)), float64(len(t.names))), vector(values...)
	return map[string]string{
		"CSR": npz("format", layoutName("csr"), "shape", shape, "data", data, "indptr", vector(starts...), "indices", vector(col...)),
		"COO": npz("format", layoutName("coo"), "shape", shape, "data", data, "row", vector(row...), "col", vector(col...)),
	}
}

func (t randomTable) libsvm() string {
	var out strings.Builder
	for _, row := range t.rows {
		fmt.Fprint(&out, row[t.target])
		for j, v := range slices.Delete(slices.Clone(row), t.target, t.target+1) {
			if v != 0 {
				fmt.Fprintf(&out, " %d:%v", j+1, v)
			}
		}
		fmt.Fprintln(&out)
	}
	return out.String()
}

// prepared is what Load must give: the complete rows, with a column for each category, and the target last.
func (t randomTable) prepared() (rows [][]float64) {
	complete := slices.DeleteFunc(slices.Clone(t.rows), func(row []float64) bool {
		for j, v := range row {
			if math.IsNaN(v) && !t.categorical[j] {
				return true
			}
		}
		return false
	})
	rows = make([][]float64, len(complete))
	for j := range t.names {
		for _, category := range []string{"0", "1", "2", "3", "NaN"} {
			has := func(row []float64) bool { return fmt.Sprint(row[j]) == category }
			if t.categorical[j] && slices.ContainsFunc(complete, has) {
				for i, row := range complete {
					rows[i] = append(rows[i], map[bool]float64{true: 1}[has(row)])
				}
			}
		}
		for i := 0; !t.categorical[j] && j != t.target && i < len(rows); i++ {
			rows[i] = append(rows[i], complete[i][j])
		}
	}
	for i, row := range complete {
		rows[i] = append(rows[i], row[t.target])
	}
	return rows
}

// Every format gives the table's own values to training, to prediction and as a sequence.
func TestRandomTablesReadAlikeInEveryFormat(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 24))
		drawn := drawTable(rng)
		spec := config.Data{Target: fmt.Sprint(drawn.target + 1), Missing: "drop"}
		for j := range drawn.names {
			if drawn.categorical[j] {
				spec.Categorical = append(spec.Categorical, fmt.Sprint(j+1))
			}
		}
		files := drawn.arrays()
		if spec.Categorical == nil {
			maps.Copy(files, drawn.sparse())
			files["LIBSVM"] = drawn.libsvm()
		} else if seed%2 == 0 {
			drawn.word = "A%v, or so" // it sorts before NA, as numbers do
		}
		maps.Copy(files, drawn.tables(rng))
		want := drawn.prepared()
		for format, content := range files {
			spec := spec
			spec.File = save(t, content)
			if format == "LIBSVM" {
				spec.Target = ""
			}
			d, err := Load(t.Context(), spec, Options{Pool: pool})
			if err != nil || !reflect.DeepEqual(rowsOf(d), want) {
				t.Fatalf("seed %d, %s: the training rows differ, %v", seed, format, err)
			}
			a, _, err := d.Schema.Read(t.Context(), spec, pool)
			if err != nil {
				t.Fatalf("seed %d, %s: %v", seed, format, err)
			}
			var targets []float64
			for _, row := range drawn.rows {
				targets = append(targets, row[drawn.target])
			}
			again := slices.DeleteFunc(rowsOf(&Dataset{A: a, B: targets}), func(row []float64) bool { return !kernel.AllFinite(row) })
			if !reflect.DeepEqual(again, want) {
				t.Fatalf("seed %d, %s: the rows to predict differ", seed, format)
			}
			if len(want) == len(drawn.rows) && spec.Categorical == nil && !isSparse(a) && format != "appended" {
				requireTerms(t, spec.File, drawn.rows)
			}
		}
	}
}

func requireTerms(t *testing.T, path string, want [][]float64) {
	s, err := sequence.Open(t.Context(), sequence.Request{Paths: []string{path}, Index: sequence.NoIndex}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for i, row := range want {
		term := make([]float64, len(row))
		if err := s.Read(i, term); err != nil || !slices.Equal(term, row) {
			t.Fatalf("term %d is %v, want %v; %v", i, term, row, err)
		}
	}
}
