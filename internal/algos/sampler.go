package algos

import (
	"math/bits"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
)

// A sampler draws rows for a batch of trajectories. A draw depends only on its stream and its
// position in it, so there is no state to save.
//
// It draws for several iterations at once, so that their rows are fetched from memory side by side.
type sampler struct {
	a            matrix.Matrix
	b            []float64
	cyclic       bool
	selfFetching bool // the rows' reader prefetches them
	batch, lanes int
	streams      []uint64
	groups       []int // how many trajectories in a row have each stream
	streamOf     []int // by trajectory

	first, span   int       // the draws of iterations first, …, first+span−1 are held, and the rows of a few more
	rows          []int     // for each draw, one a stream
	targets       []float64 // for each draw, one a lane
	streamTargets []float64

	_ [128]byte // keeps the next sampler off the cache lines that this one writes
}

func newSampler(a matrix.Matrix, b []float64, run *config.Run, trajectories []Trajectory) *sampler {
	s := &sampler{a: a, b: b, cyclic: run.Sampling == "cyclic", batch: run.Batch, lanes: kernel.Padded(len(trajectories))}
	for i, t := range trajectories {
		if i == 0 || t.Stream != trajectories[i-1].Stream {
			s.streams, s.groups = append(s.streams, t.Stream), append(s.groups, 0)
		}
		s.groups[len(s.groups)-1]++
		s.streamOf = append(s.streamOf, len(s.streams)-1)
	}
	const mostRows, mostTargets, mostDraws = 96, 512, 32 // held ahead, to stay in the first-level cache
	s.span = max(min(mostRows/len(s.streams), mostTargets/s.lanes, mostDraws)/s.batch, 1)
	s.first = -s.span
	draws := s.span * s.batch
	floats := carve[float64](draws*s.lanes, draws*len(s.streams))
	s.rows = carve[int]((draws + 1 + kernel.WalkAhead) * len(s.streams))[0]
	s.targets, s.streamTargets = floats[0], floats[1]
	return s
}

// draw returns the rows and the targets of iteration k's draws. The rows go on into later draws.
func (s *sampler) draw(k int) (rows []int, targets []float64) {
	if k < s.first || k >= s.first+s.span {
		s.refill(k)
	}
	before := (k - s.first) * s.batch
	return s.rows[before*len(s.streams):], s.targets[before*s.lanes:][:s.batch*s.lanes]
}

func (s *sampler) refill(k int) {
	s.first = k
	s.pick(s.rows, uint64(k-1)*uint64(s.batch))
	b, streamTargets := s.b, s.streamTargets
	for i, row := range s.rows[:len(streamTargets)] {
		streamTargets[i] = b[row]
	}
	if !s.selfFetching {
		s.a.Prefetch(s.rows[:len(streamTargets)+len(s.streams)])
	}
	targets, lanes, streams := s.targets, s.lanes, len(s.streams)
	for t, from := range s.streamOf {
		for to := t; to < len(targets); to, from = to+lanes, from+streams {
			targets[to] = streamTargets[from]
		}
	}
}

// pick draws from a position on: the rows in turn, or by SplitMix64 scaled to the rows.
func (s *sampler) pick(rows []int, position uint64) {
	n, step := uint64(len(s.b)), len(s.streams)
	if s.cyclic {
		for i, row := 0, position%n; i < len(rows); i += step {
			for stream := range step {
				rows[i+stream] = int(row)
			}
			if row++; row == n {
				row = 0
			}
		}
		return
	}
	for first, stream := range s.streams {
		for i, state := first, stream+position*random.Golden; i < len(rows); i, state = i+step, state+random.Golden {
			row, _ := bits.Mul64(random.Mix(state), n)
			rows[i] = int(row)
		}
	}
}

// drawBytes is the memory of the draws for so many trajectories.
func drawBytes(env *Env, run *config.Run, trajectories int) float64 {
	return (32 + 8*float64(env.scores())) * float64(run.Batch) * float64(kernel.Padded(trajectories))
}
