package formula

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// contiguous reports whether the window's elements follow one another.
func (w window) contiguous() bool {
	return (w.cols == 1 || w.colStride == 1) && (w.rows == 1 || w.rowStride == w.cols)
}

// gather copies the window at an offset of src into dst. Both have width numbers for each element.
func (w window) gather(dst, src []float64, offset, width int) {
	if w.contiguous() {
		copy(dst[:w.size()*width], src[offset*width:])
		return
	}
	for i := range w.rows {
		row, first := dst[i*w.cols*width:][:w.cols*width], offset+i*w.rowStride
		switch {
		case w.colStride == 1 && w.cols > 1:
			copy(row, src[first*width:])
		case width == 1:
			for j := range row {
				row[j] = src[first+j*w.colStride]
			}
		default:
			for j := range w.cols {
				*(*kernel.Lanes)(row[j*width:]) = kernel.Lanes(src[(first+j*w.colStride)*width:])
			}
		}
	}
}

// gatherLane is gather for one lane of a panel dst. The elements of src are stride apart.
func (w window) gatherLane(dst, src []float64, offset, stride int) {
	step, to := w.colStride*stride, 0
	for i := range w.rows {
		from := (offset + i*w.rowStride) * stride
		for end := to + w.cols*kernel.Width; to < end; to += kernel.Width {
			dst[to] = src[from]
			from += step
		}
	}
}

// scatter replaces the window at an offset of dst by src, or adds src to it. The elements of both are stride apart,
// and count numbers of each are written.
func (w window) scatter(dst, src []float64, offset, stride, count int, add bool) {
	if w.contiguous() && count == stride {
		if part := dst[offset*stride:][:w.size()*stride]; add {
			kernel.Add(part, kernel.One, src)
		} else {
			copy(part, src)
		}
		return
	}
	for i := range w.rows {
		for j := range w.cols {
			to, from := (offset+i*w.rowStride+j*w.colStride)*stride, (i*w.cols+j)*stride
			for t, v := range src[from : from+count] {
				if add {
					v += dst[to+t]
				}
				dst[to+t] = v
			}
		}
	}
}

// rearrange emits a broadcast or a transposition, each of which is a gather.
func (c *compiler) rearrange(n *node) *register {
	from := n.args[0].shape
	w := window{n.shape.Rows, n.shape.Cols, 1, from.Cols}
	if n.op == opBroadcast { // an axis of length 1 is read again and again
		w.rowStride, w.colStride = min(from.Rows-1, 1)*from.Cols, min(from.Cols-1, 1)
	}
	dst, src := c.result(n), c.compile(n.args[0])
	return c.emit(instruction{dst: dst, args: []*register{src}, run: func(m *Machine) { w.gather(m.at(dst), m.at(src), 0, dst.width) }})
}

func (c *compiler) concatenate(n *node) *register {
	dst, items := c.result(n), make([]*register, len(n.args))
	for i, arg := range n.args {
		items[i] = c.atWidth(arg, dst.width)
	}
	return c.emit(instruction{dst: dst, args: items, run: func(m *Machine) {
		rest := m.at(dst)
		for _, item := range items {
			rest = rest[copy(rest, m.at(item)):]
		}
	}})
}

// checkIndex emits the offset of an index.
func (c *compiler) checkIndex(n *node) *register {
	dst, index := c.result(n), c.compile(n.args[0])
	return c.emit(instruction{dst: dst, args: []*register{index}, inPlace: 1, run: func(m *Machine) {
		offsets := m.at(dst)
		for t, offset := range m.offsets(n, index) {
			offsets[t] = float64(offset)
		}
	}})
}

// offsets returns that of each lane's index along the axis of the position n. They last until the next call.
func (m *Machine) offsets(n *node, index *register) []int {
	indices, length, stride := m.at(index), n.length, n.stride
	offsets := m.lastOffsets[:len(indices)]
	for t, v := range indices {
		i := int(v)
		if float64(i) != v || uint(i) >= uint(length) {
			i = m.positionFromEnd(n, t, v)
		}
		offsets[t] = i * stride
	}
	return offsets
}

// positionFromEnd takes a negative index. Any other is bad: it stops the machine, and counts as 0 until then.
func (m *Machine) positionFromEnd(n *node, t int, v float64) int {
	switch {
	case v != math.Trunc(v):
		return m.stop(n, t, "the index %v is not a whole number", v)
	case v >= 0 || v < -float64(n.length):
		return m.stop(n, t, "the index %v is out of range for a length of %d", v, n.length)
	}
	return int(v) + n.length
}

// readsRow reports whether n reads one row or element of a table.
func readsRow(n *node) bool { return readsTable(n) && n.window.contiguous() }

// isView reports whether n reads the same such row for all lanes. Its register can then point into the table.
func isView(n *node) bool { return readsRow(n) && !n.args[1].varies }

// view emits such a gather from src, which holds the array. It copies nothing.
func (c *compiler) view(n *node, src *register) *register {
	position := n.args[1]
	dst, index := &register{size: n.shape.Size(), width: src.width, stage: stepwise, view: true}, c.compile(position.args[0])
	length := dst.length()
	return c.emit(instruction{dst: dst, args: []*register{src, index}, run: func(m *Machine) {
		m.slots[dst.slot] = m.at(src)[m.offsets(position, index)[0]*src.width:][:length]
	}})
}

// readRows emits a gather of a row for each lane, from a table that they share.
func (c *compiler) readRows(n *node) *register {
	position := n.args[1]
	dst, table, index := c.result(n), c.compile(n.args[0]), c.compile(position.args[0])
	return c.emit(instruction{dst: dst, args: []*register{table, index}, run: func(m *Machine) {
		kernel.PickLanes(m.at(dst), m.at(table), (*[kernel.Width]int)(m.offsets(position, index)))
	}})
}

// read emits a gather, of one window for each offset.
func (c *compiler) read(n *node) *register {
	if isSparse(n.args[0]) {
		return c.readSparse(n)
	}
	if isView(n) {
		return c.view(n, c.compile(n.args[0]))
	}
	if readsRow(n) && c.widthOf(n) > c.widthOf(n.args[0]) {
		return c.readRows(n)
	}
	dst, src, offsets, w := c.result(n), c.compile(n.args[0]), c.compile(n.args[1]), n.window
	each := w.size() * dst.width
	run := func(m *Machine) {
		for i, offset := range m.at(offsets) {
			w.gather(m.at(dst)[i*each:], m.at(src), int(offset), dst.width)
		}
	}
	if offsets.width > 1 {
		run = func(m *Machine) {
			for i, offset := range m.at(offsets) {
				t := i % kernel.Width
				w.gatherLane(m.at(dst)[i/kernel.Width*each+t:], m.at(src)[min(t, src.width-1):], int(offset), src.width)
			}
		}
	}
	return c.emit(instruction{dst: dst, args: []*register{src, offsets}, run: run})
}

// readSparse is read from sparse data. It visits only the entries between the window's first and last column.
func (c *compiler) readSparse(n *node) *register {
	dst, a, offsets, w := c.result(n), byRows(n.args[0]), c.compile(n.args[1]), n.window
	return c.emit(instruction{dst: dst, args: []*register{offsets}, run: func(m *Machine) {
		clear(m.at(dst))
		for p, offset := range m.at(offsets) {
			out := m.at(dst)[p/dst.width*w.size()*dst.width+p%dst.width:]
			for i := range w.rows {
				element := int(offset) + i*w.rowStride
				first, last := element%a.Cols, element%a.Cols+(w.cols-1)*w.colStride
				columns, values := a.Row(element / a.Cols)
				e, _ := slices.BinarySearch(columns, int32(min(first, last)))
				for ; e < len(columns) && int(columns[e]) <= max(first, last); e++ {
					if along := int(columns[e]) - first; along%w.colStride == 0 {
						out[(i*w.cols+along/w.colStride)*dst.width] = values[e]
					}
				}
			}
		}
	}})
}

// dense writes out sparse data, for an operation that has no sparse form.
func (c *compiler) dense(n *node) *register {
	dst, a := c.result(n), n.value.sparse
	return c.emit(instruction{dst: dst, run: func(m *Machine) {
		for i := range a.Rows {
			a.AddRow(m.at(dst)[i*a.Cols:][:a.Cols], 1, i)
		}
	}})
}

// write emits a scatter. It takes only the window's time if the array's old value is not needed again.
func (c *compiler) write(n *node) *register {
	dst, w, add := c.result(n), n.window, n.op == opScatterAdd
	offsets, values, old := c.compile(n.args[1]), c.atWidth(n.args[2], dst.width), c.like(n.args[0], n)
	return c.emit(instruction{dst: dst, args: []*register{old, offsets, values}, inPlace: 1, run: func(m *Machine) {
		array := m.startFrom(dst, old)
		for t, offset := range m.at(offsets) {
			w.scatter(array[t:], m.at(values)[t:], int(offset), dst.width, dst.width/offsets.width, add)
		}
	}})
}
