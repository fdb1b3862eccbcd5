package refine

import (
	"math"
	"strconv"
)

// A testProgram has a known limit. Its knob goes to zero if it starts below 1, and else to infinity.
type testProgram struct {
	name        string
	from, limit float64
	value       function // NaN where the program fails
}

func rounded(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return v
}

func power(p float64) function { return func(x float64) float64 { return math.Pow(x, p) } }

func kink(at, p float64) function {
	return func(x float64) float64 { return math.Pow(math.Abs(x-at), p) }
}

func kinkIntegral(at, p float64) float64 { return (math.Pow(at, p+1) + math.Pow(1-at, p+1)) / (p + 1) }

func wave(periods float64) function {
	return func(x float64) float64 { return math.Pow(math.Cos(math.Pi*periods*x), 2) }
}

func peak(at, width float64) function {
	return func(x float64) float64 { return math.Exp(-(x-at)*(x-at)/(width*width)) / width / math.SqrtPi }
}

func lorentz(at, width float64) function {
	return func(x float64) float64 { return width / (width*width + (x-at)*(x-at)) }
}

func lorentzIntegral(at, width float64) float64 { return math.Atan((1-at)/width) + math.Atan(at/width) }

func sum(f, g function) function { return func(x float64) float64 { return f(x) + g(x) } }

func cosine(frequency float64) function {
	return func(x float64) float64 { return math.Cos(frequency * x) }
}

func logistic(_, y float64) float64 { return 4 * y * (1 - y) }
func riccati(_, y float64) float64  { return 1 + y*y }
func bell(t, y float64) float64     { return -2 * t * y }
func forced(t, y float64) float64   { return y * math.Cos(6*t) }

// stiff is Prothero and Robinson's equation. From 2, its solution is cos t + e^(−rate·t).
func stiff(rate float64) slope {
	return func(t, y float64) float64 { return -rate*(y-math.Cos(t)) - math.Sin(t) }
}

// switched turns a source on at that time. From 1, y(1) is switchedEnd.
func switched(at float64) slope { return func(t, y float64) float64 { return above(at)(t) - y } }

func switchedEnd(at float64) float64 { return math.Exp(-1) + 1 - math.Exp(at-1) }

// smoothPrograms have an error that is a series in the step size, once that is small enough. All take counts.
var smoothPrograms = []testProgram{
	{"Euler, logistic", 10, 1 / (1 + 9*math.Exp(-4)), solve(euler, logistic, 0.1)},
	{"Euler, Riccati", 8, math.Tan(1), solve(euler, riccati, 0)},
	{"Heun, forced", 5, math.Exp(math.Sin(6) / 6), solve(heun, forced, 1)},
	{"Heun, logistic", 4, 1 / (1 + 4*math.Exp(-4)), solve(heun, logistic, 0.2)},
	{"RK4, Riccati", 2, math.Tan(1), solve(rk4, riccati, 0)},
	{"RK4, forced", 4, math.Exp(math.Sin(6) / 6), solve(rk4, forced, 1)},
	{"backward Euler, bell", 4, math.Exp(-1), solve(theta(1), bell, 1)},
	{"Crank-Nicolson, bell", 3, math.Exp(-1), solve(theta(0.5), bell, 1)},
	{"leapfrog to 10", 16, math.Cos(10), leapfrog(10)},
	{"leapfrog to 25", 50, math.Cos(25), leapfrog(25)},
	{"heat, implicit", 4, math.Exp(-0.1 * math.Pi * math.Pi), heat(1)},
	{"heat, Crank-Nicolson", 5, math.Exp(-0.1 * math.Pi * math.Pi), heat(0.5)},
	{"trapezoid, exp", 1, math.E - 1, trapezoid.of(math.Exp)},
	{"left sum, cos 3x", 4, math.Sin(3) / 3, leftSum.of(cosine(3))},
	{"Simpson, Runge", 2, lorentzIntegral(0, 0.2), simpson.of(lorentz(0, 0.2))},
	{"Gauss, cos 9x", 3, math.Sin(9) / 9, gauss.of(cosine(9))},
	{"midpoint, x^−0.3", 4, 1 / 0.7, midpoint.of(power(-0.3))},
	{"trapezoid, x^0.4", 2, 1 / 1.4, trapezoid.of(power(0.4))},
	{"Simpson, x^1.5", 2, 0.4, simpson.of(power(1.5))},
	{"Gauss, log", 2, -1, gauss.of(math.Log)},
	{"midpoint, log x/√x", 4, -4, midpoint.of(func(x float64) float64 { return math.Log(x) / math.Sqrt(x) })},
	{"midpoint, quarter circle", 4, math.Pi / 4, midpoint.of(func(x float64) float64 { return math.Sqrt(1 - x*x) })},
	{"upwind layer, 0.1", 8, layerIntegral(0.1), layer(0.1, 1)},
	{"upwind layer, 0.2", 10, layerIntegral(0.2), layer(0.2, 1)},
	{"wall flux, 10", 10, 10 / math.Tanh(10), wallFlux(10)},
	{"wall flux, 4", 4, 4 / math.Tanh(4), wallFlux(4)},
	{"ζ(2)", 5, math.Pi * math.Pi / 6, partialSum(power(-2))},
	{"ζ(3/2)", 4, 2.612375348685488343, partialSum(power(-1.5))},
}

// hardPrograms mislead on coarse meshes, or on all.
var hardPrograms = []testProgram{
	{"central layer, 0.01", 4, layerIntegral(0.01), layer(0.01, 0)},
	{"central layer, 0.002", 10, layerIntegral(0.002), layer(0.002, 0)},
	{"wall flux, 300", 4, 300, wallFlux(300)},
	{"wall flux, 100", 5, 100, wallFlux(100)},
	{"trapezoid, layer", 2, 1.002, trapezoid.of(func(x float64) float64 { return 1 + math.Exp(-500*x) })},
	{"midpoint, layer", 4, 0.51, midpoint.of(func(x float64) float64 { return x + math.Exp(-100*x) })},

	{"stiff, RK4", 10, math.Cos(1), solve(rk4, stiff(50), 2)},
	{"stiff, Heun", 4, math.Cos(1), solve(heun, stiff(60), 2)},
	{"stiff, Euler", 5, math.Cos(1), solve(euler, stiff(100), 2)},
	{"stiffer, RK4", 8, math.Cos(1), solve(rk4, stiff(120), 2)},
	{"stiff, Crank-Nicolson", 4, math.Cos(1), solve(theta(0.5), stiff(2000), 2)},
	{"stiff, backward Euler", 2, math.Cos(1), solve(theta(1), stiff(1000), 2)},

	{"call at the money", 10, callPrice(1), tree(call(1))},
	{"call at the money, odd", 25, callPrice(1), tree(call(1))},
	{"call at 1.1", 10, callPrice(1.1), tree(call(1.1))},
	{"call at 0.85", 16, callPrice(0.85), tree(call(0.85))},
	{"call at 1.02", 8, callPrice(1.02), tree(call(1.02))},
	{"call at 1.3", 20, callPrice(1.3), tree(call(1.3))},
	{"digital at 1.05", 10, digitalPrice(1.05), tree(above(1.05))},
	{"digital at 0.9", 8, digitalPrice(0.9), tree(above(0.9))},

	{"trapezoid, kink", 4, kinkIntegral(1/math.E, 1), trapezoid.of(kink(1/math.E, 1))},
	{"midpoint, kink", 2, kinkIntegral(0.51, 1), midpoint.of(kink(0.51, 1))},
	{"Simpson, cusp", 2, kinkIntegral(0.3, 0.5), simpson.of(kink(0.3, 0.5))},
	{"trapezoid, cusp", 5, kinkIntegral(math.Ln2, 0.5), trapezoid.of(kink(math.Ln2, 0.5))},
	{"trapezoid, weak kink", 3, kinkIntegral(0.77, 2.5), trapezoid.of(kink(0.77, 2.5))},
	{"Gauss, weak kink", 2, kinkIntegral(0.123, 1.5), gauss.of(kink(0.123, 1.5))},
	{"kink on the mesh", 4, kinkIntegral(0.25, 1.5), trapezoid.of(kink(0.25, 1.5))},
	{"cusp on the mesh", 10, kinkIntegral(0.3, 0.5), midpoint.of(kink(0.3, 0.5))},
	{"midpoint, jump", 4, 1 - math.Sqrt2/2, midpoint.of(above(math.Sqrt2 / 2))},
	{"trapezoid, jump", 8, math.E - 0.377, trapezoid.of(sum(math.Exp, above(0.377)))},
	{"switch, RK4", 10, switchedEnd(1 / math.Pi), solve(rk4, switched(1/math.Pi), 1)},
	{"switch, Heun", 4, switchedEnd(0.4321), solve(heun, switched(0.4321), 1)},
	{"switch, Euler", 8, switchedEnd(0.667), solve(euler, switched(0.667), 1)},
	{"late switch, RK4", 5, switchedEnd(math.Pi / 4), solve(rk4, switched(math.Pi/4), 1)},

	{"8 waves", 1, 0.5, trapezoid.of(wave(8))},
	{"48 waves", 1, 0.5, trapezoid.of(wave(48))},
	{"64 waves on exp", 2, math.E - 0.5, trapezoid.of(sum(math.Exp, wave(64)))},
	{"32 waves on a cubic", 1, 0.75, leftSum.of(sum(power(3), wave(32)))},
	{"cos 100x", 1, math.Sin(100) / 100, trapezoid.of(cosine(100))},
	{"cos 200x", 2, math.Sin(200) / 200, simpson.of(cosine(200))},
	{"periodic", 2, 1 / math.Sqrt(0.11), trapezoid.of(func(x float64) float64 { return 1 / (0.1 + wave(1)(x)) })},
	{"periodic, sharper", 3, 1 / math.Sqrt(0.0101), midpoint.of(func(x float64) float64 { return 1 / (0.01 + wave(1)(x)) })},

	{"peak", 1, 1, trapezoid.of(peak(0.31, 0.014))},
	{"narrow peak", 2, 1, midpoint.of(peak(0.58, 0.005))},
	{"peak on exp", 4, math.E, simpson.of(sum(math.Exp, peak(0.41, 0.004)))},
	{"peak on a parabola", 2, 4.0 / 3, trapezoid.of(sum(power(2), peak(0.72, 0.01)))},
	{"resonance", 2, lorentzIntegral(0.37, 0.003), trapezoid.of(lorentz(0.37, 0.003))},
	{"wide resonance", 1, lorentzIntegral(0.6, 0.02), gauss.of(lorentz(0.6, 0.02))},

	{"forward difference", 0.5, 1 / 3.0, forward(math.Log, 3)},
	{"central difference", 0.4, 1 / math.Pow(math.Cos(1), 2), central(math.Tan, 1)},
	{"second difference", 0.5, -math.Sin(2), second(math.Sin, 2)},
	{"second difference, float32", 0.5, math.E, second(func(x float64) float64 { return float64(float32(math.Exp(x))) }, 1)},
	{"steep arctan", 0.9, 20, central(func(x float64) float64 { return math.Atan(100 * x) }, 0.02)},
	{"steep tanh", 0.8, 50 / math.Pow(math.Cosh(0.5), 2), central(func(x float64) float64 { return math.Tanh(50 * x) }, 0.01)},
	{"fast sine", 0.5, 201 * math.Cos(201), forward(func(x float64) float64 { return math.Sin(201 * x) }, 1)},
	{"beside a kink", 0.5, 1, central(math.Abs, 0.003)},
	{"ridge", 0.5, 2, func(h float64) float64 { return 1/(1+h) + 0.003/(0.003+h) }},
	{"soft maximum", 0.5, 1, func(h float64) float64 { return 1 + h*math.Log(2+math.Exp(-0.05/h)) }},
	{"entropy", 0.5, 1, func(h float64) float64 { return math.Exp(h * math.Log(h)) }},
	{"barrier", 0.5, 1, func(h float64) float64 { return math.Sqrt(1+h) + math.Sqrt(h+h*h) }},

	{"Heun by step", 0.1, math.Tan(1), byStep(solve(heun, riccati, 0))},
	{"RK4 by step", 0.25, math.Exp(-1), byStep(solve(rk4, bell, 1))},
	{"Euler, int(1/h)", 0.1, math.Exp(-1), truncating(solve(euler, bell, 1))},
	{"midpoint, int(1/h)", 0.2, math.Sin(1), truncating(midpoint.of(math.Cos))},
	{"eight digits", 4, math.Tan(1), printed(8, solve(euler, riccati, 0))},
	{"six digits", 2, math.E - 1, printed(6, midpoint.of(math.Exp))},

	{"powers of two, heat", 4, math.Exp(-0.1 * math.Pi * math.Pi), powersOfTwo(heat(0.5))},
	{"powers of two, Romberg", 1, math.Pi / 4, powersOfTwo(trapezoid.of(lorentz(0, 1)))},
	{"powers of two, kink", 2, kinkIntegral(0.437, 1), powersOfTwo(trapezoid.of(kink(0.437, 1)))},
	{"powers of two, call", 8, callPrice(0.95), powersOfTwo(tree(call(0.95)))},
	{"padded, flux", 8, 5 / math.Tanh(5), padded(wallFlux(5))},
	{"padded, leapfrog", 8, math.Cos(3), padded(leapfrog(3))},

	{"Monte Carlo, x²", 10, 1.0 / 3, monteCarlo(1, power(2))},
	{"Monte Carlo, cos", 16, math.Sin(1), monteCarlo(2, math.Cos)},
	{"Monte Carlo, rare", 20, 0.01, monteCarlo(3, above(0.99))},
	{"Monte Carlo, tail", 10, 0.05, monteCarlo(4, above(0.95))},
	{"Monte Carlo afresh, cos", 8, 2 * math.Sin(0.5), afresh(5, cosine(0.5))},
	{"Monte Carlo afresh, root", 10, 1 / 1.1, afresh(6, power(0.1))},
}
