package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"

	"gonum.org/v1/gonum/floats"
)

// A span is a run of terms to be averaged: evenly, or under a smooth bump in log k.
type span struct {
	first, last    int
	centre, radius float64 // of the bump; radius is 0 for an even mean
}

// weight is that of term i in a span, up to a factor common to all.
func (s *series) weight(p span, i int) float64 {
	if p.radius == 0 {
		return 1
	}
	z := (s.logK(i) - p.centre) / p.radius
	bump := (1 - z*z) * (1 - z*z)
	return bump * bump * (s.k[min(i+1, s.len()-1)] - s.k[max(i-1, 0)]) / s.k[i]
}

// mean sets dst to the span's mean, and returns the factor by which that shrinks white noise.
func (s *series) mean(dst []float64, p span) float64 {
	base, total, squares := s.term(p.last), 0.0, 0.0
	clear(dst)
	for i := p.first; i <= p.last; i++ {
		w := s.weight(p, i)
		total, squares = total+w, squares+w*w
		for j, v := range s.term(i) {
			dst[j] += w * (v - base[j])
		}
	}
	floats.AddScaledTo(dst, base, 1/total, dst)
	return math.Sqrt(squares) / total
}

// A node is one input of an estimator: a term, or a mean of terms.
type node struct {
	span
	k     float64
	x     []float64
	noise float64 // the length of its rounding and noise
}

func (s *series) node(p span) node {
	n := node{span: p, k: (s.k[p.first] + s.k[p.last]) / 2, x: make([]float64, s.width)}
	if p.radius > 0 {
		n.k = math.Exp(p.centre)
	}
	shrink := s.mean(n.x, p)
	n.noise = shrink * max(s.roundingAt(p.first), s.roundingAt(p.last), s.noise.size)
	return n
}

// A view says where an estimator's nodes lie, counting back from some term.
//
// Evenly spaced nodes suit geometric errors ρ^k, and nodes in a constant ratio suit powers of k. Means of blocks
// keep the form of the first kind of error, and means under a bump in log k keep that of the second;
// both damp noise and oscillation.
type view struct {
	block  int     // nodes are the means of adjacent blocks of so many terms; or 0, and then
	ratio  float64 // each node's index is so many times the one before
	smooth bool    // and a node is the mean from k/ratio to k, not the term at k
}

var (
	consecutive = view{block: 1}
	halving     = view{ratio: 2}
)

func (s *series) views() []view {
	views := []view{halving, consecutive, {ratio: closeRatio}, {ratio: 2, smooth: true}}
	for block := 2; 2*block <= s.len(); block *= 2 {
		views = append(views, view{block: block})
	}
	return views
}

// A window is a view's nodes that end at one term. They are made when first needed.
type window struct {
	series *series
	view   view
	end    int
	nodes  []node // oldest first
	room   []node
}

// take returns the newest count nodes, oldest first, or nil if the series has too few terms. They must not be changed.
func (w *window) take(count int) []node {
	for len(w.nodes) < count {
		p, ok := w.nextSpan()
		if !ok {
			return nil
		}
		// The nodes fill their array from its end, and it doubles when it is full.
		if len(w.nodes) == len(w.room) {
			w.room = append(make([]node, len(w.nodes)+4, 2*len(w.nodes)+4), w.nodes...)
		}
		w.nodes = w.room[len(w.room)-len(w.nodes)-1:]
		w.nodes[0] = w.series.node(p)
	}
	return w.nodes[len(w.nodes)-count:]
}

// nodesFor returns those that the method reads at that order, or nil if the window does not suit it.
func (w *window) nodesFor(m method, order int) []node {
	count := m.reads(order)
	if m.stderr != nil {
		count = max(count, w.end+1)
	}
	return w.take(count)
}

// estimate applies the method at that order, or at the highest below it that the window has the nodes for.
// The limit is nil if there is none.
func (w *window) estimate(m method, order int) (limit []float64, used int) {
	for ; order >= m.lowest; order-- {
		if nodes := w.nodesFor(m, order); nodes != nil {
			limit, _ = m.apply(order, nodes)
			if !kernel.AllFinite(limit) || m.regular && !regular(nodes) {
				break
			}
			return limit, order
		}
	}
	return nil, 0
}

// steps returns the differences between up to a dozen nodes, oldest first.
func (w *window) steps() (steps [][]float64) {
	w.take(fewestLate)
	for i := max(len(w.nodes)-fewestLate+1, 1); i < len(w.nodes); i++ {
		steps = append(steps, vector.Difference(w.nodes[i].x, w.nodes[i-1].x))
	}
	return steps
}

func (w *window) nextSpan() (span, bool) {
	s, v, made := w.series, w.view, len(w.nodes)
	switch {
	case v.block > 0:
		last := w.end - made*v.block
		return span{first: last - v.block + 1, last: last}, last+1 >= v.block
	case v.smooth:
		radius := math.Log(v.ratio) / 2
		centre := s.logK(w.end) - float64(2*made+1)*radius
		first, _ := slices.BinarySearchFunc(s.k, centre-radius, compareLog)
		end, _ := slices.BinarySearchFunc(s.k, centre+radius, compareLog)
		return span{first, end - 1, centre, radius}, first > 0 && end-first >= fewestSmoothed
	case made == 0:
		return span{first: w.end, last: w.end}, true
	}
	newer := w.nodes[0].first
	i := min(s.nearest(s.k[newer]/v.ratio), newer-1)
	return span{first: i, last: i}, i >= 0
}

func compareLog(k, log float64) int { return cmp.Compare(math.Log(k), log) }

// windows returns the view from the last term, then from earlier ones back to about half its index.
func (s *series) windows(v view) []*window {
	last := s.len() - 1
	reach := min(math.Ln2, (s.logK(last)-s.logK(0))/2)
	ends := []int{last, max(last-1, 0)}
	for _, share := range testAges {
		ends = append(ends, min(s.nearest(s.k[last]*math.Exp(-share*reach)), ends[len(ends)-1]))
	}
	ends = slices.Compact(ends)
	for len(ends) <= fullTests && ends[len(ends)-1] > 0 {
		ends = append(ends, ends[len(ends)-1]-1)
	}
	windows := make([]*window, len(ends))
	for i, end := range ends {
		windows[i] = &window{series: s, view: v, end: end}
	}
	return windows
}

func evenlySpaced(k []float64) bool {
	for i := 2; i < len(k); i++ {
		if math.Abs((k[i]-k[i-1])/(k[1]-k[0])-1) > evenWithin {
			return false
		}
	}
	return true
}

// regular says whether the nodes are evenly spaced in k or in log k.
func regular(nodes []node) bool {
	k, logK := make([]float64, len(nodes)), make([]float64, len(nodes))
	for i, n := range nodes {
		k[i], logK[i] = n.k, math.Log(n.k)
	}
	return evenlySpaced(k) || evenlySpaced(logK)
}
