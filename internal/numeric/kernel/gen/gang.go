package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A gang is several registers that go through the same arithmetic. Their instructions alternate,
// so that one's latency is hidden by the others' work, and they share each constant.
type gang struct {
	Register // the first
	members  []Register
}

func newGang(size int, member func(i int) Register) Register {
	if size == 1 {
		return member(0)
	}
	var members []Register
	for i := range size {
		members = append(members, member(i))
	}
	return gang{members[0], members}
}

// member returns a gang's ith register. Any other operand stands for itself in every place.
func member[T Op](operand T, i int) T {
	if g, ok := any(operand).(gang); ok {
		return g.members[i].(T)
	}
	return operand
}

func gangSize(operands ...Op) int {
	for _, operand := range operands {
		if g, ok := operand.(gang); ok {
			return len(g.members)
		}
	}
	return 1
}

// ganged is a backend whose arithmetic takes gangs too.
type ganged struct{ backend }

func (s ganged) apply(op vectorOp, x Register, y Op) Register {
	return newGang(gangSize(x, y), func(i int) Register { return s.backend.apply(op, member(x, i), member(y, i)) })
}

func (s ganged) fma(sum, x Register, y Op) Register {
	size := gangSize(sum, x, y)
	return newGang(size, func(i int) Register {
		own := member(sum, i)
		if gangSize(sum) == 1 && i < size-1 { // the later members still need it
			own = s.backend.copy(sum)
		}
		return s.backend.fma(own, member(x, i), member(y, i))
	})
}

func (s ganged) copy(x Register) Register {
	return newGang(gangSize(x), func(i int) Register { return s.backend.copy(member(x, i)) })
}

func (s ganged) sqrt(x Register) Register {
	return newGang(gangSize(x), func(i int) Register { return s.backend.sqrt(member(x, i)) })
}

func (s ganged) shift(x Register, bits int) Register {
	return newGang(gangSize(x), func(i int) Register { return s.backend.shift(member(x, i), bits) })
}

func (s ganged) choose(x Register, c comparison, y, then, otherwise Register) Register {
	return newGang(gangSize(x, y, then, otherwise), func(i int) Register {
		return s.backend.choose(member(x, i), c, member(y, i), member(then, i), member(otherwise, i))
	})
}
