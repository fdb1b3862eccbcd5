package algos

import (
	"math"
	"sort"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// On sparse rows the l1 term's prox is lazy (Langford, Li and Zhang, 2009): a coordinate gets the soft thresholds that
// it has missed when a row next reads it. Thresholds add up, so that takes one subtraction, and a search
// if the coordinate reaches 0.

// isLazy reports whether that beats a prox on every coordinate, which runs in vector registers.
func isLazy(p *problems.Linear) bool {
	const columnsPerEntry = 12
	n, d := p.A.Dims()
	_, sparse := p.A.(*matrix.Sparse)
	return sparse && p.L1() > 0 && columnsPerEntry*p.A.Entries() < n*d
}

// A proxLog is the soft thresholds of one trajectory's v since it was last settled. It holds only floats, to be saved.
type proxLog struct {
	steps []float64 // one number: how many there are
	had   []float64 // by coordinate, how many of them it has had

	// By step, from 1: the sum of the thresholds so far, the weight with which a change of v then entered the recent
	// sum, and the sum of the thresholds times their weights.
	level, weight, weighted []float64
}

func newProxLog(coordinates, mostSteps int) proxLog {
	parts := carve[float64](1, coordinates, mostSteps+1, mostSteps+1, mostSteps+1)
	return proxLog{parts[0], parts[1], parts[2], parts[3], parts[4]}
}

func (l *proxLog) state() [][]float64 {
	return [][]float64{l.steps, l.had, l.level, l.weight, l.weighted}
}

func (l *proxLog) add(threshold, weight float64) {
	l.steps[0]++
	i := int(l.steps[0])
	l.level[i], l.weight[i], l.weighted[i] = l.level[i-1]+threshold, weight, l.weighted[i-1]+weight*threshold
}

// owed returns what the missed thresholds make of coordinate j, whose value is v, and what they add to its recent sum.
func (l *proxLog) owed(j int, v float64) (moved, gain float64) {
	if v == 0 {
		return 0, 0
	}
	from, to := int(l.had[j]), int(l.steps[0])
	size, sign, start := math.Abs(v), math.Copysign(1, v), l.level[from]
	if drop := l.level[to] - start; !(drop >= size) {
		return v - sign*drop, -sign * (l.weighted[to] - l.weighted[from])
	}
	// The thresholds up to whole are taken in full, and the next one takes what is left.
	whole := from + sort.Search(to-from-1, func(i int) bool { return l.level[from+i+1]-start >= size })
	left := size - (l.level[whole] - start)
	return 0, -sign * (l.weighted[whole] - l.weighted[from] + l.weight[whole+1]*left)
}

// catchUp gives some columns of trajectory t what they are owed.
func (b *sgdBatch) catchUp(t int, columns []int32) {
	log := &b.logs[t]
	for c := range b.classes {
		v, recent, first := b.of(b.v, t, c), b.of(b.sum.recent, t, c), c*b.columns
		for _, j := range columns {
			if int(j) < b.penalised {
				moved, gain := log.owed(first+int(j), v[j])
				v[j], recent[j], log.had[first+int(j)] = moved, recent[j]+gain, log.steps[0]
			}
		}
	}
}

// catchUpOnRows does so for the columns that iteration k reads.
func (b *sgdBatch) catchUpOnRows(k int) {
	rows, _ := b.sampler.draw(k)
	for i := range b.sampler.batch {
		for t, stream := range b.sampler.streamOf {
			columns, _ := b.problem.A.Row(rows[i*len(b.sampler.streams)+stream])
			b.catchUp(t, columns)
		}
	}
}

// emptyLog gives all of trajectory t's coordinates what they are owed.
func (b *sgdBatch) emptyLog(t int) {
	for c := range b.classes {
		v, recent := b.of(b.v, t, c), b.of(b.sum.recent, t, c)
		for j := range v {
			v[j], recent[j] = b.current(t, c, j)
		}
	}
	clear(b.logs[t].had)
	b.logs[t].steps[0] = 0
}

// deferProx notes this iteration's prox, which moves x = scale·v by up to γ·l1.
func (b *sgdBatch) deferProx(decay float64) {
	l1 := b.problem.L1()
	for t := range b.logs {
		b.logs[t].add(decay*b.gamma[t]*l1/math.Abs(b.scale[t]), b.weight[t])
	}
}
