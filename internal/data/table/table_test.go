package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// named is a table with the names in its header.
type named struct {
	*matrix.Dense
	Names, Notes []string
}

func readText(text string, pool *parallel.Pool) (*named, error) {
	t, err := readSome(text, Strict, Options{}, pool, func(_ int, c Column) bool { return c.RowNames })
	if err != nil {
		return nil, err
	}
	read := &named{Dense: t.Dense(), Notes: t.Notes}
	for j := range read.Cols {
		if slices.ContainsFunc(t.heading.Listed, func(c Column) bool { return c.Name != "" }) {
			read.Names = append(read.Names, t.Column(j).Label())
		}
	}
	return read, nil
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func xzipped(text string) string {
	var packed bytes.Buffer
	w, _ := xz.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func utf16(order unicode.Endianness, text string) string {
	text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return text
}

const clean = "a,b,c\n1.5,-2,3\n4,0.25,6000\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	named := map[string]string{
		"clean":                      clean,
		"semicolons":                 "a;b;c\n1.5;-2;3\n4;0.25;6000\n",
		"decimal commas":             "a;b;c\n1,5;-2;3\n4;0,25;6000\n",
		"quoted decimal commas":      "a,b,c\n\"1,5\",-2,3\n4,\"0,25\",6000\n",
		"tabs, decimal commas":       "a\tb\tc\n1,5\t-2\t3\n4\t0,25\t6.000\n",
		"thousands":                  "a,b,c\n1.5,−2,3\n4,0.25,\"6,000\"\n",
		"spaced thousands":           "a;b;c\n1,5;-2;3\n4;0,25;6 000\n",
		"aligned":                    "    a     b     c\n  1.5    -2     3 \n    4  0.25  6000\n",
		"aligned by tabs":            "a\tb\tc\n1.5\t\t-2\t3\n4\t0.25\t\t\t6000\n",
		"spaces round commas":        "a , b , c\n1.5 , -2 , 3\n4, 0.25, 6e3\n",
		"quotes":                     "\"a\",\"b\",\"c\"\n\"1.5\",\"-2\",\"3\"\n\"4\",\" 0.25\",\"6000\"\n",
		"CRLF":                       strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                         strings.ReplaceAll(clean, "\n", "\r"),
		"CRCRLF":                     strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"byte-order mark":            "\ufeff" + clean,
		"UTF-16":                     utf16(unicode.LittleEndian, clean),
		"big-endian UTF-16":          utf16(unicode.BigEndian, clean),
		"empty rows":                 "\na,b,c\n\n1.5,-2,3\n,,\n  \n\"\",\"\",\"\"\n4,0.25,6000\n\n\n",
		"titles":                     "Trial 7, second try\nDate:,2024\n\n" + clean,
		"title with a time":          "Exported 2024-01-05 10:30\n" + clean,
		"title as wide as the table": "Experiment 12 again\na b c\n1.5 -2 3\n4 0.25 6000\n",
		"padded title":               "Results;;\na;b;c\n1.5;-2;3\n4;0.25;6000\n",
		"title over aligned":         "Run 3 of 12\na b c\n1.5 -2 3\n4 0.25 6000\n",
		"Excel's hint":               "sep=;\na;b;c\n1,5;-2;3\n4;0,25;6000\n",
		"comments":                   "# made by hand\na,b,c\n1.5,-2,3\n#9,9,9\n4,0.25,6000\n# end",
		"numpy.savetxt":              "# a b c\n1.5e+00 -2.0e+00 3.0e+00\n4.0e+00 2.5e-01 6.0e+03\n",
		"no final newline":           strings.TrimSpace(clean),
		"trailing separators":        "a,b,c\n1.5,-2,3,\n4,0.25,6000,\n",
		"empty first column":         ",a,b,c,,\n,1.5,-2,3,,\n,4,0.25,6000,,\n",
		"pandas' index":              ",a,b,c\n0,1.5,-2,3\n1,4,0.25,6000\n",
		"R's write.table":            "\"a\" \"b\" \"c\"\n\"7\" 1.5 -2 3\n\"3\" 4 0.25 6000\n",
		"printed data frame":         "     a     b     c\n0  1.5    -2     3\n1    4  0.25  6000\n",
		"line break in a name":       "\"\",a,b,c\n\"one\n\"\"1\"\"\",1.5,-2,3\n#2,4,0.25,6000\n",
		"gzip":                       gzipped(clean),
		"xz of UTF-16":               xzipped(utf16(unicode.LittleEndian, clean)),
		"bzip2":                      "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xaa\x5e\xba\x5e\x00\x00\x0c\x59\x00\x00\x10\x00\x07\x7f\x00\x38\x00\x20\x00\x22\x9e\x89\x90\xf5\x3c\xa1\x00\x00\x1f\x2c\x93\x09\xf6\xd0\x80\xfc\x9d\x4c\x19\x91\x8f\x8b\xb9\x22\x9c\x28\x48\x55\x2f\x5d\x2f\x00",
	}
	unnamed := map[string]string{
		"no header":              "1.5,-2,3\n4,0.25,6000\n",
		"title, no header":       "My data\n1.5,-2,3\n4,0.25,6000\n",
		"comment, no header":     "# x and y\u00a0and z too\n1.5 -2 3\n4 0.25 6000\n",
		"spaces, decimal commas": "1,5 -2,0 3,0\n4,0 0,25 6000,0\n",
	}
	for names, files := range map[string]map[string]string{"a b c": named, "": unnamed} {
		for name, text := range files {
			got, err := readText(text, nil)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got.Rows != 2 || !slices.Equal(got.Data, []float64{1.5, -2, 3, 4, 0.25, 6000}) || strings.Join(got.Names, " ") != names {
				t.Errorf("%s: %+v", name, got)
			}
		}
	}
}

func TestHeadersAndNarrowTables(t *testing.T) {
	for text, want := range map[string]string{
		"1\n0.5\n\n0.25":                       `[] 3 [1 0.5 0.25]`,
		"7":                                    `[] 1 [7]`,
		"Partial sums, by hand\nsum\n1\n2\n":   `["sum"] 2 [1 2]`,
		"partial sum\n1\n2\n":                  `["partial sum"] 2 [1 2]`,
		"sum\n1\n1,25\n1,5\n":                  `["sum"] 3 [1 1.25 1.5]`,
		"1,5\n1,05\n":                          `[] 2 [1.5 1.05]`,
		"1,5\n2,25\n":                          `[] 2 [1 5 2 25]`,
		"1,250;2\n3,500;4\n":                   `[] 2 [1.25 2 3.5 4]`,
		"0,1,2\n0.5,1,7\n":                     `["0" "1" "2"] 1 [0.5 1 7]`,
		"0,1,2\n5,1,7\n":                       `["0" "1" "2"] 1 [5 1 7]`,
		",0,1\n0,5,7\n1,6,8\n":                 `["0" "1"] 2 [5 7 6 8]`,
		"2019,2020,total\n1,2,3\n":             `["2019" "2020" "total"] 1 [1 2 3]`,
		"Sums\n1 0.5\n2 0.75\n":                `[] 2 [1 0.5 2 0.75]`,
		"#,x\n1,2\n":                           `["#" "x"] 1 [1 2]`,
		"step size  mean loss\n1  2\n":         `["step size" "mean loss"] 1 [1 2]`,
		"\"a, \"\"b\"\"\",\"c\r\nd\"\r\n1,2\n": `["a, \"b\"" "c d"] 1 [1 2]`,
		"caf\xe9,=1+1\n1,2\n":                  `["caf\\xe9" "=1+1"] 1 [1 2]`,
		"a,b\nTrue,2\nfalse,3\n":               `["a" "b"] 2 [1 2 0 3]`,
	} {
		got, err := readText(text, nil)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if have := fmt.Sprintf("%q %d %v", got.Names, got.Rows, got.Data); have != want {
			t.Errorf("%q gives %s, want %s", text, have, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no rows",
		"a,b\n":                             "line 1: there is no number",
		"a,b\n1,x\n2,y\n":                   `line 2: column "b" holds "x", which is not a number`,
		"a,b,c\n1,x,3\n4,5,6\n7,8,9\n":      `line 2: column "b" holds "x"`,
		"a,b,c\n1,2,x\n4,5,6\n7,8,9\n":      `line 2: column "c" holds "x"`,
		"1,x,3\n4,5,6\n7,8,9\n":             `line 1: column 2 holds "x"`,
		"a,b,c\n1,2,3\n\n4,5\n6,7,8\n":      "line 4: the row has only 2 of the table's 3 cells",
		"1,2\n3,4,5\n6,7,8\n":               "line 1: the row has only 2",
		"1,2\n3,4,5\n6,7\n":                 `line 2: cell 3 holds "5"`,
		"a,b,c\n1,2\n3,4\n":                 "the header on line 1 has 3",
		"a,b\n1,2,3\n4,5,6\n":               "the header on line 1 has 2",
		"1,2\n3\n4,5\n":                     "line 2: the row has only 1",
		"1,2\r\n3,inf\r\n":                  `line 2: column 2 holds "inf", which is not finite`,
		"1,2\n3,1e999\n":                    "not finite",
		"NaN\n1\n2\n":                       `line 1: column 1 holds "NaN", which is a missing value`,
		"1\t2\n\t3\n4\t5\n":                 `line 2: column 1 holds ""`,
		"1,2\n#N/A,3\n":                     "line 2: column 1",
		"a\tb\n1,234\t2\n":                  "ambiguous",
		"1,2\n3,\"4\n5,6\n":                 "line 2: column 2",
		"1,2\n3,4\nAll,6\n":                 `line 3: column 1 holds "All"`,
		"PK\x05\x06\x00\x00":                "it is not text",
		gzipped(clean)[:30]:                 "cut off",
		xzipped(clean)[:40]:                 "cut off",
		strings.Repeat("1", MaxLineBytes*2): "line 1: the line is longer than the limit",
	} {
		if _, err := readText(text, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "data.txt: ") != 1 {
			t.Errorf("%.40q: %v, want %s", text, err, want)
		}
	}
}

func TestLongFilesAreTheSameForAnyWorkers(t *testing.T) {
	const rows = 200_000
	var text strings.Builder
	text.WriteString(",k,half\r\n")
	for i := range rows {
		fmt.Fprintf(&text, "\"row\r\n%d\",%d,%d.5\r\n", i, i, i)
	}
	for _, workers := range []int{1, 3} {
		pool := parallel.New(workers)
		defer pool.Close()
		got, err := readText(text.String(), pool)
		if err != nil || got.Rows != rows {
			t.Fatal(err)
		}
		for i := range rows {
			if got.Data[2*i] != float64(i) || got.Data[2*i+1] != float64(i)+0.5 {
				t.Fatalf("row %d is %v", i, got.Data[2*i:][:2])
			}
		}
		faulty := strings.NewReplacer(",150000,", ",x,", ",160000,", ",y,").Replace(text.String())
		if _, err := readText(faulty, pool); !errors.Is(err, ErrText) || !strings.Contains(err.Error(), "line 300002:") {
			t.Error(err)
		}
	}
}

func TestFind(t *testing.T) {
	columns := []Column{{Place: 1, Name: "pH"}, {Place: 2, Name: "2"}, {Place: 3}, {Place: 4, Name: "y"}, {Place: 5, Name: "y"}}
	for key, want := range map[string]int{"pH": 0, "PH": 0, "2": 1, "4": 2, "x4": 2, "6": 4, "y": -1, "1": -1, "z": -1} {
		if all, err := HeadingOf(columns).FindAll([]string{key}); (err != nil) != (want < 0) || err == nil && all[0] != want {
			t.Errorf("FindAll(%q) = %d, %v; want %d", key, all, err, want)
		}
	}
}

func TestBudgetJudgesAFileByItsStart(t *testing.T) {
	if err := Budget(1e-9).Fits(2 * trustedBytes); err == nil || !strings.Contains(err.Error(), "by its start") {
		t.Error(err)
	}
	if err := Budget(1e-9).Fits(trustedBytes / 2); err != nil {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{clean, "t\n\"a\";b\r\n1,5;\"2\"\n", "# a b\n1 2\n", ",0,1\nx,1,2\n#y,3,NA\n", "a\n1,05\n", "\"a\" \"b\"\n\"1\" 2 3\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readText(text, nil)
		if err != nil {
			return
		}
		if got.Rows*got.Cols != len(got.Data) || len(got.Data) == 0 || got.Names != nil && len(got.Names) != got.Cols {
			t.Fatalf("%+v", got)
		}
		if slices.ContainsFunc(got.Data, func(v float64) bool { return v-v != 0 }) {
			t.Fatal(got.Data)
		}
	})
}

func TestFirstRowOfWholeNumbers(t *testing.T) {
	const header, data = "Line 1 is taken as the header", "No header was found, so line 1 is data"
	for text, want := range map[string]string{
		"2019,2020,2021,2022\n0.5,1.5,2.5,1\n0.1,3,2,0\n": header,
		"2019;2020\n1990,5;2100,25\n":                     header,
		"2021,2020,2019\n5,7,9\n":                         header,
		"1,2,3,4\n0.5,1.5,2.5,1\n1,2,2,0.1\n":             header,
		"2019,2020\n2020,2022\n":                          data,
		"1990,2000,2010\n0.5,1.5,2.5\n":                   data,
		"1,2,3\n0.5,1.5,2.5\n":                            data,
		"1,2,3,4\n2,1.5,2.5,3.5\n":                        data,
		"1,2,3,4\n0.5,1.5,2.5,3.5\n2,3,4,5\n":             data,
	} {
		if got, err := readText(text, nil); err != nil || !strings.Contains(strings.Join(got.Notes, " "), want) || (got.Names != nil) != (want == header) {
			t.Errorf("%q gives %+v, %v; want %q", text, got, err, want)
		}
	}
}
