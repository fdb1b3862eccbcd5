package sweep

import (
	"fmt"
	"runtime"
	"testing"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/system/machine"
)

const tinyCells = 500

// runTinyCells runs a sweep of seeds in a new folder.
func runTinyCells(b *testing.B) *Plan {
	cfg, err := config.Parse(fmt.Appendf(nil, "%s{seed: {from: 1, to: %d}}", tiny, tinyCells), "c.yaml", nil, experiment.Catalogue())
	equal(b, err, nil)
	plan, err := Study{Config: cfg, Dir: b.TempDir()}.Plan(b.Context(), Shard{}, nil)
	equal(b, err, nil)
	equal(b, plan.Run(b.Context(), silent(b, plan, runtime.GOMAXPROCS(0))).Computed, tinyCells)
	return plan
}

// BenchmarkTinyCells measures what a sweep spends around each cell's arithmetic.
func BenchmarkTinyCells(b *testing.B) {
	machine.TuneCollector() // as in the command
	for b.Loop() {
		runTinyCells(b)
	}
}

// BenchmarkGatherTinyCells measures checking, reading and pooling those cells, on one core.
func BenchmarkGatherTinyCells(b *testing.B) {
	machine.TuneCollector()
	plan := runTinyCells(b)
	for b.Loop() {
		overview, err := plan.Gather(b.Context(), nil)
		equal(b, err, nil)
		equal(b, overview.Counts[Done], tinyCells)
	}
}
