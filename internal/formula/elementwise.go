package formula

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// The operations that are not written by their names.
const (
	negate      = "unary -"
	order       = "order" // −1, 0 or 1, as a is below b, equal to it or above it
	finiteShift = "shift" // a, made finite. Its derivative counts as 0: logsumexp does not depend on its shift
)

// An elementwiseOp is an operator, or a function of numbers. One of a single argument ignores b.
type elementwiseOp struct {
	isFunction bool // of one argument
	onNumbers  func(a, b float64) float64
	onSlices   func(dst, a, b []float64) // the same on the vector kernels, or nil
	// derivatives are formulas for ∂y/∂a and ∂y/∂b, where y is the result. One that is missing is 0.
	derivatives []string
	// undefined says why the result is not finite although the arguments are. Otherwise it has overflowed.
	undefined func(a, b float64) string
}

var elementwise = map[string]elementwiseOp{
	"+": {
		onNumbers:   func(a, b float64) float64 { return a + b },
		onSlices:    func(dst, a, b []float64) { kernel.Combine(dst, kernel.One, a, kernel.One, b) },
		derivatives: []string{"1", "1"},
	},
	"-": {
		onNumbers:   func(a, b float64) float64 { return a - b },
		onSlices:    func(dst, a, b []float64) { kernel.Combine(dst, kernel.One, a, kernel.MinusOne, b) },
		derivatives: []string{"1", "-1"},
	},
	"*": {
		onNumbers:   func(a, b float64) float64 { return a * b },
		onSlices:    func(dst, a, b []float64) { kernel.Multiply(dst, kernel.One, a, b) },
		derivatives: []string{"b", "a"},
	},
	"/": {
		onNumbers: func(a, b float64) float64 { return a / b }, onSlices: kernel.Divide,
		derivatives: []string{"1/b", "-y/b"}, undefined: divisionByZero,
	},
	"%": {onNumbers: modulo, derivatives: []string{"1", "(y - a)/b"}, undefined: divisionByZero},
	// The comparisons keep 0^-1 and log(0) out of the derivatives of a^0 and 0^b.
	"^": {onNumbers: power, derivatives: []string{"b*a^(b - (b != 0))", "y*log(a + (a == 0))"}, undefined: undefinedPower},
	negate: {
		onNumbers:   func(a, _ float64) float64 { return -a },
		onSlices:    func(dst, a, _ []float64) { kernel.Affine(dst, kernel.MinusOne, a, minusZero) },
		derivatives: []string{"-1"},
	},

	"<":   comparison(kernel.Comparison{1, 0, 0, 0}),
	"<=":  comparison(kernel.Comparison{1, 1, 0, 0}),
	">":   comparison(kernel.Comparison{0, 0, 1, 0}),
	">=":  comparison(kernel.Comparison{0, 1, 1, 0}),
	"==":  comparison(kernel.Comparison{0, 1, 0, 0}),
	"!=":  comparison(kernel.Comparison{1, 0, 1, 1}),
	order: comparison(kernel.Comparison{-1, 0, 1, math.NaN()}),

	// At a tie each side gets the share `tie`: see derivative.go.
	"max": {
		onNumbers: func(a, b float64) float64 { return max(a, b) }, onSlices: kernel.Max,
		derivatives: []string{"(a > b) + tie*(a == b)", "(b > a) + tie*(a == b)"},
	},
	"min": {
		onNumbers: func(a, b float64) float64 { return min(a, b) }, onSlices: kernel.Min,
		derivatives: []string{"(a < b) + tie*(a == b)", "(b < a) + tie*(a == b)"},
	},
	finiteShift: {onNumbers: func(a, _ float64) float64 { return min(max(a, -math.MaxFloat64), math.MaxFloat64) }},

	"abs": {
		isFunction: true, onNumbers: unary(math.Abs), onSlices: func(dst, a, _ []float64) { kernel.Abs(dst, a) },
		derivatives: []string{"sign(a)"},
	},
	// The derivative stays finite at 0, so that a norm has the subgradient 0 there. Below 1e-150, squares underflow.
	"sqrt": {
		isFunction: true, onNumbers: unary(math.Sqrt), onSlices: func(dst, a, _ []float64) { kernel.Root(dst, kernel.One, a) },
		derivatives: []string{"0.5/max(y, 1e-150)"},
		undefined:   func(_, _ float64) string { return "the root of a negative number" },
	},
	"exp": {
		isFunction: true, onNumbers: unary(math.Exp), derivatives: []string{"y"},
		onSlices: withTails(math.Exp, func(dst, a []float64) { kernel.Exp(dst, kernel.One, a) }),
	},
	"log": {
		isFunction: true, onNumbers: logarithm, onSlices: func(dst, a, _ []float64) { kernel.Log(dst, a) },
		derivatives: []string{"1/a"}, undefined: undefinedLogarithm,
	},
	"log1p": {
		isFunction: true, onNumbers: unary(math.Log1p), derivatives: []string{"1/(1 + a)"},
		undefined: func(a, _ float64) string { return undefinedLogarithm(1+a, 0) },
	},
	"tanh": {
		isFunction: true, onNumbers: unary(math.Tanh), derivatives: []string{"1 - y^2"},
		onSlices: withTails(math.Tanh, func(dst, a []float64) { kernel.Tanh(dst, kernel.One, a) }),
	},
	"sin": {isFunction: true, onNumbers: unary(math.Sin), derivatives: []string{"cos(a)"}},
	"cos": {isFunction: true, onNumbers: unary(math.Cos), derivatives: []string{"-sin(a)"}},
	"sigmoid": {
		isFunction: true, onNumbers: unary(sigmoid), derivatives: []string{"y*sigmoid(-a)"},
		onSlices: withTails(sigmoid, func(dst, a []float64) { kernel.LogisticSlope(dst, a, minusOnes) }),
	},
	"softplus": {
		isFunction: true, onNumbers: unary(softplus), derivatives: []string{"sigmoid(a)"},
		onSlices: withTails(softplus, func(dst, a []float64) { kernel.LogisticLoss(dst, a, minusOnes) }),
	},
}

// slices returns the op on slices.
func (e elementwiseOp) slices() func(dst, a, b []float64) {
	if e.onSlices != nil {
		return e.onSlices
	}
	f := e.onNumbers
	return func(dst, a, b []float64) {
		a, b = a[:len(dst)], b[:len(dst)]
		for i := range dst {
			dst[i] = f(a[i], b[i])
		}
	}
}

// chunk is how many numbers withTails takes at a time. They stay in the first-level cache.
const chunk = 256

var ones, minusOnes = slices.Repeat([]float64{1}, chunk), slices.Repeat([]float64{-1}, chunk)

// withTails extends a kernel, which holds its exponentials within e^±300, to all numbers.
func withTails(exact func(float64) float64, fast func(dst, a []float64)) func(dst, a, _ []float64) {
	const reach = 300
	return func(dst, a, _ []float64) {
		for from := 0; from < len(dst); from += chunk {
			to := min(from+chunk, len(dst))
			out, in := dst[from:to], a[from:to]
			if kernel.Dot(in, in) < reach*reach {
				fast(out, in)
				continue
			}
			var kept [chunk]float64 // dst may be a
			copy(kept[:], in)
			fast(out, in)
			for i, v := range kept[:len(in)] {
				if !(math.Abs(v) < reach) {
					out[i] = exact(v)
				}
			}
		}
	}
}

func unary(f func(float64) float64) func(a, _ float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

func comparison(c kernel.Comparison) elementwiseOp {
	return elementwiseOp{onNumbers: c.Of, onSlices: c.Apply}
}

func sigmoid(a float64) float64 {
	if a < 0 {
		return math.Exp(a) / (1 + math.Exp(a))
	}
	return 1 / (1 + math.Exp(-a))
}

func softplus(a float64) float64 { return max(a, 0) + math.Log1p(math.Exp(-math.Abs(a))) }

// logarithm goes through the kernel, since math.Log misreads subnormal numbers on amd64.
func logarithm(a, _ float64) float64 {
	v := [1]float64{a}
	kernel.Log(v[:], v[:])
	return v[0]
}

// fewFactors is the exponent up to which a power is multiplied out. That is quick, and exact where it can be.
const fewFactors = 64

// power is math.Pow, with the two cases that a step meets most made fast.
func power(a, b float64) float64 {
	switch {
	case b == 2:
		return a * a
	case a > 0.5 && a < 1 && b > fewFactors: // a decay, such as beta^k
		return math.Exp(b * math.Log(a))
	}
	return math.Pow(a, b)
}

// powerOnSlices returns a^exponent on the kernels. Like math.Pow, it squares and multiplies for the exponent's whole
// part, and takes exp(fraction·log a) for the rest.
func powerOnSlices(exponent float64) func(dst, a, _ []float64) {
	// A result beyond these comes from math.Pow. That covers a ≤ 0, NaN, overflow, and the limit of kernel.Exp at 5e-131.
	const smallest, largest = 1e-100, 1e100
	whole, fraction := math.Modf(math.Abs(exponent))
	fractions := kernel.Splat(fraction)
	return func(dst, a, _ []float64) {
		var kept, squares [chunk]float64
		for from := 0; from < len(dst); from += chunk {
			out := dst[from:min(from+chunk, len(dst))]
			in, square := kept[:len(out)], squares[:len(out)]
			copy(in, a[from:]) // dst may be a
			copy(square, in)
			if fraction > 0 {
				kernel.Log(out, in)
				kernel.Exp(out, fractions, out)
			} else {
				copy(out, ones)
			}
			for bits := int(whole); bits > 0; bits >>= 1 {
				if bits&1 == 1 {
					kernel.Multiply(out, kernel.One, out, square)
				}
				kernel.Multiply(square, kernel.One, square, square)
			}
			if exponent < 0 {
				kernel.Divide(out, ones, out)
			}
			if fraction == 0 && exponent > 0 { // products alone are right for all numbers
				continue
			}
			for i, v := range out {
				if !(v > smallest && v < largest) {
					out[i] = power(in[i], exponent)
				}
			}
		}
	}
}

// modulo has the sign of b, as in Python.
func modulo(a, b float64) float64 {
	var rest float64
	if i, j := int64(a), int64(b); float64(i) == a && float64(j) == b && j > 0 {
		rest = float64(i % j) // much faster than math.Mod
	} else {
		rest = math.Mod(a, b)
	}
	if rest != 0 && (rest < 0) != (b < 0) {
		rest += b
	}
	return rest
}

func divisionByZero(a, b float64) string {
	switch {
	case b != 0:
		return ""
	case a == 0:
		return "0/0"
	}
	return "a division by 0"
}

func undefinedPower(a, b float64) string {
	switch {
	case a == 0:
		return "0 to a negative power"
	case a < 0 && b != math.Trunc(b):
		return "a negative number to a fractional power"
	}
	return ""
}

func undefinedLogarithm(a, _ float64) string {
	if a == 0 {
		return "the logarithm of 0"
	}
	return "the logarithm of a negative number"
}

// minusZero is the shift that changes no number: adding +0 would turn −0 into +0.
var minusZero = kernel.Splat(math.Copysign(0, -1))
