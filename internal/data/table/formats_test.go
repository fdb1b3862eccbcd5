package table

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"richex/internal/system/parallel"
)

// readSome reads the columns that are wanted, from a file named data.txt.
func readSome(content string, mode Mode, options Options, pool *parallel.Pool, unwanted func(int, Column) bool) (*Table, error) {
	folder, err := os.MkdirTemp("", "richex-test")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "data.txt")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		return nil, err
	}
	var t *Table
	err = With(context.Background(), path, options, func(s *Source) (err error) {
		if s.Listed == nil {
			return errors.New("it is no table")
		}
		t, err = s.Read(context.Background(), Selection{Uses: s.Skipping(unwanted), Mode: mode}, pool)
		return err
	})
	return t, err
}

// readAs reads every column that can be, and returns the cells as text, a row between bars.
func readAs(content string, mode Mode, options Options, pool *parallel.Pool) (cells, notes string, err error) {
	t, err := readSome(content, mode, options, pool, func(_ int, c Column) bool { return c.Opaque != "" })
	if err != nil {
		return "", "", err
	}
	var names []string
	for j := range t.Dense().Cols {
		names = append(names, t.Column(j).Name)
	}
	rows := []string{strings.Join(names, ",")}
	for i := range t.Rows() {
		_, values := t.Row(i)
		var row []string
		for j, v := range values {
			if code, isWord := WordCode(v); isWord {
				row = append(row, t.Words[j].Words[code])
			} else {
				row = append(row, fmt.Sprint(v))
			}
		}
		rows = append(rows, strings.Join(row, ","))
	}
	return strings.Join(rows, "|"), strings.Join(t.Notes, " "), nil
}

type parquetRow struct {
	X    *float64 `parquet:"x,optional"`
	Town string   `parquet:"town,dict"`
	N    uint32   `parquet:"n"`
	Cost int64    `parquet:"cost,decimal(2:18)"`
	OK   bool     `parquet:"ok"`
	Day  int32    `parquet:"day,date"`
	List []int32  `parquet:"list,list"`
}

func parquetOf[Row any](t testing.TB, rows []Row) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(3000), parquet.PageBufferSize(5000)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func smallParquet(t testing.TB) string {
	return parquetOf(t, []parquetRow{{new(1.5), "Oslo", 4e9, -1250, true, 1, []int32{1, 2}}, {Town: "Rome"}})
}

const arffSample = "% made up\n@RELATION 'a b'\n@attribute 'floor area' REAL\n@attribute town{'San José',Oslo}\n" +
	"@attribute sold date 'yyyy'\n@data\n1.5, 'San José',2020\n% 9,9\n?\t\"O\\\"slo, N\" 2021 % why\n"

func TestCellsAndNotes(t *testing.T) {
	for _, c := range []struct {
		content     string
		mode        Mode
		cells, note string
	}{
		{"a,b,c\n\"$1,650\",2.5%,-€3\n($2.50),-1 %,4 €\n$ -,0,€-5\n", Strict, "a,b,c|1650,2.5,-3|-2.5,-1,4|0,0,-5", "percent"},
		{"a;b\n1.650 €;USD 7\n2.400 €;USD 8\n", Strict, "a,b|1650,7|2400,8", "currency"},
		{"a;t;u;b\n1,5;Oslo;N;2,25\n3,5;Rome;S;4,5\n", Mixed, "a,t,u,b|1.5,Oslo,N,2.25|3.5,Rome,S,4.5", "decimal"},
		{"1,5\tOslo\tN\t2,25\n3,5\tRome\tS\t4,5\n", Mixed, ",,,|1.5,Oslo,N,2.25|3.5,Rome,S,4.5", "decimal"},
		{"id,tags,y\n1,3;x;v;5,0\n2,4;z;w;6,1\n", Mixed, "id,tags,y|1,3;x;v;5,0|2,4;z;w;6,1", ""},
		{"1,3;5,0.5\n2,4;6,1.5\n", Mixed, ",,|1,3;5,0.5|2,4;6,1.5", ""},
		{"a,b\nA5,1\nKX 7730,(5)\n", Mixed, "a,b|A5,1|KX 7730,(5)", ""},

		{"n,x\n1,2\n3,4\n\nTOTAL:,6\nAverage,3\nMax,4\n", Strict, "n,x|1,2|3,4", "3 lines of totals"},
		{"n,x\nAnn,2\nMax,4\n", Mixed, "n,x|Ann,2|Max,4", ""},
		{"q,x\nAverage,2\nGood,4\nAverage,5\n", Mixed, "q,x|Average,2|Good,4|Average,5", ""},
		{"r,x\nN,1\nN,2\nN Total,3\nS,4\nSubtotal,4\nGrand Total,7\n", Mixed, "r,x|N,1|N,2|S,4", "line 4"},

		{"hex,x\n#ff0000,1\n#00ff00,2\n# a, remark\n", Mixed, "hex,x|#ff0000,1|#00ff00,2", ""},
		{"#7,0.5\n8,1.5\n# 9,2.5\n", Mixed, ",|#7,0.5|8,1.5", "Skipped 1 line with # in front (line 3)"},
		{"a,b\n1.5,2\n#9,9\n3,4\n", Strict, "a,b|1.5,2|3,4", "Skipped 1 line with #"},
		{"a,b\n1,2\na,b\r\n3,4\n", Strict, "a,b|1,2|3,4", "header comes again (line 3)"},
		{"a,b,c\nm,,kg\n1,2,3\n", Strict, "a,b,c|1,2,3", "units"},
		{"a,b\n[m],[kg]\n1,2\n", Strict, "a,b|1,2", "units"},
		{"a b\n7 1.5 2\n3 2.5 4\n", Strict, ",a,b|7,1.5,2|3,2.5,4", ""},

		{"p,x,s\ne,x,t\np,b,s\n", Mixed, ",,|p,x,s|e,x,t|p,b,s", "data.header: true"},
		{"a,b,c\nlow,5more,x\nlow,2,y\nhigh,3,x\nlow,4,y\n", Mixed, "a,b,c|low,5more,x|low,2,y|high,3,x|low,4,y", ""},
		{"at,c\n12 High St,red\n7 Low St,blue\n", Mixed, "at,c|12 High St,red|7 Low St,blue", ""},
		{"0\n1\n1.5\n", Strict, "|0|1|1.5", "data.header: true"},
		{"0,1,2\n1,0.5,3\n2,0.2,4\n", Strict, ",,|0,1,2|1,0.5,3|2,0.2,4", ""},
		{"a,b\n\xe9,1\n\xe8,2\ne\u0301,3\n", Mixed, `a,b|\xe9,1|\xe8,2|é,3`, "data.encoding: latin1"},

		{"a\n\"\"\n1\n\n2\n", Log, "a||1|2", ""},
		{"a,b\n1,2\n,\n3,4\n5", Log, "a,b|1,2|,|3,4", "incomplete (line 5)"},
		{"# Time f(p v)\n1\t((1 2) (3 4))\n2\t((5 6) (7 8))\n", Log, "Time,,,,|1,1,2,3,4|2,5,6,7,8", ""},

		{arffSample, Mixed, `floor area,town|1.5,San José|,O"slo, N`, ""},
		{`{"k":1,"e":{"x":[1,2]}}` + "\n\n" + `{"s":"NaN \"a\"\n","k":NaN,"e":null}` + "\n{\"k\":", Log,
			`k,e.x.1,e.x.2,s,e|1,1,2,,|NaN,,,NaN "a",`, "incomplete (line 4)"},
		{smallParquet(t), Mixed, "x,town,n,cost,ok|1.5,Oslo,4e+09,-12.5,true|,Rome,0,0,false", ""},
		{gzipped(smallParquet(t)), Mixed, "x,town,n,cost,ok|1.5,Oslo,4e+09,-12.5,true|,Rome,0,0,false", ""},
	} {
		cells, notes, err := readAs(c.content, c.mode, Options{}, nil)
		if err != nil || cells != c.cells || !strings.Contains(notes, c.note) {
			t.Errorf("%.80q gives %s (%s), %v; want %s (%s)", c.content, cells, notes, err, c.cells, c.note)
		}
	}
}

func TestOptionsSettleTheHeaderAndTheEncoding(t *testing.T) {
	for want, c := range map[string]struct {
		content string
		options Options
	}{
		",,|0,1,2|5,1,7": {"0,1,2\n5,1,7\n", Options{Header: new(false)}},
		"7,3|5.5,1":      {"A title\n7,3\n5.5,1\n", Options{Header: new(true)}},
		"é,b|5,1":        {"\xe9,b\n\x805,1\n", Options{Encoding: "windows-1252"}},
	} {
		if cells, _, err := readAs(c.content, Strict, c.options, nil); cells != want {
			t.Errorf("%q gives %s, %v; want %s", c.content, cells, err, want)
		}
	}
}

func TestOtherRefusals(t *testing.T) {
	const arff = "@relation r\n@attribute a real\n"
	for content, want := range map[string]string{
		"a,b\n$1,2\n€3,4\n":   "both $ and €",
		"a,b\n5%,2\n0.07,4\n": "with and without %",
		arff:                  "no @data",
		arff + "@attribute b relational\n@data\n":   "line 3: the attribute",
		arff + "@data\n1\n{0 2}\n":                  "line 5: the rows are sparse",
		"{\"a\":1}\n{\"a\"\n{\"a\":3}\n":            "line 2: it is not valid JSON",
		"{\n  \"a\": 1\n}\n":                        "read_json",
		"# run 1\n{\"a\":1}\n{\"a\":3}\n":           "line 1: it is not valid JSON",
		"{\"a\":1}\n{\"a\":-Infinity}\n":            `line 2: column "a" holds "-Infinity"`,
		"a,b\n1,x\x00\n":                            "line 2 has a NUL byte",
		"[[1,2],[3,4]]":                             "read_json",
		smallParquet(t)[:200]:                       "cut off",
		smallParquet(t):                             `row 2: column "x" holds ""`,
		"MATLAB 5.0 MAT-file\x00":                   "loadmat",
		"\x89HDF\r\n\x1a\n\x00":                     "h5py",
		"\x80\x04\x95\x00":                          "read_pickle",
		"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\x00":      "torch.load",
		"\xd0\xcf\x11\xe0\x00":                      "read_excel",
		gzipped("X\n\x00\x00\x00\x03"):              "readRDS",
		strings.Repeat("\x00", 23) + "brain.Event:": "TensorBoard",
	} {
		if _, _, err := readAs(content, Strict, Options{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %s", content, err, want)
		}
	}
}

func TestArchivesAreNamedByTheirMembers(t *testing.T) {
	for member, want := range map[string]string{"xl/workbook.xml": ".xlsx", "model/data.pkl": ".pt", "a.csv": "unzip"} {
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		if _, err := w.Create(member); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		copies := t.TempDir()
		t.Setenv("TMPDIR", copies)
		if _, _, err := readAs(gzipped(packed.String()), Strict, Options{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", member, err)
		}
		if left, _ := os.ReadDir(copies); len(left) > 0 {
			t.Error("the copy is left behind")
		}
	}
}

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimitsAreRefusedEarly(t *testing.T) {
	for want, content := range map[string]string{
		"different keys": repeated(100_000, "{\"key %d\":1}\n"),
		"16 levels":      strings.Repeat("[", 100) + strings.Repeat("]", 100) + "\n[1]\n",
		"bytes in a key": `{"` + strings.Repeat("k", 1e5) + `":[` + strings.Repeat("1,", 1e5) + "1]}\n{}\n",
		"(2^20) columns": "@relation r\n" + strings.Repeat("@attribute a real\n", MaxColumns+1),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := readAs(content, Log, Options{}, nil)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || spent > 600e6 {
			t.Errorf("%v after %d bytes, want %s", err, spent, want)
		}
	}
}

func TestLongFilesOfEveryFormatAgree(t *testing.T) {
	type record struct {
		Word string   `parquet:"word,dict"`
		X    *float64 `parquet:"x,optional"`
	}
	var records []record
	var csv, jsonl strings.Builder
	for i := range 60_000 {
		r, x := record{Word: fmt.Sprint("w", i*i%(1+i/9))}, "null"
		if i%7 != 3 {
			r.X = new(math.Sqrt(float64(i)))
			x = fmt.Sprint(*r.X)
		}
		records = append(records, r)
		fmt.Fprintf(&csv, "%s,%s\n", r.Word, strings.TrimPrefix(x, "null"))
		fmt.Fprintf(&jsonl, "{\"word\":%q,\"x\":%s}\n", r.Word, x)
	}
	want := "word,x|" + strings.ReplaceAll(strings.TrimSpace(csv.String()), "\n", "|")
	pool := parallel.New(3)
	defer pool.Close()
	for name, content := range map[string]string{
		"csv":     "word,x\n" + csv.String() + "Total,1\nMean,2\n",
		"arff":    "@relation r\n@attribute word string\n@attribute x real\n@data\n" + csv.String(),
		"jsonl":   jsonl.String(),
		"parquet": parquetOf(t, records),
	} {
		if cells, _, err := readAs(content, Mixed, Options{}, pool); cells != want {
			t.Errorf("%s gives %.80s, %v", name, cells, err)
		}
	}
}

// fuzzCells requires that every cell of what is read has a number or a word.
func fuzzCells(f *testing.F, prefix string, seeds ...string) {
	for i, seed := range seeds {
		f.Add(strings.TrimPrefix(seed, prefix), uint8(i+1))
	}
	f.Fuzz(func(t *testing.T, content string, mode uint8) {
		if cells, _, err := readAs(prefix+content, []Mode{Strict, Mixed, Log}[mode%3], Options{}, nil); err == nil && !strings.Contains(cells, "|") {
			t.Errorf("no row and no error: %q", cells)
		}
	})
}

func FuzzWords(f *testing.F) {
	fuzzCells(f, "", "a,b\n#1,$2\nx,3%\nTotal,\n", "# Time p\n0 N/A\n1 (2 3)\n\"\"\n", "a;b\nm;\nx;y\nx;z\na;b\n")
}
func FuzzARFF(f *testing.F)      { fuzzCells(f, "@relation r\n", arffSample) }
func FuzzJSONLines(f *testing.F) { fuzzCells(f, `{"`, `{"a":[1,NaN],"b":"x"}`+"\n"+`{"c":{"d":null}}`) }
func FuzzParquet(f *testing.F)   { fuzzCells(f, parquetMagic, smallParquet(f)) }
