package kernel

import "math"

// Combine sets dst = a·x + b·y.
func Combine(dst []float64, a *Lanes, x []float64, b *Lanes, y []float64) {
	combine(dst, x[:len(dst)], y[:len(dst)], a, b)
}

func combineGo(dst, x, y []float64, a, b *Lanes) {
	for i := range dst {
		dst[i] = a[i&(Width-1)]*x[i] + b[i&(Width-1)]*y[i]
	}
}

// Add sets dst += a·x.
func Add(dst []float64, a *Lanes, x []float64) { Combine(dst, a, x, One, dst) }

// Multiply sets dst = a·x·y.
func Multiply(dst []float64, a *Lanes, x, y []float64) {
	multiply(dst, x[:len(dst)], y[:len(dst)], a)
}

func multiplyGo(dst, x, y []float64, a *Lanes) {
	for i := range dst {
		dst[i] = a[i&(Width-1)] * x[i] * y[i]
	}
}

// Divide sets dst = x/y.
func Divide(dst, x, y []float64) { divide(dst, x[:len(dst)], y[:len(dst)]) }

func divideGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Affine sets dst = a·x + b.
func Affine(dst []float64, a *Lanes, x []float64, b *Lanes) { affine(dst, x[:len(dst)], a, b) }

func affineGo(dst, x []float64, a, b *Lanes) {
	for i := range dst {
		dst[i] = a[i&(Width-1)]*x[i] + b[i&(Width-1)]
	}
}

// Root sets dst = √(a·x).
func Root(dst []float64, a *Lanes, x []float64) { root(dst, x[:len(dst)], a) }

func rootGo(dst, x []float64, a *Lanes) {
	for i := range dst {
		dst[i] = math.Sqrt(a[i&(Width-1)] * x[i])
	}
}

// Clip sets dst to a·x, clipped to [low, high].
func Clip(dst []float64, a *Lanes, x []float64, low, high *Lanes) {
	clip(dst, x[:len(dst)], a, low, high)
}

func clipGo(dst, x []float64, a, low, high *Lanes) {
	for i := range dst {
		t := i & (Width - 1)
		dst[i] = min(max(a[t]*x[i], low[t]), high[t])
	}
}

// Max sets dst to the larger of x and y, or to NaN if either is.
func Max(dst, x, y []float64) { maximum(dst, x[:len(dst)], y[:len(dst)]) }

func maximumGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

// Min sets dst to the smaller of x and y, or to NaN if either is.
func Min(dst, x, y []float64) { minimum(dst, x[:len(dst)], y[:len(dst)]) }

func minimumGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = min(x[i], y[i])
	}
}

// Abs sets dst = |x|.
func Abs(dst, x []float64) { abs(dst, x[:len(dst)]) }

func absGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

// A Comparison gives a number for each outcome: x < y, x = y, x > y, and that one of them is NaN.
type Comparison [4]float64

// Of returns the number for x and y.
func (c *Comparison) Of(x, y float64) float64 {
	switch {
	case x < y:
		return c[0]
	case x == y:
		return c[1]
	case x > y:
		return c[2]
	}
	return c[3]
}

// Apply sets dst to that number, element by element.
func (c *Comparison) Apply(dst, x, y []float64) {
	compare(dst, x[:len(dst)], y[:len(dst)], (*[4]float64)(c))
}

func compareGo(dst, x, y []float64, outcomes *[4]float64) {
	for i := range dst {
		dst[i] = (*Comparison)(outcomes).Of(x[i], y[i])
	}
}

// Where sets dst to y where the condition is 0, and to x elsewhere.
func Where(dst, condition, x, y []float64) {
	where(dst, condition[:len(dst)], x[:len(dst)], y[:len(dst)])
}

func whereGo(dst, condition, x, y []float64) {
	for i := range dst {
		if condition[i] == 0 {
			dst[i] = y[i]
		} else {
			dst[i] = x[i]
		}
	}
}

// Tanh sets dst = tanh(a·x).
func Tanh(dst []float64, a *Lanes, x []float64) { tanh(dst, x[:len(dst)], a) }

func tanhGo(dst, x []float64, a *Lanes) {
	for i := range dst {
		dst[i] = math.Tanh(a[i&(Width-1)] * x[i])
	}
}

// exponentLimit bounds the argument of exp. Past it a logistic tail is under 1e-130, and holding it
// there keeps its square from becoming subnormal, which is a hundred times slower on some processors.
const exponentLimit = 300

// Exp sets dst = exp(a·x). Arguments below −300 count as −300, so no result is zero or subnormal.
func Exp(dst []float64, a *Lanes, x []float64) { exp(dst, x[:len(dst)], a) }

func expGo(dst, x []float64, a *Lanes) {
	for i := range dst {
		dst[i] = math.Exp(max(a[i&(Width-1)]*x[i], -exponentLimit))
	}
}

// Log sets dst = log(x).
func Log(dst, x []float64) { log(dst, x[:len(dst)]) }

func logGo(dst, x []float64) {
	for i := range dst {
		if x[i] < 0x1p-1022 { // on amd64, math.Log misreads subnormal numbers
			dst[i] = math.Log(x[i]*0x1p52) - 52*math.Ln2
		} else {
			dst[i] = math.Log(x[i])
		}
	}
}

// LogisticLoss sets dst = log(1 + exp(−b·u)).
func LogisticLoss(dst, u, b []float64) { logisticLoss(dst, u[:len(dst)], b[:len(dst)]) }

func logisticLossGo(dst, u, b []float64) {
	for i := range dst {
		t := -b[i] * u[i]
		dst[i] = max(t, 0) + math.Log1p(math.Exp(-min(math.Abs(t), exponentLimit)))
	}
}

// LogisticSlope sets dst = −b/(1 + exp(b·u)), the derivative of LogisticLoss in u.
func LogisticSlope(dst, u, b []float64) { logisticSlope(dst, u[:len(dst)], b[:len(dst)]) }

func logisticSlopeGo(dst, u, b []float64) {
	for i := range dst {
		dst[i] = -b[i] / (1 + math.Exp(min(b[i]*u[i], exponentLimit)))
	}
}

// A Ramp is the slope sharpness·(u − b), clipped to Tilt·b ± Reach.
type Ramp struct{ Tilt, Reach float64 }

// Slopes sets dst to that slope.
func (r Ramp) Slopes(dst, u, b []float64, sharpness *Lanes) {
	rampSlope(dst, u[:len(dst)], b[:len(dst)], sharpness, r.Tilt, r.Reach)
}

func rampSlopeGo(dst, u, b []float64, sharpness *Lanes, tilt, reach float64) {
	for i := range dst {
		dst[i] = min(max(sharpness[i&(Width-1)]*(u[i]-b[i]), tilt*b[i]-reach), tilt*b[i]+reach)
	}
}
