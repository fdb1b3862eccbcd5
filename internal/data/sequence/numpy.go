package sequence

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"

	"richex/internal/data/npy"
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

func (c *checkpoint) openNpy(ctx context.Context) error {
	file, err := c.Random(ctx)
	if err != nil {
		return err
	}
	t, err := tensorOf(npy.Member{Size: uint64(file.Size()), Open: section(file)})
	c.extension, c.tensors[""] = ".npy", t
	c.rewrite = func(w io.Writer, values map[string][]float64) error {
		return npy.WriteAs(w, t.Type, t.Shape, values[""])
	}
	return err
}

func (c *checkpoint) openNpz(ctx context.Context) error {
	members, files, err := c.Members(ctx)
	if err != nil {
		return err
	}
	for _, m := range members {
		if _, twice := c.tensors[m.Name]; twice {
			return fmt.Errorf("it holds %s twice", label(m.Name))
		}
		if c.tensors[m.Name], err = tensorOf(m); err != nil {
			return fmt.Errorf("%s: %w", label(m.Name), err)
		}
	}
	c.extension = ".npz"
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
	return nil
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
