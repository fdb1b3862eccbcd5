package experiment

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The rows come in pairs with different targets, and the columns are centred.
// The plain run has only the columns that are used, and a box that is never met keeps it in their space.
func TestLeavingOutEmptyColumnsHoldsOverALongRun(t *testing.T) {
	const rows = "1 1:0.3 B:-1.1 C:0.2\n4 1:0.3 B:-1.1 C:0.2\n2 1:-0.7 B:0.4 C:1\n3 1:-0.7 B:0.4 C:1\n" +
		"0 1:0.4 B:0.7 C:-1.2\n7 1:0.4 B:0.7 C:-1.2\n"
	config := func(b, c, problem string) string {
		path := filepath.Join(t.TempDir(), "data.svm")
		if err := os.WriteFile(path, []byte(strings.NewReplacer("B", b, "C", c).Replace(rows)), 0o600); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("data: {file: %q}\nproblem: %s\ncheckpoints: [10, 1e3, 1e6]\nruns: [{method: accelerated, average: true}]",
			path, problem)
	}
	scattered := config("5000", "20000", "squared")
	packed := config("2", "3", "{loss: squared, constraint: {set: box, radius: 1000}}")
	if load(t, scattered).first.data.Used == nil {
		t.Fatal("the run keeps its empty columns")
	}
	got, want := run(t, scattered), run(t, packed)
	for i, w := range want.Rows {
		if g := got.Rows[i]; !(math.Abs(g.Objective-w.Objective) <= 1e-13) {
			t.Errorf("got %+v, want %+v", g, w)
		}
	}
}
