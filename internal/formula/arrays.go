package formula

import "math"

// The functions that make arrays.

func filledWith(v float64) function {
	return function{usage: "n) or with one pair (rows, columns", fewest: 1, most: 1, build: func(b *builder, call *expression) *node {
		return b.broadcast(b.number(v), b.shape(call.args, 0))
	}}
}

// length reads that of a vector.
func (b *builder) length(e *expression) int {
	if e.kind == tupleExpression {
		b.fail("this takes a number, and not a pair")
	}
	return b.shape([]*expression{e}, 0).Size()
}

func (b *builder) eye(call *expression) *node {
	return b.diag([]*node{b.broadcast(b.number(1), ShapeOf(b.length(call.args[0])))})
}

// sequence is the vector from + i·stride, for i below count.
func (b *builder) sequence(from, stride float64, count int) *node {
	if err := b.reserve(count); err != nil {
		return b.fail("%v", err)
	}
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = from + float64(float64(i)*stride) // the conversion forbids a fused operation, as NumPy has none
	}
	return b.constant(Vector(numbers))
}

// constants returns the values of args that must be constant scalars.
func (b *builder) constants(call *expression, args []*expression) (values []float64, ok bool) {
	for _, arg := range b.buildAll(args) {
		if arg.stage != constant || arg.shape.Rank > 0 {
			b.fail("%s takes constant numbers, the same at every step and for all the trajectories of a run", call.text)
			return nil, false
		}
		values = append(values, b.numbers(arg)[0])
	}
	return values, true
}

func (b *builder) arange(call *expression) *node {
	v, ok := b.constants(call, call.args)
	if !ok {
		return b.number(1)
	}
	if len(v) == 1 {
		v = []float64{0, v[0]}
	}
	v = append(v, 1)
	count := math.Ceil((v[1] - v[0]) / v[2])
	if !(count >= 1 && count <= MaxSize) {
		return b.fail("this would have %g numbers, and an array holds from 1 to %g", max(count, 0), float64(MaxSize))
	}
	return b.sequence(v[0], v[2], int(count))
}

func (b *builder) linspace(call *expression) *node {
	ends, ok := b.constants(call, call.args[:2])
	count := b.length(call.args[2])
	if !ok {
		return b.number(1)
	}
	points := b.sequence(ends[0], (ends[1]-ends[0])/float64(max(count-1, 1)), count)
	if count > 1 && points.shape.Rank == 1 {
		points.value.Numbers[count-1] = ends[1]
	}
	return points
}

func (b *builder) reshapeCall(call *expression) *node {
	a := b.build(call.args[0])
	shape := b.shape(call.args[1:], a.shape.Size())
	if shape.Size() != a.shape.Size() {
		return b.fail("%v cannot be reshaped into %v", a.shape, shape)
	}
	return b.reshape(a, shape)
}
