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
	sampling     string
	selfFetching bool // the rows' reader prefetches them
	batch, lanes int
	streams      []uint64
	groups       []int // how many trajectories in a row have each stream
	streamOf     []int // by trajectory

	orders [][2]passOrder // by stream, for reshuffling: those of an even and of an odd pass

	first, span   int       // the draws of iterations first, …, first+span−1 are held, and the rows of a few more
	rows          []int     // for each draw, one a stream
	targets       []float64 // for each draw, one a lane
	streamTargets []float64

	_ [128]byte // keeps the next sampler off the cache lines that this one writes
}

func newSampler(a matrix.Matrix, b []float64, run *config.Run, trajectories []Trajectory) *sampler {
	s := &sampler{a: a, b: b, sampling: run.Sampling, batch: run.Batch, lanes: kernel.Padded(len(trajectories))}
	for i, t := range trajectories {
		if i == 0 || t.Stream != trajectories[i-1].Stream {
			s.streams, s.groups = append(s.streams, t.Stream), append(s.groups, 0)
		}
		s.groups[len(s.groups)-1]++
		s.streamOf = append(s.streamOf, len(s.streams)-1)
	}
	s.orders = make([][2]passOrder, len(s.streams))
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

// pick draws from a position on.
func (s *sampler) pick(rows []int, position uint64) {
	n, step := uint64(len(s.b)), len(s.streams)
	for first, stream := range s.streams {
		switch s.sampling {
		case "cyclic":
			for i, row := first, position%n; i < len(rows); i += step {
				rows[i], row = int(row), row+1
				if row == n {
					row = 0
				}
			}
		case "reshuffle":
			for i, at := first, position; i < len(rows); i, at = i+step, at+1 {
				rows[i] = int(s.orders[first][at/n%2].of(stream, at/n, n)[at%n])
			}
		default: // SplitMix64, scaled to the rows
			for i, state := first, stream+position*random.Golden; i < len(rows); i, state = i+step, state+random.Golden {
				row, _ := bits.Mul64(random.Mix(state), n)
				rows[i] = int(row)
			}
		}
	}
}

// A passOrder is the order of the rows in one pass. The sampler looks ahead into the next pass, so it keeps two.
type passOrder struct {
	pass uint64
	rows []int32
}

// of returns a stream's order of n rows in a pass. It shuffles only if it holds that of another.
func (o *passOrder) of(stream, pass, n uint64) []int32 {
	if o.rows != nil && o.pass == pass {
		return o.rows
	}
	if o.rows == nil {
		o.rows = make([]int32, n)
	}
	source := random.Counter(stream, 0, pass)
	for i := range o.rows { // Fisher and Yates' shuffle, from the inside out
		j, _ := bits.Mul64(source.Uint64(), uint64(i+1))
		o.rows[i], o.rows[j] = o.rows[j], int32(i)
	}
	o.pass = pass
	return o.rows
}

// drawBytes is the memory of the draws for so many trajectories.
func drawBytes(env *Env, run *config.Run, trajectories int) float64 {
	bytes := (32 + 8*float64(env.scores())) * float64(run.Batch) * float64(kernel.Padded(trajectories))
	if run.Sampling == "reshuffle" {
		bytes += 8 * float64(env.Objective.Rows()) * float64(trajectories)
	}
	return bytes
}
