package config

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func spaced(count, last int) []int {
	return (&Config{Checkpoints: Checkpoints{Count: count}}).CheckpointList(last)
}

func TestRoundValuesAreCheckpointsByDefault(t *testing.T) {
	for _, last := range []int{11, 64, 101, 999, 1001, 2001, 10000, 24000, 131072, 1e7, 2e9} {
		ks := spaced(100, last)
		for decade := 1; decade <= last; decade *= 10 {
			for _, round := range []int{decade, 2 * decade, 5 * decade} {
				if round <= last && !slices.Contains(ks, round) {
					t.Errorf("up to %d, %d is missing from %v", last, round, ks)
				}
			}
		}
	}
}

func TestSpacedCheckpointsKeepTheirCountAndEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		count, last := 2+random.IntN(120), int(math.Pow(10, 8*random.Float64()))
		ks := spaced(count, last)
		if len(ks) > count || ks[0] != 1 || ks[len(ks)-1] != last {
			t.Fatalf("%d up to %d: %v", count, last, ks)
		}
		ratio := math.Pow(float64(last), 1/float64(count-1))
		for i, k := range ks[1:] {
			if float64(k-1) > math.Pow(ratio, 2.5)*float64(ks[i]+1) {
				t.Fatalf("%d up to %d leaps from %d to %d", count, last, ks[i], k)
			}
		}
	}
}

func TestEnoughCheckpointsAreEveryIteration(t *testing.T) {
	for last := 1; last <= 150; last++ {
		if ks := spaced(1000, last); len(ks) != last {
			t.Fatalf("up to %d: %v", last, ks)
		}
	}
}
