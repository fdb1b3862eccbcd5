package algos

import (
	"math/bits"

	"richex/internal/config"
	"richex/internal/kernel"
	"richex/internal/problems"
)

// A sampler draws rows for a batch of trajectories. A draw depends only on its stream and its
// position in it, so there is no state to save.
//
// It draws several iterations at once, so that their rows are fetched from memory side by side.
type sampler struct {
	problem      *problems.Problem
	cyclic       bool
	batch, lanes int
	streams      []uint64

	first, span int // rows and targets hold iterations first, …, first+span−1
	rows        []int
	targets     []float64
	distinct    []int
}

func newSampler(p *problems.Problem, run *config.Run, trajectories []Trajectory) *sampler {
	s := &sampler{problem: p, cyclic: run.Sampling == "cyclic", batch: run.Batch, lanes: kernel.Padded(len(trajectories))}
	for _, t := range trajectories {
		s.streams = append(s.streams, t.Stream)
	}
	s.span = max(128/(s.batch*s.lanes), 1)
	s.first = -s.span
	s.rows = make([]int, s.span*s.batch*s.lanes)
	s.targets = kernel.Make(len(s.rows))
	return s
}

// draw returns iteration k's rows and their targets: lanes of each for each member of the batch.
func (s *sampler) draw(k int) (rows []int, targets []float64) {
	if k < s.first || k >= s.first+s.span {
		s.refill(k)
	}
	size := s.batch * s.lanes
	return s.rows[(k-s.first)*size:][:size], s.targets[(k-s.first)*size:][:size]
}

func (s *sampler) refill(k int) {
	b := s.problem.B
	s.first, s.distinct = k, s.distinct[:0]
	position := uint64(k-1) * uint64(s.batch)
	for i := 0; i < len(s.rows); i, position = i+s.lanes, position+1 {
		rows, targets := s.rows[i:][:len(s.streams)], s.targets[i:][:len(s.streams)]
		var row int
		var previous uint64
		for t, stream := range s.streams {
			if t == 0 || stream != previous {
				row, previous = s.pick(stream, position), stream
				s.distinct = append(s.distinct, row)
			}
			rows[t], targets[t] = row, b[row]
		}
	}
	s.problem.A.Prefetch(s.distinct)
}

// pick is SplitMix64 (Steele, Lea and Flood, 2014) scaled to the rows, or else the rows in turn.
func (s *sampler) pick(stream, position uint64) int {
	n := uint64(len(s.problem.B))
	if s.cyclic {
		return int(position % n)
	}
	z := stream + position*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	row, _ := bits.Mul64(z^z>>31, n)
	return int(row)
}
