package results

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"richex/internal/problems/measure"
)

func example(title string) *Results {
	values := measure.Unknown
	values.Gradients, values.Objective, values.Gap, values.Violation, values.Variance = 1e15, 5e-324, -1.0/3, 0, 1e300
	values.Seconds, values.LeaveOneOut = 0.25, 0.5
	r := &Results{
		Summary:  Summary{Title: title, Status: Complete, Data: Data{Samples: 3, Features: 2}, Solution: SolutionLayout{Rows: 2}},
		Features: []string{"@sum", `a,"b"`}, Config: []byte("title: " + title + "\n"), Iterates: map[string][]float64{},
	}
	for i, name := range []string{"=1+1", "../x", "'quoted", "two\nlines", "日本語"} {
		r.Summary.Runs = append(r.Summary.Runs, Run{Name: name})
		r.Rows = append(r.Rows, Row{name, Plain, 0, 0.1 + 0.2, i, 1e12, values})
		r.Solutions = append(r.Solutions, Solution{name, []float64{-1e-7, float64(i)}})
		r.Iterates[name] = []float64{1, float64(i)}
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inMemory(r *Results) fstest.MapFS {
	files := fstest.MapFS{}
	for _, file := range must(r.Files(nil)) {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return files
}

func save(t *testing.T, dir string, r *Results, keep bool, extra ...File) (history string) {
	t.Helper()
	folder := must(Open(dir))
	defer folder.Close()
	return must(folder.Replace(append(must(r.Files(nil)), extra...), keep))
}

func text(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestResultsReadBackExactlyAndNamesStayText(t *testing.T) {
	want, dir := example("a"), t.TempDir()
	save(t, dir, want, false)
	got := must(Read(dir))
	if !reflect.DeepEqual(inMemory(got), inMemory(want)) || got.Rows[0].Run != "=1+1" || got.Rows[2].Run != "'quoted" || got.Rows[0].Gap != -1.0/3 {
		t.Errorf("read back %+v", got)
	}
	if curves, solution := text(dir, CurvesFile), text(dir, SolutionFile); !strings.Contains(curves, "\n'=1+1,") || !strings.Contains(solution, "\n'@sum,-1e-07") {
		t.Errorf("a spreadsheet would evaluate:\n%s%s", curves, solution)
	}
}

func TestFileNamesAreLocalAndDistinct(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"", ".", "..", "../x", "x", "X", "a/b", "a b", "a_b", `a\b`, "con", "nul.txt", "-rf", "日本語", strings.Repeat("é", 300), "\xff"} {
		name := FileName(text)
		if filepath.Base(name) != name || !filepath.IsLocal(name) || len(name) > 100 || strings.ContainsAny(name[:1], ".-") || windowsDevice.MatchString(name) {
			t.Errorf("%q became %q", text, name)
		}
		if other, taken := seen[strings.ToLower(name)]; taken {
			t.Errorf("%q and %q both became %q", other, text, name)
		}
		seen[strings.ToLower(name)] = text
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	files := inMemory(example("a"))
	for _, name := range []string{SummaryFile, CurvesFile, SolutionFile, "iterates-x.npy"} {
		whole := files[name].Data
		for size := range len(bytes.TrimSuffix(whole, []byte("}\n"))) {
			files[name].Data = whole[:size]
			if _, err := read(files, "dir"); err == nil || !strings.Contains(err.Error(), name+" is cut off") {
				t.Fatalf("%s cut to %d bytes: %v", name, size, err)
			}
		}
		files[name].Data = whole
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	for _, text := range []string{`{"format": 3, "data": "changed"}`, `{"runs": [{"name": 1}], "data": [], "format": 3}`} {
		_, err := read(fstest.MapFS{SummaryFile: {Data: []byte(text)}}, "dir")
		if err == nil || !strings.Contains(err.Error(), "upgrade richex") {
			t.Error(text, err)
		}
	}
}

func TestReplaceKeepsEarlierResultsAndTheUsersFiles(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "gap.png"), "mine")
	save(t, dir, example("first"), true, File{"gap.png", []byte("1")}, File{"edited.png", []byte("1")})
	write(t, filepath.Join(dir, "edited.png"), "mine too")
	history := save(t, dir, example("second"), true, File{"gap.png", []byte("2")})
	if must(Read(history)).Summary.Title != "first" || text(history, "gap.2.png") != "1" {
		t.Error("the earlier results are not whole")
	}
	if text(dir, "gap.png") != "mine" || text(dir, "edited.png") != "mine too" || text(dir, "gap.2.png") != "2" {
		t.Error("a user's file was touched")
	}
	if history := save(t, dir, example("third"), false); history != "" {
		t.Error("intact results were kept unasked")
	}
	write(t, filepath.Join(dir, ConfigFile), "edited")
	if again := save(t, dir, example("fourth"), false); again == history || text(again, ConfigFile) != "edited" {
		t.Error("an edited config was lost")
	}
}

func TestReserveRefusesAUsersConfig(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ConfigFile), "mine")
	folder := must(Open(dir))
	defer folder.Close()
	if err := folder.Reserve(); err == nil || !strings.Contains(err.Error(), ConfigFile) {
		t.Error(err)
	}
	if _, err := Open(dir); !errors.Is(err, ErrBusy) {
		t.Error("a second writer got in:", err)
	}
}

// A folder in the way stops the renames midway, as a kill would.
func TestAnInterruptedCommitIsFinishedByTheNextReader(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, example("first"), false)
	folder, obstacle := must(Open(dir)), filepath.Join(dir, "late.png")
	if err := os.MkdirAll(filepath.Join(obstacle, "inside"), 0o777); err != nil {
		t.Fatal(err)
	}
	files := append(must(example("second").Files(nil)), File{"late.png", nil}, File{"later.png", nil})
	change := journal{Archive: append(coreFiles[:4:4], "gone")}
	if folder.commit(&change, manifest{}, files, func(string) bool { return true }) == nil || exists(filepath.Join(dir, SummaryFile)) {
		t.Fatal("the commit was not interrupted before its summary arrived")
	}
	folder.Close()
	if err := os.RemoveAll(obstacle); err != nil {
		t.Fatal(err)
	}
	if must(Read(dir)).Summary.Title != "second" || text(dir, change.History, ConfigFile) != "title: first\n" {
		t.Error("the commit was not finished")
	}
}

func FuzzRead(f *testing.F) {
	files := inMemory(example("a"))
	f.Add(files[SummaryFile].Data, files[CurvesFile].Data, files[SolutionFile].Data)
	f.Fuzz(func(t *testing.T, summary, curves, solution []byte) {
		files[SummaryFile].Data, files[CurvesFile].Data, files[SolutionFile].Data = summary, curves, solution
		if r, err := read(files, "dir"); err == nil {
			if again, err := read(inMemory(r), "dir"); err != nil || len(again.Rows) != len(r.Rows) {
				t.Errorf("what was read does not read back: %v", err)
			}
		}
	})
}
