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
	*table.File
	extension string
	tensors   map[string]tensor
	// rewrite copies the file, with other values for some of its tensors of floats.
	rewrite func(w io.Writer, values map[string][]float64) error
}

// openCheckpoint opens a file, which the caller closes. Its errors name the file.
func openCheckpoint(ctx context.Context, path string) (*checkpoint, error) {
	f, err := table.OpenFile(path, table.Options{})
	if err != nil {
		return nil, err
	}
	c := &checkpoint{File: f, tensors: map[string]tensor{}}
	switch f.Format {
	case table.NumPy:
		err = c.openNpy(ctx)
	case table.Archive:
		err = c.openNpz(ctx)
	case table.Safetensors:
		err = c.openSafetensors(ctx)
	default:
		err = errors.New("each of several files is one term, and must be .npy, .npz or .safetensors; this is none of them")
	}
	if err != nil {
		f.Close()
		return nil, f.Named(err)
	}
	return c, nil
}

// A layout places some of the latest checkpoint's tensors of floats end to end, in the order of their names.
type layout struct {
	names  []string
	latest *checkpoint
}

func (l layout) split(term []float64) map[string][]float64 {
	parts := map[string][]float64{}
	for _, name := range l.names {
		size := l.latest.tensors[name].Len()
		parts[name], term = term[:size], term[size:]
	}
	return parts
}

// with opens a checkpoint, checks it, and hands it to use. It is open only meanwhile, since there may be thousands.
func (l layout) with(ctx context.Context, path string, use func(*checkpoint) error) error {
	c, err := openCheckpoint(ctx, path)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := l.check(c); err != nil {
		return c.Named(err)
	}
	return c.Named(use(c))
}

// check refuses a checkpoint whose tensors of floats are not those of the latest.
func (l layout) check(c *checkpoint) error {
	for _, name := range l.names {
		t, shape := c.tensors[name], l.latest.tensors[name].Shape
		if t.read == nil {
			return fmt.Errorf("it lacks %s of floats, which %s has", label(name), l.latest.Name)
		}
		if !slices.Equal(t.Shape, shape) {
			return fmt.Errorf("%s has the shape %v, but %v in %s", label(name), t.Shape, shape, l.latest.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.tensors)) {
		if _, known := l.latest.tensors[name]; !known && c.tensors[name].read != nil {
			return fmt.Errorf("it has %s of floats, which %s lacks", label(name), l.latest.Name)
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
	c, err := openCheckpoint(ctx, latest)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	l, notes, err := chooseTensors(ctx, c, r.Paths)
	if err != nil {
		return nil, err
	}
	s := &Sequence{
		Name: fmt.Sprintf("%d checkpoints", len(r.Paths)), Indices: r.At, Notes: notes, Close: func() {},
		paths: r.Paths, extension: c.extension,
	}
	var ends []int
	for _, name := range l.names {
		s.width += c.tensors[name].Len()
		ends = append(ends, s.width)
	}
	s.write = func(w io.Writer, limit []float64) error {
		return l.with(ctx, latest, func(c *checkpoint) error { return c.rewrite(w, l.split(limit)) })
	}
	s.read = func(i int, dst []float64) error {
		return l.with(ctx, r.Paths[i], func(c *checkpoint) error {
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
