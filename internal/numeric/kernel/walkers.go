package kernel

// Walkers are vectors that each take one row of a matrix at a time, as in SGD. They come in groups that share their rows.
type Walkers = struct {
	Groups       []int     // how many walkers each group has
	X, Y         []float64 // a vector for each walker, Stride apart, with zeros between
	Stride       int       // the number of columns, Padded
	Rate, Weight []float64 // these and the next have a value for each walker
	In, Out      []float64
}

// Walk makes either or both of two moves, with one row of a for each group.
// If from is not empty, it adds In·Rate times that row to X, and In·Rate·Weight times it to Y.
// Then, if to is not empty, it sets Out to the product of X and that row. Out may be In.
func Walk(w *Walkers, a []float64, cols int, from, to []int) { walk(w, a, cols, from, to) }

func walkGo(w *Walkers, a []float64, cols int, from, to []int) {
	t := 0
	for g, size := range w.Groups {
		for end := t + size; t < end; t++ {
			x, y := w.X[t*w.Stride:][:cols], w.Y[t*w.Stride:][:cols]
			if len(from) > 0 {
				toX := w.In[t] * w.Rate[t]
				toY := toX * w.Weight[t]
				for j, v := range a[from[g]*cols:][:cols] {
					x[j] += toX * v
					y[j] += toY * v
				}
			}
			if len(to) > 0 {
				w.Out[t] = dotGo(x, a[to[g]*cols:])
			}
		}
	}
}

// Steps are some steps for one group of at most Width walkers. A step takes its scale from Weight, and then
// walks from its row to the next, at its rate, with In the slope at scale·Out. So Out must begin as the
// products with the first row.
type Steps struct {
	Rows          []int       // one for each step, and WalkAhead more
	Labels        []float64   // by row
	Scales, Rates []float64   // panels, with a row for each step
	Ramp          *[3]float64 // the sharpness, Tilt and Reach of the slope, or nil for LogisticSlope
}

// checked returns the parts that the kernels read without checking their lengths.
func (s *Steps) checked() (rows []int, rates []float64) {
	return s.Rows[:len(s.Scales)/Width+WalkAhead], s.Rates[:len(s.Scales)]
}

// WalkSteps takes many steps on the rows of a in one call.
func WalkSteps(w *Walkers, a []float64, cols int, s Steps) {
	rows, rates := s.checked()
	walkSteps(w, a, cols, rows, s.Labels, s.Scales, rates, s.Ramp)
}

// WalkSparseSteps is WalkSteps for a matrix as in SparseProduct, and interleaved walkers:
// coordinate j of walker t is at X[j*Stride+2*t], and that of its Y comes next.
func WalkSparseSteps(w *Walkers, starts []int, columns []int32, values []float64, s Steps) {
	rows, rates := s.checked()
	walkSparseSteps(w, starts, columns, values, rows, s.Labels, s.Scales, rates, s.Ramp)
}

// eachStep calls walk for each step, with walkers that hold its In and Rate.
func eachStep(
	w *Walkers,
	rows []int,
	labels, scales, rates []float64,
	ramp *[3]float64,
	walk func(step Walkers, from, to []int),
) {
	step, size := *w, w.Groups[0]
	step.In = w.Out[:size]
	for i := range len(scales) / Width {
		multiplyGo(step.In, step.In, scales[i*Width:], One)
		if label := Splat(labels[rows[i]])[:]; ramp == nil {
			logisticSlopeGo(step.In, step.In, label)
		} else {
			rampSlopeGo(step.In, step.In, label, Splat(ramp[0]), ramp[1], ramp[2])
		}
		combineGo(w.Weight[:size], scales[i*Width:], w.Weight, MinusOne, One)
		step.Rate = rates[i*Width:]
		walk(step, rows[i:], rows[i+1:])
	}
}

func walkStepsGo(w *Walkers, a []float64, cols int, rows []int, labels, scales, rates []float64, ramp *[3]float64) {
	eachStep(w, rows, labels, scales, rates, ramp, func(step Walkers, from, to []int) { walkGo(&step, a, cols, from, to) })
}

func walkSparseStepsGo(
	w *Walkers,
	starts []int,
	columns []int32,
	values []float64,
	rows []int,
	labels, scales, rates []float64,
	ramp *[3]float64,
) {
	eachStep(w, rows, labels, scales, rates, ramp, func(step Walkers, from, to []int) {
		for t, slope := range step.In {
			x, toX, product := step.X[2*t:], slope*step.Rate[t], 0.0
			toY := toX * step.Weight[t]
			for e := starts[from[0]]; e < starts[from[0]+1]; e++ {
				x[int(columns[e])*step.Stride] += toX * values[e]
				x[int(columns[e])*step.Stride+1] += toY * values[e]
			}
			for e := starts[to[0]]; e < starts[to[0]+1]; e++ {
				product += values[e] * x[int(columns[e])*step.Stride]
			}
			step.Out[t] = product
		}
	})
}

// WalkAhead is how many moves ahead the walks prefetch rows. Walk itself does not.
const WalkAhead = 6

// WalkSparse is Walk for a matrix as in SparseProduct. If to goes on into the rows of later moves, it prefetches those.
func WalkSparse(w *Walkers, starts []int, columns []int32, values []float64, from, to []int) {
	walkSparse(w, starts, columns, values, from, to)
}

func walkSparseGo(w *Walkers, starts []int, columns []int32, values []float64, from, to []int) {
	t := 0
	for g, size := range w.Groups {
		for end := t + size; t < end; t++ {
			x, y := w.X[t*w.Stride:], w.Y[t*w.Stride:]
			if len(from) > 0 {
				first, last, toX := starts[from[g]], starts[from[g]+1], w.In[t]*w.Rate[t]
				sparseAddTwice(x, y, toX, toX*w.Weight[t], columns[first:last], values[first:])
			}
			if len(to) > 0 {
				first, last := starts[to[g]], starts[to[g]+1]
				w.Out[t] = SparseDot(columns[first:last], values[first:], x)
			}
		}
	}
}

// Inlined, this loop would run out of registers.
//
//go:noinline
func sparseAddTwice(x, y []float64, toX, toY float64, columns []int32, values []float64) {
	y, values = y[:len(x)], values[:len(columns)]
	for e, j := range columns {
		v := values[e]
		x[j] += toX * v
		y[j] += toY * v
	}
}
