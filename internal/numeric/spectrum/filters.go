package spectrum

import (
	"math"

	"richex/internal/numeric/kernel"
)

// As a function of log e, the share λ/(e + λ) has no pole within π of the real axis, whatever λ is. Over a factor of 5
// in e, interpolation at Chebyshev nodes therefore gains a factor of 7.9 a node, and 20 nodes leave only rounding
// (Trefethen, Approximation Theory and Approximation Practice, theorem 8.2).
const bandRatio, bandNodes = 5, 20

// filters is the matrix of the shares λ/(e + λ) that ridge drops, with a row for each λ and a column for each e.
// It has low rank: within a band of eigenvalues, every column is a weighted sum of the columns at a few nodes.
// Each entry keeps its relative precision, however small it is.
type filters struct {
	bands   []band
	nodes   int       // of all the bands
	atNodes []float64 // the shares, by rows
}

// A band is some consecutive eigenvalues.
type band struct {
	size    int
	nodes   []float64
	weights []float64 // by rows: each node's weight in each eigenvalue's column
}

// newFilters takes positive eigenvalues in decreasing order.
func newFilters(eigenvalues, penalties []float64) *filters {
	f := &filters{}
	for len(eigenvalues) > 0 {
		size := 1
		for size < len(eigenvalues) && eigenvalues[size] >= eigenvalues[0]/bandRatio {
			size++
		}
		b := newBand(eigenvalues[:size])
		f.bands, f.nodes, eigenvalues = append(f.bands, b), f.nodes+len(b.nodes), eigenvalues[size:]
	}
	f.atNodes = make([]float64, 0, len(penalties)*f.nodes)
	for _, lambda := range penalties {
		for _, b := range f.bands {
			for _, e := range b.nodes {
				f.atNodes = append(f.atNodes, lambda/(e+lambda))
			}
		}
	}
	return f
}

func newBand(eigenvalues []float64) band {
	size, top := len(eigenvalues), eigenvalues[0]
	b := band{size: size, weights: make([]float64, min(size, bandNodes)*size)}
	if size <= bandNodes { // they are their own nodes
		b.nodes = eigenvalues
		for j := range size {
			b.weights[j*size+j] = 1
		}
		return b
	}
	var logs [bandNodes]float64 // of node/top
	for k := range logs {
		logs[k] = math.Log(bandRatio) * (math.Cos(math.Pi*(float64(k)+0.5)/bandNodes) - 1) / 2
		b.nodes = append(b.nodes, top*math.Exp(logs[k]))
	}
	for j, e := range eigenvalues {
		at := math.Log(e / top)
		for k := range logs {
			lagrange := 1.0
			for l := range logs {
				if l != k {
					lagrange *= (at - logs[l]) / (logs[k] - logs[l])
				}
			}
			b.weights[k*size+j] = lagrange
		}
	}
	return b
}

// multiply sets the panel dst to the matrix times the panel x. space is a panel with a row for each node.
func (f *filters) multiply(dst, x, space []float64) {
	rest := space
	for _, b := range f.bands {
		kernel.Product(rest[:len(b.nodes)*width], b.weights, b.size, 1, x[:b.size*width])
		rest, x = rest[len(b.nodes)*width:], x[b.size*width:]
	}
	kernel.Product(dst, f.atNodes, f.nodes, 1, space)
}
