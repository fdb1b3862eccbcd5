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
	streams      []uint64 // the distinct ones
	streamOf     []int    // by trajectory

	first, span   int // rows and targets hold iterations first, …, first+span−1
	rows          []int
	targets       []float64
	picked        []int // the same, by stream
	pickedTargets []float64
}

func newSampler(p *problems.Problem, run *config.Run, trajectories []Trajectory) *sampler {
	s := &sampler{problem: p, cyclic: run.Sampling == "cyclic", batch: run.Batch, lanes: kernel.Padded(len(trajectories))}
	for i, t := range trajectories {
		if i == 0 || t.Stream != trajectories[i-1].Stream {
			s.streams = append(s.streams, t.Stream)
		}
		s.streamOf = append(s.streamOf, len(s.streams)-1)
	}
	s.span = max(min(64/len(s.streams), 256/s.lanes)/s.batch, 1)
	s.first = -s.span
	draws := s.span * s.batch
	rows, targets := carve[int](draws*s.lanes, draws*len(s.streams)), carve[float64](draws*s.lanes, draws*len(s.streams))
	s.rows, s.picked, s.targets, s.pickedTargets = rows[0], rows[1], targets[0], targets[1]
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
	s.first = k
	s.pick(uint64(k-1) * uint64(s.batch))
	s.problem.A.Prefetch(s.picked)
	b, pickedTargets := s.problem.B, s.pickedTargets[:len(s.picked)]
	for i, row := range s.picked {
		pickedTargets[i] = b[row]
	}
	for i := range s.span * s.batch {
		picked := s.picked[i*len(s.streams):]
		spread(s.rows[i*s.lanes:], s.targets[i*s.lanes:], picked, pickedTargets[i*len(s.streams):], s.streamOf)
	}
}

// spread gives each trajectory its stream's row and target.
func spread(rows []int, targets []float64, picked []int, pickedTargets []float64, streamOf []int) {
	rows, targets, pickedTargets = rows[:len(streamOf)], targets[:len(streamOf)], pickedTargets[:len(picked)]
	for t, stream := range streamOf {
		rows[t], targets[t] = picked[stream], pickedTargets[stream]
	}
}

// pick draws from a position on: by SplitMix64 (Steele, Lea and Flood, 2014) scaled to the rows, or else the rows in turn.
func (s *sampler) pick(position uint64) {
	n, streams := uint64(len(s.problem.B)), s.streams
	for picked := s.picked; len(picked) > 0; picked, position = picked[len(streams):], position+1 {
		for i, stream := range streams {
			z := stream + position*0x9e3779b97f4a7c15
			z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
			z = (z ^ z>>27) * 0x94d049bb133111eb
			row, _ := bits.Mul64(z^z>>31, n)
			if s.cyclic {
				row = position % n
			}
			picked[i] = int(row)
		}
	}
}
