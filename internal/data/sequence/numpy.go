package sequence

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"

	"richex/internal/data/npy"
	"richex/internal/data/table"
)

// tensorOf describes an array, and opens it anew for each reading.
// One of text, records or complex numbers is a tensor that cannot be read.
func tensorOf(m npy.Member) (tensor, error) {
	a, err := m.Array()
	if errors.Is(err, npy.ErrType) || err == nil && !a.Type.IsFloat() {
		return tensor{}, nil
	} else if err != nil {
		return tensor{}, err
	}
	read := func(dst []float64) error {
		a, err := m.Array()
		if err != nil {
			return err
		}
		return a.ReadRows(dst, 0)
	}
	return tensor{a.Header, read, m.Open}, nil
}

func openNpy(ctx context.Context, f *table.File) (*checkpoint, error) {
	file, err := f.Random(ctx)
	if err != nil {
		return nil, err
	}
	t, err := tensorOf(npy.Member{Size: uint64(file.Size()), Open: section(file)})
	rewrite := func(w io.Writer, values map[string][]float64) error {
		return npy.WriteAs(w, t.Type, t.Shape, values[""])
	}
	return &checkpoint{".npy", map[string]tensor{"": t}, rewrite}, err
}

func openNpz(ctx context.Context, f *table.File) (*checkpoint, error) {
	members, files, err := f.Members(ctx)
	if err != nil {
		return nil, err
	}
	c := &checkpoint{extension: ".npz", tensors: map[string]tensor{}}
	for _, m := range members {
		if _, twice := c.tensors[m.Name]; twice {
			return nil, fmt.Errorf("it holds %s twice", label(m.Name))
		}
		if c.tensors[m.Name], err = tensorOf(m); err != nil {
			return nil, fmt.Errorf("%s: %w", label(m.Name), err)
		}
	}
	c.rewrite = func(w io.Writer, values map[string][]float64) error {
		out := zip.NewWriter(w)
		for i, file := range files {
			name := members[i].Name
			if err := rewriteMember(out, file, c.tensors[name].Header, values[name]); err != nil {
				return err
			}
		}
		return out.Close()
	}
	return c, nil
}

func rewriteMember(out *zip.Writer, f *zip.File, h npy.Header, values []float64) error {
	if values == nil {
		return out.Copy(f)
	}
	w, err := out.CreateHeader(&zip.FileHeader{Name: f.Name, Method: f.Method})
	if err != nil {
		return err
	}
	return npy.WriteAs(w, h.Type, h.Shape, values)
}
