package refine

import (
	"math"
	"math/rand/v2"
)

// The numerical schemes from which the calibration's programs are made. Each takes a count of cells, steps or samples.

type function = func(float64) float64

// A rule integrates over [0, 1]: it has points in a unit cell, and their weights.
type rule struct{ points, weights []float64 }

var (
	leftSum   = rule{[]float64{0}, []float64{1}}
	midpoint  = rule{[]float64{0.5}, []float64{1}}
	trapezoid = rule{[]float64{0, 1}, []float64{0.5, 0.5}}
	simpson   = rule{[]float64{0, 0.5, 1}, []float64{1.0 / 6, 4.0 / 6, 1.0 / 6}}
	gauss     = rule{[]float64{0.5 - math.Sqrt(3)/6, 0.5 + math.Sqrt(3)/6}, []float64{0.5, 0.5}}
)

func (r rule) of(f function) function {
	return func(n float64) (sum float64) {
		for cell := range int(n) {
			for i, point := range r.points {
				sum += r.weights[i] * f((float64(cell)+point)/n)
			}
		}
		return sum / n
	}
}

type slope = func(t, y float64) float64

// A stepper takes y' = f(t, y) from t to t + h.
type stepper func(f slope, t, y, h float64) float64

func euler(f slope, t, y, h float64) float64 { return y + h*f(t, y) }

func heun(f slope, t, y, h float64) float64 { return y + h/2*(f(t, y)+f(t+h, y+h*f(t, y))) }

func rk4(f slope, t, y, h float64) float64 {
	a := f(t, y)
	b := f(t+h/2, y+h/2*a)
	c := f(t+h/2, y+h/2*b)
	return y + h/6*(a+2*b+2*c+f(t+h, y+h*c))
}

// theta is the θ-method, for slopes that are linear in y: backward Euler at 1, and Crank-Nicolson at 1/2.
func theta(share float64) stepper {
	return func(f slope, t, y, h float64) float64 {
		constant := f(t+h, 0)
		return (y + h*(1-share)*f(t, y) + h*share*constant) / (1 - h*share*(f(t+h, 1)-constant))
	}
}

// solve gives y(1).
func solve(step stepper, f slope, start float64) function {
	return func(n float64) float64 {
		y := start
		for i := range int(n) {
			y = step(f, float64(i)/n, y, 1/n)
		}
		return y
	}
}

// leapfrog gives x(end) for x″ = −x, from rest at 1.
func leapfrog(end float64) function {
	return func(n float64) float64 {
		x, v, h := 1.0, 0.0, end/n
		for range int(n) {
			v -= h / 2 * x
			x += h * v
			v -= h / 2 * x
		}
		return x
	}
}

// layer gives the integral of u, where εu″ = u′, u(0) = 0 and u(1) = 1. Upwinding is 1, or 0 for central differences.
// The scheme's solution is (zⁱ − 1)/(zⁿ − 1), and w is 1/z.
func layer(epsilon, upwinding float64) function {
	return func(n float64) float64 {
		diffusion := epsilon*n + upwinding/2
		w := (diffusion - 0.5) / (diffusion + 0.5)
		tail := math.Pow(w, n)
		return ((1-tail)/(1-w) - 0.5*(1-tail) - n*tail) / (1 - tail) / n
	}
}

func layerIntegral(epsilon float64) float64 { return epsilon - 1/math.Expm1(1/epsilon) }

// wallFlux gives −u′(0) by a one-sided difference, where u″ = m²u, u(0) = 1 and u(1) = 0.
func wallFlux(m float64) function {
	return func(n float64) float64 {
		rate := 2 * math.Asinh(m/n/2)
		return n * (math.Sinh(rate)/math.Tanh(rate*n) - 2*math.Pow(math.Sinh(rate/2), 2))
	}
}

// heat gives the first mode of u′ = u″ at the time 0.1, by the θ-method on n cells with n time steps.
func heat(share float64) function {
	return func(n float64) float64 {
		decay := 0.1 / n * math.Pow(2*n*math.Sin(math.Pi/n/2), 2)
		return math.Exp(n * (math.Log1p(-(1-share)*decay) - math.Log1p(share*decay)))
	}
}

const volatility = 0.3

// tree prices a payoff on Cox, Ross and Rubinstein's tree, for a stock at 1 and no interest.
func tree(payoff function) function {
	return func(n float64) float64 {
		move := volatility / math.Sqrt(n)
		odds, middle := math.Exp(-move), math.Floor(n/2)
		price, total := payoff(math.Exp(move*(2*middle-n))), 1.0
		for j, chance := middle, 1.0; j < n && chance > 1e-30; j++ {
			chance *= odds * (n - j) / (j + 1)
			price, total = price+chance*payoff(math.Exp(move*(2*j+2-n))), total+chance
		}
		for j, chance := middle, 1.0; j > 0 && chance > 1e-30; j-- {
			chance *= j / (n - j + 1) / odds
			price, total = price+chance*payoff(math.Exp(move*(2*j-2-n))), total+chance
		}
		return price / total
	}
}

func call(strike float64) function { return func(s float64) float64 { return max(s-strike, 0) } }

func above(edge float64) function {
	return func(x float64) float64 {
		if x > edge {
			return 1
		}
		return 0
	}
}

func normal(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func digitalPrice(strike float64) float64 { return normal(-math.Log(strike)/volatility - volatility/2) }

func callPrice(strike float64) float64 {
	return normal(-math.Log(strike)/volatility+volatility/2) - strike*digitalPrice(strike)
}

// monteCarlo is the mean of f at n uniform points. With one seed, a longer run repeats the points of a shorter.
func monteCarlo(seed uint64, f function) function {
	return func(n float64) (sum float64) {
		random := rand.New(rand.NewPCG(seed, 1))
		for range int(n) {
			sum += f(random.Float64())
		}
		return sum / n
	}
}

// afresh draws other points for each n.
func afresh(seed uint64, f function) function {
	return func(n float64) float64 { return monteCarlo(seed<<32+uint64(n), f)(n) }
}

func partialSum(term function) function {
	return func(n float64) (sum float64) {
		for k := n; k > 0; k-- {
			sum += term(k)
		}
		return sum
	}
}

func forward(f function, x float64) function {
	return func(h float64) float64 { return (f(x+h) - f(x)) / h }
}

func central(f function, x float64) function {
	return func(h float64) float64 { return (f(x+h) - f(x-h)) / (2 * h) }
}

func second(f function, x float64) function {
	return func(h float64) float64 { return (f(x+h) - 2*f(x) + f(x-h)) / (h * h) }
}

// byStep gives a scheme the step size, and not the count.
func byStep(scheme function) function {
	return func(h float64) float64 { return scheme(math.Round(1 / h)) }
}

// truncating is byStep as it is often written, with int(1/h).
func truncating(scheme function) function {
	return func(h float64) float64 { return scheme(math.Floor(1 / h)) }
}

// powersOfTwo fails on other counts.
func powersOfTwo(scheme function) function {
	return func(n float64) float64 {
		if fraction, _ := math.Frexp(n); fraction != 0.5 {
			return math.NaN()
		}
		return scheme(n)
	}
}

// padded rounds the count up to a power of two, and does not say so.
func padded(scheme function) function {
	return func(n float64) float64 { return scheme(math.Exp2(math.Ceil(math.Log2(n)))) }
}

func printed(digits int, scheme function) function {
	return func(h float64) float64 { return rounded(scheme(h), digits) }
}
