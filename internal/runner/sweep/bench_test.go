package sweep

import (
	"runtime"
	"testing"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/system/machine"
)

// BenchmarkTinyCells measures what a sweep spends around each cell's arithmetic.
func BenchmarkTinyCells(b *testing.B) {
	machine.TuneCollector() // as in the command
	cfg, err := config.Parse([]byte(tiny+"{seed: {from: 1, to: 500}}"), "c.yaml", nil, experiment.Catalogue())
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		plan, err := Study{Config: cfg, Dir: b.TempDir()}.Plan(b.Context(), Shard{}, nil)
		if err != nil || plan.Run(b.Context(), silent(b, plan, runtime.GOMAXPROCS(0))).Computed != 500 {
			b.Fatal("cells failed ", err)
		}
	}
}
