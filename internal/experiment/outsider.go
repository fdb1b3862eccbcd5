package experiment

import "richex/internal/algos"

// rowsRead is a trajectory's cost so far: what gradients_per_step says, or else what its batch has counted.
func (t *track) rowsRead(m member) float64 {
	if t.run.GradientsPerStep == "" {
		return m.batch.RowsRead(m.lane, t.Reached)
	}
	steps := t.Reached
	if programs, ok := m.batch.(algos.Programs); ok {
		steps = min(steps, programs.StoppedAt(m.lane))
	}
	return float64(steps) * t.run.RowsPerStep(t.in.problem.Rows())
}
