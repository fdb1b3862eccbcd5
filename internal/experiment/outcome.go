package experiment

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"richex/internal/algos"
	"richex/internal/data/npy"
	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// An Outcome is what a task has yielded so far. It is exported only so that gob can encode it.
// Only the executable that wrote it reads it, so it has no version.
type Outcome struct {
	Reached   int // the iteration
	Finished  bool
	Stopped   bool // before its last iteration, at its program's own tolerance
	Failure   string
	Printed   string // the end of the output of a program that failed or diverged
	Seconds   float64
	Kernels   []string           // the paths of the processes that saved it: several if it was resumed on another processor
	Rows      []results.Row      // without the run's name
	Moments   []results.Moment   // likewise
	Solutions []results.Solution // in the prepared data's units, and without the run's name
	Found     findings
	Exponents [2]float64        // of a pilot
	Optima    []results.Optimum // of a direct run, for each draw of the data that it has done

	iterates []float64 // the point of each row, one after another, if savesIterates
}

// findings go through JSON, because gob would turn a pointer to 0 into nil.
type findings struct {
	Divergences []results.Divergence
	Best        *results.Best
	Diagnosis   *results.Diagnosis
	Hint        string
}

func (f findings) GobEncode() ([]byte, error)   { return json.Marshal(f) }
func (f *findings) GobDecode(text []byte) error { return json.Unmarshal(text, f) }

// write saves the outcome and then more values. Long vectors are written as they are, since gob would copy them.
func (o *Outcome) write(w io.Writer, more ...any) error {
	o.Kernels = slices.Compact(append(o.Kernels, kernel.Path()))
	encoder := gob.NewEncoder(w)
	for _, value := range append([]any{o, len(o.iterates)}, more...) {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return npy.Float64.Write(w, o.iterates)
}

// read undoes write. r must be an io.ByteReader, from which gob takes no more than it needs.
func (o *Outcome) read(r io.Reader, more ...any) error {
	decoder, count := gob.NewDecoder(r), 0
	for _, value := range append([]any{o, &count}, more...) {
		if err := decoder.Decode(value); err != nil {
			return err
		}
	}
	o.iterates = make([]float64, count)
	return npy.Float64.Read(o.iterates, r)
}

// resumable reports whether the track's state can be saved.
func (t *track) resumable() bool {
	_, ok := t.batches[0].(algos.Resumer)
	return ok
}

// vectors returns views of the batches' state.
func (t *track) vectors() (vectors [][]float64) {
	for _, batch := range t.batches {
		vectors = append(vectors, batch.(algos.Resumer).State()...)
	}
	return vectors
}

func (t *track) writeState(w io.Writer) error {
	err := t.write(w, &t.position)
	for _, vector := range t.vectors() {
		err = errors.Join(err, npy.Float64.Write(w, vector))
	}
	return err
}

func (t *track) readState(r io.Reader) error {
	err := t.read(r, &t.position)
	for _, vector := range t.vectors() {
		err = errors.Join(err, npy.Float64.Read(vector, r))
	}
	t.doneFirst = t.done()
	return err
}

// remembered returns the value that the store holds under key, or else computes and stores it.
func remembered[T any](store *results.Store, key string, compute func() (T, error)) (value T, err error) {
	defer store.Lock(key)()
	if saved := store.Finished(key); saved != nil && gob.NewDecoder(saved).Decode(&value) == nil {
		return value, nil
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	return value, store.Finish(key, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}
