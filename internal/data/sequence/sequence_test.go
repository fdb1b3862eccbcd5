package sequence

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"richex/internal/data/npy"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func array(t testing.TB, kind npy.Type, shape []int, values ...float64) []byte {
	var b bytes.Buffer
	must(t, npy.WriteAs(&b, kind, shape, values))
	return b.Bytes()
}

// inFortranOrder relabels an array, so that its values are read column by column.
func inFortranOrder(data []byte) []byte {
	return bytes.Replace(data, []byte("False"), []byte("True "), 1)
}

func archive(t testing.TB, members map[string][]byte) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, data := range members {
		member, err := w.Create(name)
		must(t, err)
		_, err = member.Write(data)
		must(t, err)
	}
	must(t, w.Close())
	return b.Bytes()
}

func compressed(t testing.TB, data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write(data)
	must(t, errors.Join(err, w.Close()))
	return b.Bytes()
}

func safetensors(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

// load writes the files into an empty folder and reads every term.
func load(t *testing.T, r Request, files ...[]byte) (s *Sequence, terms []float64, err error) {
	t.Chdir(t.TempDir())
	for i, data := range files {
		must(t, os.WriteFile(r.Paths[i], data, 0o666))
	}
	if s, err = Open(t.Context(), r, nil); err != nil {
		return nil, nil, err
	}
	t.Cleanup(s.Close)
	count, width := s.Shape()
	terms = make([]float64, count*width)
	for i := 0; i < count && err == nil; i++ {
		err = s.Read(i, terms[i*width:][:width])
	}
	return s, terms, err
}

func saved(t *testing.T, s *Sequence, path string, limit ...float64) []byte {
	write, err := s.Writer(path)
	must(t, err)
	var b bytes.Buffer
	must(t, write(&b, limit))
	return b.Bytes()
}

func TestEveryFormGivesTheSameSequence(t *testing.T) {
	plain := array(t, npy.Float64, []int{3, 3}, 10, 0.5, 1, 20, 0.25, 2.5, 50, 0.125, 3)
	for name, c := range map[string]struct {
		data []byte
		r    Request
	}{
		"csv":        {[]byte("step,a,b\n10,0.5,1\n20,0.25,2.5\n50,0.125,3\n"), Request{Index: "Step"}},
		"no header":  {[]byte("0.5 1 10\r\n0.25 2.5 20\r\n0.125 3 50"), Request{Index: "3"}},
		"columns":    {[]byte("run;a;k;b\nx;0,5;10;1\ny;0,25;20;2,5\nz;0,125;50;3\n"), Request{Index: "k", Columns: []string{"a", "b"}}},
		"at":         {[]byte("0.5,1\n0.25,2.5\n0.125,3\n"), Request{At: []float64{10, 20, 50}}},
		"npy":        {plain, Request{Index: "1"}},
		"compressed": {compressed(t, plain), Request{Index: "1"}},
		"npz":        {archive(t, map[string][]byte{"x.npy": plain}), Request{Index: "1"}},
		"fortran":    {inFortranOrder(array(t, npy.Float32, []int{3, 3}, 10, 20, 50, 0.5, 0.25, 0.125, 1, 2.5, 3)), Request{Index: "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.r.Paths = []string{"terms"}
			s, terms, err := load(t, c.r, c.data)
			must(t, err)
			if !slices.Equal(s.Indices, []float64{10, 20, 50}) || !slices.Equal(terms, []float64{0.5, 1, 0.25, 2.5, 0.125, 3}) {
				t.Errorf("got %v at %v", terms, s.Indices)
			}
		})
	}
}

func TestOneRowIsASequenceOfNumbers(t *testing.T) {
	want := []float64{1, 1.5, 1.75, 1.875}
	for _, data := range [][]byte{[]byte("1, 1.5, 1.75, 1.875\n"), array(t, npy.Float64, []int{1, 4}, want...), array(t, npy.Float64, []int{4}, want...)} {
		s, terms, err := load(t, Request{Paths: []string{"row"}}, data)
		must(t, err)
		if !slices.Equal(terms, want) || len(s.Indices) != 4 {
			t.Errorf("got %v at %v", terms, s.Indices)
		}
	}
}

func TestLimitKeepsTheShapeOfATerm(t *testing.T) {
	s, _, err := load(t, Request{Paths: []string{"x.npy"}}, array(t, npy.Float64, []int{3, 2, 2}, make([]float64, 12)...))
	must(t, err)
	if !bytes.Equal(saved(t, s, "limit.NPY", 1, 2, 3, 4), array(t, npy.Float64, []int{2, 2}, 1, 2, 3, 4)) {
		t.Error("the limit is not a 2 × 2 array")
	}
	s, _, err = load(t, Request{Paths: []string{"x.csv"}}, []byte("=1+1,b\n0.5,0.1\n"+"0.6,0.2\n"))
	must(t, err)
	if got := string(saved(t, s, "limit.csv", 0.1, 1e-30)); got != "'=1+1,b\n0.1,1e-30\n" {
		t.Errorf("saved %q", got)
	}
}

const modelHeader = `{"__metadata__":{"format":"pt"},"n":{"dtype":"U8","shape":[],"data_offsets":[2,3]},` +
	`"h":{"dtype":"F16","shape":[1],"data_offsets":[0,2]},"b":{"dtype":"BF16","shape":[2,1],"data_offsets":[3,7]},` +
	`"w":{"dtype":"F32","shape":[],"data_offsets":[7,11]}}`

func TestSafetensors(t *testing.T) {
	early := safetensors(modelHeader, "\x00\x3c"+"\x01"+"\x80\x3f\x00\xc0"+"\x00\x00\x00\x3f")
	late := safetensors(modelHeader, "\x00\x3e"+"\x07"+"\x40\x40\x00\x00"+"\x00\x00\x80\x3e")
	s, terms, err := load(t, Request{Paths: []string{"b.safetensors", "a.safetensors"}, At: []float64{9, 4}}, late, early)
	must(t, err)
	if want := []float64{3, 0, 1.5, 0.25, 1, -2, 1, 0.5}; !slices.Equal(terms, want) {
		t.Errorf("read %v, want %v", terms, want)
	}
	// 1 + 2^−8 is a tie, which goes to the even 1; a little more goes up.
	want := safetensors(modelHeader, "\x00\xc0"+"\x07"+"\x80\x3f\x81\x3f"+"\x00\x00\x80\x3f")
	if got := saved(t, s, "limit.safetensors", 1+0x1p-8, 1+0x1p-8+0x1p-20, -2, 1); !bytes.Equal(got, want) {
		t.Errorf("saved %q, want %q", got, want)
	}
}

func TestNpz(t *testing.T) {
	model := func(step, w float64) []byte {
		return archive(t, map[string][]byte{
			"step.npy":    array(t, "<i8", nil, step),
			"layer/w.npy": inFortranOrder(array(t, npy.Float32, []int{2, 2}, w, 2, 3, 4)),
			"bias.npy":    array(t, npy.Float16, []int{1}, -w),
		})
	}
	s, terms, err := load(t, Request{Paths: []string{"1.npz", "2.npz"}, At: []float64{1, 2}}, model(1, 0.5), model(2, 0.25))
	must(t, err)
	if want := []float64{-0.5, 0.5, 3, 2, 4, -0.25, 0.25, 3, 2, 4}; !slices.Equal(terms, want) {
		t.Errorf("read %v, want %v", terms, want)
	}
	if got := s.Locate(1, 1); !strings.Contains(got, "2.npz") || !strings.Contains(got, "layer/w") {
		t.Errorf("located at %s", got)
	}
	data := saved(t, s, "limit.npz", 9, 5, 6, 7, 8)
	limit, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	for name, want := range map[string][]byte{
		"step.npy":    array(t, "<i8", nil, 2),
		"layer/w.npy": array(t, npy.Float32, []int{2, 2}, 5, 6, 7, 8),
		"bias.npy":    array(t, npy.Float16, []int{1}, 9),
	} {
		member, err := limit.Open(name)
		must(t, err)
		if got, err := io.ReadAll(member); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	one, two := []string{"x"}, Request{Paths: []string{"a.safetensors", "b.safetensors"}, At: []float64{1, 2}}
	pair, triple := array(t, npy.Float64, []int{2}, 1, 2), array(t, npy.Float64, []int{3}, 1, 2, 3)
	model := safetensors(modelHeader, strings.Repeat("\x00", 11))
	changed := func(from, to string) []byte {
		return safetensors(strings.Replace(modelHeader, from, to, 1), strings.Repeat("\x00", 11))
	}
	for want, c := range map[string]struct {
		r     Request
		files [][]byte
	}{
		"say --index 1":              {Request{Paths: one}, [][]byte{[]byte("100,0.5\n200,0.4\n500,0.3\n")}},
		"say --index step":           {Request{Paths: one}, [][]byte{[]byte("time,step,loss\n1.5,0,0.5\n2.5,1,0.4\n3.5,2,0.3\n")}},
		"say --index h":              {Request{Paths: one}, [][]byte{[]byte("h,area\n1,0.5\n0.5,0.4\n0.25,0.3\n")}},
		"name the others":            {Request{Paths: one}, [][]byte{[]byte("x,loss\n0.1,0.5\nb,0.4\n0.2,0.3\n")}},
		"no column of terms":         {Request{Paths: one, Index: "1"}, [][]byte{triple}},
		`no column "k"`:              {Request{Paths: one, Index: "k"}, [][]byte{triple}},
		"--at lists 1":               {Request{Paths: one, At: []float64{1}}, [][]byte{triple}},
		"needs the step sizes":       {Request{Paths: one, ToZero: true}, [][]byte{triple}},
		"holds 2 members":            {Request{Paths: one}, [][]byte{archive(t, map[string][]byte{"a.npy": pair, "b.npy": pair})}},
		"a checkpoint is one term":   {Request{Paths: two.Paths[:1]}, [][]byte{model}},
		"their names, --at 1000,200": {Request{Paths: []string{"s1000.npy", "s200.npy"}}, nil},
		"follow the order":           {Request{Paths: []string{"s1000.npy", "s200.npy"}, At: []float64{200, 1000}}, nil},
		"shape [2], but [3] in b":    {two, [][]byte{pair, triple}},
		"none of them":               {Request{Paths: []string{"a", "b"}, At: two.At}, [][]byte{pair, []byte("1,2\n")}},
		"PyTorch file":               {two, [][]byte{pair, archive(t, map[string][]byte{"model/data.pkl": nil})}},
		"does not fit in its":        {two, [][]byte{pair, bytes.Replace(triple, []byte("(3,), }      "), []byte("(3000000,), }"), 1)}},
		`lacks the tensor "w"`:       {two, [][]byte{changed(`"w"`, `"v"`), model}},
		"do not fit its shape":       {two, [][]byte{model, changed("[2,1]", "[4611686018427387905,2]")}},
		"no place of its own":        {two, [][]byte{model, model[:len(model)-1]}},
		"header is cut off":          {two, [][]byte{model, model[:30]}},
	} {
		t.Run(want, func(t *testing.T) {
			if _, _, err := load(t, c.r, c.files...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// A checkpoint that can be read can be saved again.
func FuzzCheckpoint(f *testing.F) {
	f.Add(safetensors(modelHeader, strings.Repeat("\x00", 11)))
	f.Add(array(f, npy.Float32, []int{2}, 1, 2))
	f.Add(archive(f, map[string][]byte{"a.npy": array(f, npy.Float32, []int{2}, 1, 2), "n.npy": array(f, "<i4", nil, 1)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, terms, err := load(t, Request{Paths: []string{"a.safetensors", "b.safetensors"}, At: []float64{1, 2}}, data, data)
		if err == nil {
			saved(t, s, "limit"+s.extension, terms[:s.width]...)
		}
	})
}

func TestADamagedArchiveIsRefusedInFortranOrderToo(t *testing.T) {
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	member, err := out.CreateHeader(&zip.FileHeader{Name: "w.npy", Method: zip.Store})
	must(t, err)
	_, err = member.Write(inFortranOrder(array(t, npy.Float32, []int{2, 2}, 1, 2, 3, 4)))
	must(t, errors.Join(err, out.Close()))
	damaged := bytes.Replace(file.Bytes(), []byte("\x00\x00\x80\x40"), []byte("\x00\x00\x81\x40"), 1) // the 4
	if _, _, err := load(t, Request{Paths: []string{"a.npz", "b.npz"}, At: []float64{1, 2}}, damaged, file.Bytes()); !errors.Is(err, zip.ErrChecksum) {
		t.Error("got", err)
	}
}
