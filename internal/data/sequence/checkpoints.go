package sequence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/data/npy"
	"richex/internal/data/table"
)

// A tensor is one named array of a checkpoint.
type tensor struct {
	npy.Header
	read  func(dst []float64) error // nil if it holds no floats, and so is not extrapolated
	bytes func() (io.Reader, error) // opens it as it is stored
}

// section returns the bytes function of a tensor that lies in a file.
func section(data *io.SectionReader) func() (io.Reader, error) {
	return func() (io.Reader, error) { return io.NewSectionReader(data, 0, data.Size()), nil }
}

// A checkpoint is an open file of tensors.
type checkpoint struct {
	extension string
	tensors   map[string]tensor
	// rewrite copies the file, with other values for some of its tensors of floats.
	rewrite func(w io.Writer, values map[string][]float64) error
}

var openers = map[table.Format]func(context.Context, *table.File) (*checkpoint, error){
	table.NumPy: openNpy, table.Archive: openNpz, table.Safetensors: openSafetensors,
}

// withCheckpoint keeps a file open only while it is used, since there may be thousands.
func withCheckpoint(ctx context.Context, path string, use func(*checkpoint) error) error {
	f, err := table.OpenFile(path, table.Options{})
	if err != nil {
		return err
	}
	defer f.Close()
	open, known := openers[f.Format]
	if !known {
		return f.Named(errors.New("each of several files is one term, and must be .npy, .npz or .safetensors; " +
			"this is none of them"))
	}
	c, err := open(ctx, f)
	if err == nil {
		err = use(c)
	}
	if _, named := errors.AsType[checkpointError](err); err == nil || named {
		return err
	}
	return checkpointError{f.Named(err)}
}

// A checkpointError names its file already, which matters where two are open.
type checkpointError struct{ error }

func (e checkpointError) Unwrap() error { return e.error }

// A layout places some of a checkpoint's tensors of floats end to end, in the order of their names.
type layout struct {
	names  []string
	models map[string]tensor // all those of the checkpoint, for their shapes
}

func (l layout) split(term []float64) map[string][]float64 {
	parts := map[string][]float64{}
	for _, name := range l.names {
		size := l.models[name].Len()
		parts[name], term = term[:size], term[size:]
	}
	return parts
}

// check refuses a checkpoint whose tensors of floats are not those of the file that the layout is from.
func (l layout) check(c *checkpoint, from string) error {
	for _, name := range l.names {
		t, shape := c.tensors[name], l.models[name].Shape
		if t.read == nil {
			return fmt.Errorf("it lacks %s of floats, which %s has", label(name), from)
		}
		if !slices.Equal(t.Shape, shape) {
			return fmt.Errorf("%s has the shape %v, but %v in %s", label(name), t.Shape, shape, from)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.tensors)) {
		if _, known := l.models[name]; !known && c.tensors[name].read != nil {
			return fmt.Errorf("it has %s of floats, which %s lacks", label(name), from)
		}
	}
	return nil
}

func label(name string) string {
	if name == "" {
		return "the array"
	}
	return fmt.Sprintf("the tensor %q", name)
}

func openCheckpoints(ctx context.Context, r Request) (*Sequence, error) {
	if err := checkPairing(r); err != nil {
		return nil, err
	}
	latest := r.Paths[floats.MaxIdx(r.At)]
	if r.ToZero {
		latest = r.Paths[floats.MinIdx(r.At)]
	}
	s := &Sequence{Name: fmt.Sprintf("%d checkpoints", len(r.Paths)), Indices: r.At, paths: r.Paths, Close: func() {}}
	var l layout
	err := withCheckpoint(ctx, latest, func(c *checkpoint) (err error) {
		s.extension = c.extension
		l, s.Notes, err = chooseTensors(ctx, c, latest, r.Paths)
		return err
	})
	if err != nil {
		return nil, err
	}
	var ends []int
	for _, name := range l.names {
		s.width += l.models[name].Len()
		ends = append(ends, s.width)
	}
	s.write = func(w io.Writer, limit []float64) error {
		return withCheckpoint(ctx, latest, func(c *checkpoint) error {
			if err := l.check(c, "its earlier self"); err != nil {
				return err
			}
			return c.rewrite(w, l.split(limit))
		})
	}
	s.read = func(i int, dst []float64) error {
		return withCheckpoint(ctx, r.Paths[i], func(c *checkpoint) error {
			if err := l.check(c, latest); err != nil {
				return err
			}
			for name, part := range l.split(dst) {
				if err := errors.Join(ctx.Err(), c.tensors[name].read(part)); err != nil {
					return fmt.Errorf("%s: %w", label(name), err)
				}
			}
			return nil
		})
	}
	s.Locate = func(term, coordinate int) string {
		i, _ := slices.BinarySearch(ends, coordinate+1)
		return fmt.Sprintf("%s: an element of %s", r.Paths[term], label(l.names[i]))
	}
	return s, nil
}
