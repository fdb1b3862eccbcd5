package formula

// newAxis is the subscript that adds an axis of length 1.
const newAxis = "None"

// A selection is the part of an array that subscripts pick.
type selection struct {
	window window
	offset *node
	shape  Shape
}

// selection reads the subscripts of an index expression. An axis that has none is taken whole.
func (b *builder) selection(e *expression, array *node) selection {
	s := selection{window: fullWindow(array.shape), offset: b.number(0)}
	counts := []*int{&s.window.rows, &s.window.cols}[2-array.shape.Rank:]
	strides := []*int{&s.window.rowStride, &s.window.colStride}[2-array.shape.Rank:]
	var lengths []int
	axis := 0
	for _, subscript := range e.args[1:] {
		b.at = subscript.place
		if subscript.kind == nameExpression && subscript.text == newAxis {
			lengths = append(lengths, 1)
			continue
		}
		if axis == len(counts) {
			return b.nothing("this is one index too many for %v", array.shape)
		}
		var offset *node
		if subscript.kind == sliceExpression {
			first, count, stride := b.slice(subscript, *counts[axis])
			offset, lengths = b.number(float64(first**strides[axis])), append(lengths, count)
			*counts[axis], *strides[axis] = count, stride**strides[axis]
		} else {
			offset = b.position(b.build(subscript), *counts[axis], *strides[axis])
			*counts[axis] = 1
		}
		s.offset = b.addOffset(s.offset, offset)
		axis++
	}
	for _, count := range counts[axis:] {
		lengths = append(lengths, *count)
	}
	if len(lengths) > 2 {
		return b.nothing("an array has at most two axes")
	}
	b.at, s.shape = e.place, ShapeOf(lengths...)
	return s
}

// nothing records a fault, and selects the first element to go on with.
func (b *builder) nothing(format string, args ...any) selection {
	b.fail(format, args...)
	return selection{fullWindow(scalarShape), b.number(0), scalarShape}
}

func (g *graph) addOffset(a, b *node) *node {
	switch zero := g.number(0); {
	case a == zero:
		return b
	case b == zero:
		return a
	}
	return g.apply("+", a, b)
}

// position is the offset of an index along an axis.
func (g *graph) position(index *node, length, stride int) *node {
	if index.shape.Rank > 0 {
		g.fail("an index must be a number or a slice, and this is %v", index.shape)
		return g.number(0)
	}
	return g.add(recipe{op: opPosition, shape: scalarShape, length: length, stride: stride}, index)
}

// slice reads from:to:stride as Python does, for an axis of that length.
func (b *builder) slice(e *expression, length int) (first, count, stride int) {
	stride = 1
	if e.args[2] != nil {
		stride = b.constantInt(b.build(e.args[2]), "the stride of a slice")
	}
	lowest, highest := 0, length
	ends := [2]int{lowest, highest}
	if stride < 0 {
		lowest, highest = -1, length-1
		ends = [2]int{highest, lowest}
	}
	for i, arg := range e.args[:2] {
		if arg == nil {
			continue
		}
		end := b.constantInt(b.build(arg), "the end of a slice")
		if end < 0 {
			end += length
		}
		ends[i] = min(max(end, lowest), highest)
	}
	span := ends[1] - ends[0]
	if span == 0 || stride == 0 || span > 0 != (stride > 0) {
		b.fail("this slice of %d elements is empty", length)
		return 0, 1, 1
	}
	count = (abs(span)-1)/abs(stride) + 1
	if count == 1 {
		stride = 1
	}
	return ends[0], count, stride
}

func abs(i int) int { return max(i, -i) }

func (g *graph) gather(array *node, s selection) *node {
	n := g.add(recipe{op: opGather, shape: s.shape, window: s.window}, array, s.offset)
	rows, cols := array.shape.Rows, array.shape.Cols
	column := window{rows: rows, cols: 1, rowStride: cols, colStride: 1}
	if readsTable(n) && n.window == column && !column.contiguous() && array.shape.Size() <= largestTransposed {
		return g.gather(g.transpose(array), selection{fullWindow(ShapeOf(rows)), g.position(s.offset.args[0], cols, rows), s.shape})
	}
	return n
}

// largestTransposed is the size up to which a table is copied to have its columns in one piece, as coordinate descent
// reads them. The copy takes 80 MB, which is within what a run may take beyond its data.
const largestTransposed = 10_000_000

// readsTable reports whether n takes one index at each step into a table: a dense array that no step changes.
func readsTable(n *node) bool {
	if n.op != opGather || n.stage != stepwise {
		return false
	}
	array, offset := n.args[0], n.args[1]
	return array.stage < stepwise && !isSparse(array) && offset.op == opPosition
}

// cumulate is the partial sums of weights. Those of a table, such as a Markov chain's, are taken once for all its rows.
func (g *graph) cumulate(weights *node) *node {
	if readsRow(weights) && weights.shape.Size() == weights.args[0].shape.Cols {
		return g.gather(g.cumulate(weights.args[0]), selection{weights.window, weights.args[1], weights.shape})
	}
	return g.add(recipe{op: opPartialSums, shape: weights.shape}, weights)
}

// scatter is the array with a selection replaced.
func (g *graph) scatter(array *node, s selection, values *node) *node {
	return g.add(recipe{op: opScatter, shape: array.shape, window: s.window}, array, s.offset, g.fill(values, s.shape, "this part"))
}

// scatterAdd is the array with values added to a selection.
func (g *graph) scatterAdd(array *node, s selection, values *node) *node {
	return g.add(recipe{op: opScatterAdd, shape: array.shape, window: s.window}, array, s.offset, values)
}

// diagonal selects that of a matrix.
func (g *graph) diagonal(s Shape) selection {
	count := min(s.Rows, s.Cols)
	return selection{window{rows: count, cols: 1, rowStride: s.Cols + 1, colStride: 1}, g.number(0), ShapeOf(count)}
}

// pickRows is the rows of a matrix, or the elements of a vector, that a vector of valid indices lists.
func (g *graph) pickRows(array, indices *node) *node {
	if array.shape.Rank == 1 {
		return g.gather(array, selection{fullWindow(scalarShape), indices, indices.shape})
	}
	cols := array.shape.Cols
	offsets := g.apply("*", indices, g.number(float64(cols)))
	return g.gather(array, selection{fullWindow(ShapeOf(cols)), offsets, ShapeOf(indices.shape.Size(), cols)})
}
