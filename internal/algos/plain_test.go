package algos

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// A plain is one trajectory on a problem, computed row by row and coordinate by coordinate.
type plain struct {
	*problems.Linear
	Trajectory
	run *config.Run
}

type vector = []float64

// plainLoops holds each method as a textbook writes it: a function from x_{k−1} to x_k. Every method needs one.
var plainLoops = map[string]func(p plain) func(k int, x vector) vector{
	"gradient": proximalGradient,
	"sgd":      proximalGradient,
	"accelerated": func(p plain) func(int, vector) vector {
		z := p.Start()
		return func(k int, x vector) vector {
			next := p.descend(z, p.grad(z, k))
			z = each(x, func(j int) float64 { return next[j] + float64(k-1)/float64(k+2)*(next[j]-x[j]) })
			return next
		}
	},
	"subgradient": func(p plain) func(int, vector) vector {
		return func(k int, x vector) vector {
			g := p.grad(x, k)
			next := each(x, func(j int) float64 {
				return x[j] - p.Step/math.Sqrt(float64(k))*(g[j]+p.counted(j)*p.L1()*sign(x[j]))
			})
			if p.Set() != nil {
				p.Set().Project(next)
			}
			return next
		}
	},
	"heavy-ball": func(p plain) func(int, vector) vector {
		previous := p.Start()
		return func(k int, x vector) vector {
			pushed := each(x, func(j int) float64 { return x[j] + p.Params["beta"]*(x[j]-previous[j]) })
			previous = x
			return p.descend(pushed, p.grad(x, k))
		}
	},
	"restarted": func(p plain) func(int, vector) vector {
		z, t := p.Start(), 1.0
		return func(k int, x vector) vector {
			next := p.descend(z, p.grad(z, k))
			if floats.Sum(each(x, func(j int) float64 { return (z[j] - next[j]) * (next[j] - x[j]) })) > 0 {
				t = 1
			}
			later := (1 + math.Sqrt(1+4*t*t)) / 2
			z = each(x, func(j int) float64 { return next[j] + (t-1)/later*(next[j]-x[j]) })
			t = later
			return next
		}
	},
	"extragradient": func(p plain) func(int, vector) vector {
		return func(k int, x vector) vector { return p.descend(x, p.grad(p.descend(x, p.grad(x, k)), k)) }
	},
	"adagrad": func(p plain) func(int, vector) vector {
		squares := make(vector, p.Dim())
		return func(k int, x vector) vector {
			g := p.grad(x, k)
			return each(x, func(j int) float64 {
				squares[j] += g[j] * g[j]
				return x[j] - p.Step*g[j]/(math.Sqrt(squares[j])+p.Params["epsilon"])
			})
		}
	},
	"adam": func(p plain) func(int, vector) vector {
		m, v, b1, b2 := make(vector, p.Dim()), make(vector, p.Dim()), p.Params["beta1"], p.Params["beta2"]
		return func(k int, x vector) vector {
			g := p.grad(x, k)
			return each(x, func(j int) float64 {
				m[j], v[j] = b1*m[j]+(1-b1)*g[j], b2*v[j]+(1-b2)*g[j]*g[j]
				mean, square := m[j]/(1-math.Pow(b1, float64(k))), v[j]/(1-math.Pow(b2, float64(k)))
				return x[j] - p.Step*mean/(math.Sqrt(square)+p.Params["epsilon"])
			})
		}
	},
	"svrg": func(p plain) func(int, vector) vector {
		var anchor, mean vector
		return func(k int, x vector) vector {
			if (k-1)%len(p.B) == 0 {
				anchor, mean = x, p.gradOn(x, 0, len(p.B))
			}
			g, old := p.grad(x, k), p.grad(anchor, k)
			return p.descend(x, each(x, func(j int) float64 { return g[j] - old[j] + mean[j] }))
		}
	},
	"frank-wolfe": func(p plain) func(int, vector) vector {
		return func(k int, x vector) vector {
			v := p.grad(x, k)
			p.Set().Vertex(v, v)
			return each(x, func(j int) float64 { return x[j] + (v[j]-x[j])/float64(k) })
		}
	},
}

func proximalGradient(p plain) func(int, vector) vector {
	return func(k int, x vector) vector { return p.descend(x, p.grad(x, k)) }
}

func each(like vector, value func(j int) float64) vector {
	v := make(vector, len(like))
	for j := range v {
		v[j] = value(j)
	}
	return v
}

func sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}

// grad is on iteration k's rows, which are taken in order.
func (p plain) grad(x vector, k int) vector {
	if p.run.Batch == 0 {
		return p.gradOn(x, 0, len(p.B))
	}
	return p.gradOn(x, (k-1)*p.run.Batch, p.run.Batch)
}

// counted is 1 for a coordinate that the penalties count, and 0 for an intercept.
func (p plain) counted(j int) float64 {
	if _, d := p.A.Dims(); p.Intercept && (j+1)%d == 0 {
		return 0
	}
	return 1
}

func (p plain) gradOn(x vector, first, count int) vector {
	g := each(x, func(j int) float64 { return p.counted(j) * p.L2 * x[j] })
	smoothing := problems.SmoothingNamed(p.run.Smoothing)
	_, d := p.A.Dims()
	for i := first; i < first+count; i++ {
		row, target := make(vector, d), p.B[i%len(p.B):][:1]
		p.A.AddRow(row, 1, i%len(p.B))
		slopes := each(x[:len(x)/d], func(c int) float64 { return floats.Dot(row, x[c*d:][:d]) })
		if kinked, ok := p.Loss.(problems.Smoothable); ok && smoothing != nil {
			kinked.SmoothedSlopes(slopes, slopes, target, smoothing, kernel.Splat(1/p.Lambda))
		} else {
			p.Loss.Slopes(slopes, slopes, target)
		}
		for c, slope := range slopes {
			floats.AddScaled(g[c*d:][:d], slope/float64(count), row)
		}
	}
	if smoothing != nil {
		smoothSign := slices.Clone(x)
		problems.Absolute{}.SmoothedSlopes(smoothSign, x, make(vector, len(x)), smoothing, kernel.Splat(1/p.Lambda))
		floats.AddScaled(g, p.L1(), each(x, func(j int) float64 { return p.counted(j) * smoothSign[j] }))
	}
	return g
}

// descend steps from x against g, and then meets the set, or the l1 term unless it is smoothed.
func (p plain) descend(x, g vector) vector {
	next := each(x, func(j int) float64 { return x[j] - p.Step*g[j] })
	if p.Set() != nil {
		p.Set().Project(next)
	} else if p.run.Smoothing == "" {
		next = each(x, func(j int) float64 {
			return sign(next[j]) * max(math.Abs(next[j])-p.Step*p.counted(j)*p.L1(), 0)
		})
	}
	return next
}
