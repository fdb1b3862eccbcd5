package formula

import (
	"fmt"

	"richex/internal/numeric/matrix"
)

// MaxSize is the most numbers that an array may hold: 800 MB for each trajectory.
const MaxSize = 100_000_000

// A Shape is that of a scalar, a vector or a matrix. As in broadcasting, a vector counts as one row.
type Shape struct{ Rank, Rows, Cols int }

var scalarShape = Shape{0, 1, 1}

// ShapeOf is the shape with these lengths, of which there are at most two.
func ShapeOf(lengths ...int) Shape {
	padded := append([]int{1, 1}, lengths...)[len(lengths):]
	return Shape{len(lengths), padded[0], padded[1]}
}

func (s Shape) lengths() []int { return []int{s.Rows, s.Cols}[2-s.Rank:] }

// Size is the number of elements.
func (s Shape) Size() int { return s.Rows * s.Cols }

func (s Shape) String() string {
	switch s.Rank {
	case 0:
		return "a scalar"
	case 1:
		return fmt.Sprintf("a vector of %d", s.Cols)
	}
	return fmt.Sprintf("a %d x %d matrix", s.Rows, s.Cols)
}

// broadcast is NumPy's rule: along each axis the lengths are equal, or one of them is 1.
func broadcast(a, b Shape) (joint Shape, ok bool) {
	fits := func(i, j int) bool { return i == j || i == 1 || j == 1 }
	return Shape{max(a.Rank, b.Rank), max(a.Rows, b.Rows), max(a.Cols, b.Cols)}, fits(a.Rows, b.Rows) && fits(a.Cols, b.Cols)
}

// fills reports whether s can be broadcast to target. Leading axes of length 1 are dropped, as in NumPy's assignment.
func (s Shape) fills(target Shape) bool {
	joint, ok := broadcast(s, target)
	return ok && joint.Rows == target.Rows && joint.Cols == target.Cols
}

// A Value is a constant array. Its numbers are in row order, and are never changed.
type Value struct {
	Shape   Shape
	Numbers []float64 // nil for sparse data

	sparse *matrix.Sparse
	op     *matrix.Operator // of the data, whose products use all cores
}

// Number is a scalar.
func Number(v float64) Value { return Value{Shape: scalarShape, Numbers: []float64{v}} }

// Vector is a vector.
func Vector(v []float64) Value { return Value{Shape: ShapeOf(len(v)), Numbers: v} }

// Data is the data's matrix, with its operator. It is not copied.
func Data(a matrix.Matrix, op *matrix.Operator) Value {
	v := Value{Shape: ShapeOf(a.Dims()), op: op}
	switch a := a.(type) {
	case *matrix.Dense:
		v.Numbers = a.Data
	case *matrix.Sparse:
		v.sparse = a
	}
	return v
}

// Entries counts the numbers that are stored.
func (v Value) Entries() int {
	if v.sparse != nil {
		return v.sparse.Entries()
	}
	return len(v.Numbers)
}

// A Scope holds constants by name.
type Scope map[string]Value
