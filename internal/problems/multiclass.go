package problems

import (
	"iter"
	"sync"

	"richex/internal/numeric/kernel"
)

// MulticlassLosses lists the losses that take a score for each class. Each is Curved or Smoothable.
var MulticlassLosses = []Loss{Softmax{}, MaxMargin{}}

// A Multiclass loss compares a score uⱼ for each class j with the true class y, through the excesses
// tⱼ = Cost(y, j) + uⱼ − u_y.
//
// In its methods, b holds the true classes' ranks 0, 1, …, and u holds one class's scores after another: that of
// class j for the target b[i] is u[j*len(b)+i]. dst is as long as u. Slopes fills it in the same layout.
// Values leaves its results in dst[:len(b)], and uses the rest as scratch.
type Multiclass interface {
	Loss
	// Cost is the margin by which the true class should beat another. It is never negative, and 0 for the same class.
	Cost(truth, other int) float64
}

// IsMulticlass reports whether the loss takes a score for each class.
func IsMulticlass(loss Loss) bool {
	_, ok := loss.(Multiclass)
	return ok
}

// chunkSize is the number of targets that a multiclass loss takes at a time, so that its work stays in cache.
const chunkSize = 64 * kernel.Width

// A chunk is some targets, and their scores for every class. Its methods work in place.
type chunk struct {
	buffers         [4][chunkSize]float64
	places          [chunkSize]int
	b               []float64
	scores          []float64 // from the first class's first score on
	truths          []int     // where in scores each target's true class is
	classes, stride int
}

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// chunks copies u to dst, and cuts that up.
func chunks(dst, u, b []float64) iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		if len(u) > 0 && &dst[0] != &u[0] {
			copy(dst, u)
		}
		c := spareChunks.Get().(*chunk)
		for first := 0; first < len(b); first += chunkSize {
			c.set(b[first:min(first+chunkSize, len(b))], dst[first:], len(u)/len(b), len(b))
			if !yield(c) {
				break
			}
		}
		spareChunks.Put(c)
	}
}

func (c *chunk) set(b, scores []float64, classes, stride int) {
	truths := c.places[:len(b)]
	for i, class := range b {
		truths[i] = int(class)*stride + i
	}
	c.b, c.scores, c.truths, c.classes, c.stride = b, scores, truths, classes, stride
}

// buffer returns the i-th scratch vector, with a number for each target.
func (c *chunk) buffer(i int) []float64 { return c.buffers[i][:len(c.b)] }

// class returns the scores of class j.
func (c *chunk) class(j int) []float64 { return c.scores[j*c.stride:][:len(c.b)] }

// addToTruths adds v to the true classes' scores.
func (c *chunk) addToTruths(v float64) {
	scores := c.scores
	for _, at := range c.truths {
		scores[at] += v
	}
}

// takeTruths moves the true classes' scores to dst, and leaves v in their place.
func (c *chunk) takeTruths(dst []float64, v float64) {
	scores, dst := c.scores, dst[:len(c.truths)]
	for i, at := range c.truths {
		dst[i], scores[at] = scores[at], v
	}
}

// highest sets top to each target's highest score. top may be the first class's scores.
func (c *chunk) highest(top []float64) {
	kernel.Max(top, c.class(0), c.class(1))
	for j := 2; j < c.classes; j++ {
		kernel.Max(top, top, c.class(j))
	}
}

// total sets sum to the sum of each target's scores.
func (c *chunk) total(sum []float64) {
	kernel.Combine(sum, kernel.One, c.class(0), kernel.One, c.class(1))
	for j := 2; j < c.classes; j++ {
		kernel.Add(sum, kernel.One, c.class(j))
	}
}

// exponentiate turns the scores u into exp(sharpness·(u − top)), where top is set to the highest, so none overflows.
func (c *chunk) exponentiate(top []float64, sharpness *kernel.Lanes) {
	c.highest(top)
	for j := range c.classes {
		u := c.class(j)
		kernel.Add(u, kernel.MinusOne, top)
		kernel.Exp(u, sharpness, u)
	}
}

// Correct scores 1 where a loss's predictions u name the true class, and else 0. Its layout is that of Values.
// Among several classes the first of the highest scores wins. A single score names +1 if it is positive.
func Correct(dst, u, b []float64) {
	for i, truth := range b {
		right := (u[i] > 0) == (truth > 0)
		if len(u) > len(b) {
			right = Winner(u[i:], len(b)) == int(truth)
		}
		dst[i] = 0
		if right {
			dst[i] = 1
		}
	}
}

// Winner is the first class with the highest score, where that of class j is scores[j*stride].
func Winner(scores []float64, stride int) (class int) {
	highest := scores[0]
	for j := 1; j*stride < len(scores); j++ {
		if score := scores[j*stride]; score > highest {
			class, highest = j, score
		}
	}
	return class
}
