package formula

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// A writer makes random formulas of a wanted shape, whose axes have the lengths 3 and 4.
type writer struct {
	*rand.Rand
	names map[Shape][]string
	index []string // formulas of whole numbers from −3 to 2
}

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) length() int { return 3 + w.IntN(2) }

// narrower is a formula that broadcasts to the shape.
func (w *writer) narrower(s Shape, depth int) string {
	switch choice := w.IntN(5); {
	case choice == 0:
		return w.write(scalarShape, depth)
	case choice == 1 && s.Rank == 2:
		return w.write(ShapeOf(s.Cols), depth)
	case choice == 2 && s.Rank == 2:
		return fmt.Sprintf(w.pick("reshape(%s, (-1, 1))", "(%s)[:, None]"), w.write(ShapeOf(s.Rows), depth))
	}
	return w.write(s, depth)
}

// forms lists ways to write a value of each rank. In them S is a scalar, V a vector, and M a matrix; the letters
// after those give the lengths: r and c are the result's rows and columns, and p and q are any.
// W has the result's shape, N broadcasts to it, and I is an index.
var forms = [3][]string{
	{
		"sum(Mpq)", "mean(Vp)", "max(Mpq)", "min(Vp)", "logsumexp(Vp)", "logsumexp(Mpq)", "dot(Vp, Vp)", "(Vp@Vp)", "norm(2 + sin(Vp))",
		"norm(2 + cos(Mpq))", "Vp[I]", "Mpq[I, I]", "Mpq[I][I]", "argmax(Vp + arange(p)/pi)", "argmin(Mpq + reshape(arange(p*q), (p, q))/pi)",
		"sum(Vp[1:]*Vp[:-1])", "sum(Mpq[::2, 1:])", "where(-0.4321 < S < 0.8765, S, S)", "sum(diag(Mpq))", "sum(Vp, axis=0)",
	},
	{
		"(Mcp@Vp)", "(Vp@Mpc)", "(Mpc.T@Vp)", "dot(Mcp, Vp)", "(S*Mcp@Vp)", "(-Mpc.T/3@Vp)", "Mpc[I]", "Mcp[:, I]", "Mcp.T[I]", "sum(Mpc^2, axis=0)", "Vc[::-1]", "diag(Mcc)",
		"sum(Mpc, axis=0)", "sum(Mcp, axis=1)", "mean(Mcp, -1)", "max(Mpc, axis=0)", "min(Mcp, axis=1)", "logsumexp(Mcp, axis=1)",
		"logsumexp(Mpc, axis=0)", "norm(2 + sin(Mcp), axis=1)", "argmax(Mpc + arange(p)[:, None]/pi, axis=0)", "ravel(Mpq)[1:c + 1]",
		"[S, S, S, 0.3][:c]", "(S*linspace(-1, 2, c))", "(S + zeros(c))", "(ones(c)*S)",
	},
	{
		"(Mrp@Mpc)", "(Mpr.T@Mpc)", "(Mrp@Mcp.T)", "Mcr.T", "outer(Vr, Vc)", "reshape(Mcr, (r, c))", "[Vc, Vc, Vc, Vc][:r]", "Mrc[::-1, ::-1]",
		"(diag(Vr)@Mrc)", "abs(Mrc)", "Mrc^2", "(Mrc@eye(c))", "(Vc + ones((r, c)))",
	},
}

var elementwiseForms = []string{
	"(W + N)", "(N - W)", "(N - 0.7*W)", "(W*N)", "(N*W)", "(N/(2 + sin(W)))", "(W/(1 + N^2))", "(-W)", "(2 + sin(W))^cos(N)", "W^2", "tanh(W)^3",
	"(W % 7.654321)", "(tanh(W) % (2 + cos(N)))", "sqrt(3*(1 + abs(W)))", "exp(sin(W))", "log(2 + cos(W))", "log1p(W^2)", "sigmoid(W)", "softplus(W)", "max(W, N)", "min(N, W)",
	"maximum(N, W)", "minimum(W, N)",
	"clip(W, -0.321, 0.654)", "where(N > 0.1234, W, N)", "where(W <= 0.2345, N, N)", "sign(W - 0.3456)", "(1.0*(W >= 0.4567))",
}

func (w *writer) write(s Shape, depth int) string {
	if depth == 0 {
		return w.pick(w.names[s]...)
	}
	form := w.pick(forms[s.Rank]...)
	if w.IntN(2) == 0 {
		form = w.pick(elementwiseForms...)
	}
	lengths := map[byte]int{'r': s.Rows, 'c': s.Cols, 'p': w.length(), 'q': w.length()}
	var text strings.Builder
	for i := 0; i < len(form); i++ {
		below := max(depth-1-w.IntN(2), 0)
		isLetter := func(j int) bool {
			return j >= 0 && j < len(form) && (form[j] >= 'a' && form[j] <= 'z' || form[j] == '1')
		}
		switch c := form[i]; {
		case c == 'S':
			text.WriteString(w.write(scalarShape, below))
		case c == 'V':
			text.WriteString("(" + w.write(ShapeOf(lengths[form[i+1]]), below) + ")")
			i++
		case c == 'M':
			text.WriteString("(" + w.write(ShapeOf(lengths[form[i+1]], lengths[form[i+2]]), below) + ")")
			i += 2
		case c == 'W':
			text.WriteString("(" + w.write(s, below) + ")")
		case c == 'N' && !isLetter(i+1):
			text.WriteString("(" + w.narrower(s, below) + ")")
		case c == 'I':
			text.WriteString(w.pick(w.index...))
		case lengths[c] > 0 && !isLetter(i-1) && !isLetter(i+1):
			fmt.Fprint(&text, lengths[c])
		default:
			text.WriteByte(c)
		}
	}
	return text.String()
}

// The names of the random formulas: for each shape, one that varies, one that does not, and a constant.
var (
	shapes    = []Shape{scalarShape, ShapeOf(3), ShapeOf(4), ShapeOf(3, 4), ShapeOf(4, 3), ShapeOf(3, 3), ShapeOf(4, 4)}
	totalSize = 1 + 3 + 4 + 12 + 12 + 9 + 16
)

func newWriter(seed uint64, index ...string) *writer {
	w := &writer{rand.New(rand.NewPCG(seed, 1)), map[Shape][]string{}, index}
	for i, s := range shapes {
		w.names[s] = []string{fmt.Sprint("own", i), fmt.Sprint("own", i), fmt.Sprint("shared", i), fmt.Sprint("fixed", i)}
	}
	return w
}

// constants gives the fixed names values. Three of the matrices are data: one dense, and two sparse.
func (w *writer) constants() (Scope, map[string]any) {
	scope, lists := Scope{}, map[string]any{}
	for i, s := range shapes {
		name, v := fmt.Sprint("fixed", i), Value{Shape: s, Numbers: make([]float64, s.Size())}
		sparse := &matrix.Sparse{Rows: s.Rows, Cols: s.Cols, Starts: []int{0}}
		for j := range v.Numbers {
			if i < 5 && i != 3 || w.IntN(3) > 0 {
				v.Numbers[j] = w.NormFloat64()
				sparse.Columns, sparse.Values = append(sparse.Columns, int32(j%s.Cols)), append(sparse.Values, v.Numbers[j])
			}
			if j%s.Cols == s.Cols-1 {
				sparse.Starts = append(sparse.Starts, len(sparse.Values))
			}
		}
		lists[name] = []any{v.Numbers[0], v.Numbers, slices.Collect(slices.Chunk(v.Numbers, s.Cols))}[s.Rank]
		if a := []matrix.Matrix{3: sparse, 4: &matrix.Dense{Rows: s.Rows, Cols: s.Cols, Data: v.Numbers}, 5: sparse, 6: nil}[i]; a != nil {
			v = Data(a, matrix.NewOperator(nil, a))
		}
		scope[name] = v
	}
	return scope, lists
}

// unpack are the lines that give the names their first values: the own ones from x.
func unpack(sharedFactor string) (lines []string) {
	at := 0
	for i, s := range shapes {
		part := []string{"x[%[1]d]", "x[%d:%d]", "reshape(x[%d:%d], (%d, %d))"}[s.Rank]
		args := []any{at, at + s.Size(), s.Rows, s.Cols}[:[]int{1, 2, 4}[s.Rank]]
		lines = append(lines, fmt.Sprintf("own%d = "+fmt.Sprintf(part, args...), i), fmt.Sprintf("shared%d = cos(fixed%[1]d + %s)", i, sharedFactor))
		at += s.Size()
	}
	return lines
}

// statement assigns one of the own names, or a part of it.
func (w *writer) statement() string {
	i := w.IntN(len(shapes))
	s, target := shapes[i], fmt.Sprint("own", i)
	index := w.pick(w.index...)
	switch choice := w.IntN(6); {
	case s.Rank == 1 && choice < 2:
		return fmt.Sprintf("%s[%s] = sin(%s)", target, w.pick(index, "1:", "::2"), w.write(scalarShape, 2))
	case s.Rank == 2 && choice == 0:
		return fmt.Sprintf("%s[%s] = sin(%s)", target, index, w.narrower(ShapeOf(s.Cols), 2))
	case s.Rank == 2 && choice == 1:
		return fmt.Sprintf("%s[:, %s] = sin(%s)", target, index, w.narrower(ShapeOf(s.Rows), 2))
	case s.Rank == 2 && choice == 2:
		return fmt.Sprintf(w.pick("%s[%s, %s] = sin(%s)", "%s[%s][%s] = sin(%s)"), target, index, w.pick(w.index...), w.write(scalarShape, 2))
	}
	if w.IntN(4) == 0 {
		return target + " = " + w.write(s, 0)
	}
	return fmt.Sprintf("%s = 2*sin(%s)", target, w.write(s, 1+w.IntN(3)))
}

func TestTheRandomFormulasUseEveryFunction(t *testing.T) {
	all := strings.Join(slices.Concat(slices.Concat(forms[:]...), elementwiseForms), " ")
	for name, f := range functions {
		if f.needs == 0 && !strings.Contains(all, name+"(") {
			t.Error("no form calls", name)
		}
	}
}

func TestRandomMethodsMeanWhatNumPyMeans(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if exec.Command(python, "-c", "import numpy").Run() != nil {
		t.Skip("this needs NumPy")
	}
	const steps = 3
	w := newWriter(1, "0", "-1", "2", "k % 3", "-(k % 2) - 2", "argmax(own1 + arange(3)/pi)", "argmin(own2[1:] + arange(3)/pi) - 3")
	scope, lists := w.constants()
	x0, inputs := make([]float64, totalSize), kernel.Lanes{0.3, -1, 0.7, 2, 1.1, -0.2, 0.5, 1.6}
	for j := range x0 {
		x0[j] = w.NormFloat64()
	}
	type method struct{ Start, Update string }
	var methods []method
	for range 300 {
		var update []string
		for range 6 {
			i := w.IntN(len(shapes))
			update = append(update, w.statement(), fmt.Sprintf("shared%d = cos(shared%[1]d + k)", i))
		}
		at := 0
		for i, s := range shapes {
			update = append(update, fmt.Sprintf("x[%d:%d] = ravel(own%d)", at, at+s.Size(), i))
			at += s.Size()
		}
		methods = append(methods, method{"x = step*x\n" + strings.Join(unpack("1"), "\n"), strings.Join(update, "\n")})
	}
	job, _ := json.Marshal(map[string]any{"constants": lists, "x0": x0, "steps": steps, "inputs": inputs, "methods": methods})
	numpy := exec.Command(python, "testdata/as_numpy.py")
	numpy.Stdin, numpy.Stderr = bytes.NewReader(job), os.Stderr
	text, err := numpy.Output()
	var wanted [][][]float64
	if err = cmp.Or(err, json.Unmarshal(text, &wanted)); err != nil || len(wanted) != len(methods) {
		t.Fatal(err)
	}
	for i, m := range methods {
		for _, width := range []int{1, kernel.Width} {
			got := trial{start: m.Start, update: m.Update, scope: scope, x0: x0, inputs: inputs, width: width, steps: steps}.run(t)
			for lane, x := range got {
				for j, want := range wanted[i][lane] {
					if !(math.Abs(x[j]-want) < 1e-7) {
						t.Fatalf("width %d, lane %d: x[%d] is %v, and in NumPy %v, for\n%s", width, lane, j, x[j], want, m.Update)
					}
				}
			}
		}
	}
}

func TestRandomObjectivesAgreeWithFiniteDifferences(t *testing.T) {
	w := newWriter(2, "0", "-1", "2", "argmax(own1 + arange(3)/pi)")
	scope, _ := w.constants()
	for range 600 {
		lines := append(unpack("1"), w.statement(), w.statement())
		text := strings.Join(append(lines, "x[0] + "+w.write(scalarShape, 3)+" + sum("+w.write(shapes[w.IntN(len(shapes))], 2)+")"), "\n")
		x, direction := make([]float64, totalSize), make([]float64, totalSize)
		for j := range x {
			x[j], direction[j] = w.NormFloat64(), w.NormFloat64()
		}
		f, gradient := objective(t, text, scope, x)
		const h = 1e-6
		ahead, behind := slices.Clone(x), slices.Clone(x)
		kernel.Add(ahead, kernel.Splat(h), direction)
		kernel.Add(behind, kernel.Splat(-h), direction)
		got, want := kernel.Dot(gradient, direction), (f(ahead)-f(behind))/(2*h)
		if !(math.Abs(got-want) < 1e-6*(1+math.Abs(want)+math.Abs(f(x)))) {
			t.Fatalf("the derivative is %v, and by differences %v, for\n%s", got, want, strings.Join(strings.Split(text, "\n")[2*len(shapes):], "\n"))
		}
	}
}
