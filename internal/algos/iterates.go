package algos

import (
	"context"
	"fmt"
	"math"
	"slices"

	"richex/internal/config"
	"richex/internal/data/sequence"
	"richex/internal/system/parallel"
)

// savedIterates is a sequence that another program saved.
var savedIterates = &Method{
	Method: config.Method{Name: "a file of iterates", Keys: []string{"at", "seconds", "average"}, Kinks: true, L1: true, Set: true},
	Start: func(env *Env, job Job) ([]Batch, error) {
		b, err := openIterates(env, job.Run)
		if err != nil {
			return nil, err
		}
		return []Batch{b}, nil
	},
	Memory: func(env *Env, job Job, _ int) (Memory, error) {
		return Memory{Own: vectorBytes(env.Objective, 1+sumVectors(job.Run))}, nil
	},
	Available: availableIterates,
}

func availableIterates(env *Env, run *config.Run) (iterations []int, notes []string, err error) {
	b, err := openIterates(env, run)
	if err != nil {
		return nil, nil, err
	}
	defer b.Close()
	first, _ := slices.BinarySearch(b.at, 1)
	end, _ := slices.BinarySearch(b.at, env.Config.Iterations+1)
	if first == end {
		return nil, nil, fmt.Errorf("%s has no row for any k from 1 to iterations, which is %d", run.Iterates, env.Config.Iterations)
	}
	notes = b.terms.Notes
	if end < len(b.at) {
		notes = append(notes, fmt.Sprintf("%s goes on to k = %d, and is read up to iterations, which is %d.",
			run.Iterates, b.at[len(b.at)-1], env.Config.Iterations))
	}
	return b.at[first:end], notes, nil
}

// A fileBatch is one trajectory, read from a file.
type fileBatch struct {
	terms   *sequence.Sequence
	at      []int     // the iteration of each row
	seconds []float64 // of each row, or nil
	row     int       // the one in x, or −1 for the start
	x       []float64
	sum     *runningSum // nil unless the run is averaged
}

func openIterates(env *Env, run *config.Run) (*fileBatch, error) {
	terms, err := sequence.Open(env.Context, sequence.Request{Paths: []string{run.Iterates}}, env.Pool)
	if err != nil {
		return nil, err
	}
	b := &fileBatch{terms: terms, at: run.At, row: -1, x: env.Objective.Start()}
	if err := b.check(env, run); err != nil {
		terms.Close()
		return nil, err
	}
	if run.Averages() {
		b.sum = newRunningSum(len(b.x))
	}
	if b.at[0] == 0 { // the file has its own x₀
		err = b.read(0)
	}
	return b, err
}

// check finds each row's iteration and time, and refuses a file that does not fit the problem.
func (b *fileBatch) check(env *Env, run *config.Run) (err error) {
	count, width := b.terms.Shape()
	if b.at == nil {
		for i, k := range b.terms.Indices {
			if k != math.Trunc(k) || k < 0 || i > 0 && k <= b.terms.Indices[i-1] {
				return fmt.Errorf("%s has the index %g, which is not a later iteration; list the iterations under at", run.Iterates, k)
			}
			b.at = append(b.at, int(k))
		}
	}
	switch {
	case width != len(b.x):
		return fmt.Errorf("%s has rows of %d numbers, but x has %d coordinates", run.Iterates, width, len(b.x))
	case len(b.at) != count:
		return fmt.Errorf("%s has %d rows, but at lists %d iterations", run.Iterates, count, len(b.at))
	case run.Averages() && (b.at[0] > 1 || b.at[count-1]-b.at[0] != count-1):
		return fmt.Errorf(
			"%s lacks some iterations, so their average is not known; save the average itself, and remove `average`",
			run.Iterates,
		)
	case run.Seconds != "":
		b.seconds, err = readSeconds(env, run.Seconds, count)
	}
	return err
}

func readSeconds(env *Env, path string, count int) ([]float64, error) {
	times, err := sequence.Open(env.Context, sequence.Request{Paths: []string{path}, Index: sequence.NoIndex}, env.Pool)
	if err != nil {
		return nil, err
	}
	defer times.Close()
	if rows, width := times.Shape(); rows != count || width != 1 {
		return nil, fmt.Errorf("%s has %d rows of %d numbers; it needs one time for each of the %d iterates", path, rows, width, count)
	}
	seconds := make([]float64, count)
	for i := range seconds {
		if err := times.Read(i, seconds[i:i+1]); err != nil {
			return nil, err
		}
		if !(seconds[i] >= seconds[max(i-1, 0)] && seconds[i] >= 0) || math.IsInf(seconds[i], 0) {
			return nil, fmt.Errorf("%s is %g; the times count from the start, and cannot fall", times.Locate(i, 0), seconds[i])
		}
	}
	return seconds, nil
}

func (b *fileBatch) read(row int) error {
	b.row = row
	return b.terms.Read(row, b.x)
}

func (b *fileBatch) Advance(_ context.Context, _ *parallel.Pool, from, to int) error {
	if b.sum == nil {
		if row, found := slices.BinarySearch(b.at, to); found {
			return b.read(row)
		}
		return nil
	}
	for k := from + 1; k <= to; k++ {
		b.sum.add(b.x, k)
		if err := b.read(b.row + 1); err != nil {
			return err
		}
	}
	return nil
}

func (b *fileBatch) Size() int                    { return 1 }
func (b *fileBatch) Iterate(dst []float64, _ int) { copy(dst, b.x) }
func (b *fileBatch) Sum(dst []float64, _ int)     { b.sum.lane(dst, 1, 0) }
func (b *fileBatch) RowsRead(_, _ int) float64    { return math.NaN() }
func (b *fileBatch) Done() float64                { return float64(b.row+1) / float64(len(b.at)) }

func (b *fileBatch) Explain(int) string {
	return fmt.Sprintf("the rows of %s are not finite, or grow without bound", b.terms.Name)
}

func (b *fileBatch) Seconds() float64 {
	if b.seconds == nil {
		return math.NaN()
	}
	return b.seconds[b.row]
}

func (b *fileBatch) Close() error {
	b.terms.Close()
	return nil
}
