package problems

import "richex/internal/numeric/kernel"

// Draws are the rows of one mini-batch, for a vector or for a panel whose lanes may draw different rows.
type Draws struct {
	Groups  []int     // how many lanes in a row share each stream of rows
	Rows    []int     // for each draw, one for each stream
	Targets []float64 // for each draw, one for each of kernel.Width lanes
	Slopes  []float64 // scratch, as long as Targets for each of the problem's Scores
}

func (o *linearOracle) SampledGradient(g, x, scratch []float64, d *Draws) {
	kernel.Affine(g, &o.l2, x, kernel.Zero)
	for s := range o.p.spans(len(g), o.Width) {
		clear(g[s.to:s.end])
	}
	if o.Width == 1 {
		o.addSampledToVector(g, x, d)
	} else {
		o.addSampledToPanel(g, x, d)
	}
	o.addL1(g, x, scratch)
}

func (o *linearOracle) addSampledToVector(g, x []float64, d *Draws) {
	count, classes := len(d.Targets)/kernel.Width, o.p.Scores()
	slopes, targets := d.Slopes[:classes*count], d.Slopes[classes*count:][:count]
	for i := range targets {
		targets[i] = d.Targets[i*kernel.Width]
	}
	for c := range classes {
		o.p.A.DotRows(slopes[c*count:][:count], d.Rows, x[c*o.columns:])
	}
	o.slopes(slopes, targets)
	share := 1 / float64(count)
	for c := range classes {
		o.p.A.AddRows(g[c*o.columns:], share, slopes[c*count:][:count], d.Rows)
	}
}

func (o *linearOracle) addSampledToPanel(g, x []float64, d *Draws) {
	size, panel := len(d.Targets), o.columns*kernel.Width // of one class
	for c := range o.p.Scores() {
		o.sampledScores(d.Slopes[c*size:][:size], x[c*panel:], d)
	}
	o.slopes(d.Slopes, d.Targets)
	if count := size / kernel.Width; count > 1 {
		kernel.Affine(d.Slopes, kernel.Splat(1/float64(count)), d.Slopes, kernel.Zero)
	}
	for c := range o.p.Scores() {
		o.addSampledRows(g[c*panel:], d.Slopes[c*size:][:size], d)
	}
}

// sampledScores multiplies each stream's row by the whole panel x, and keeps the lanes of that stream.
func (o *linearOracle) sampledScores(u, x []float64, d *Draws) {
	streams, lanes := len(d.Groups), o.lanes[:]
	for i := range len(u) / kernel.Width {
		at := i * kernel.Width
		for s, size := range d.Groups {
			o.p.Op.RowsTimesPanel(lanes, d.Rows[i*streams+s], x)
			at += copy(u[at:at+size], lanes[at%kernel.Width:])
		}
	}
}

// addSampledRows adds each stream's row, times its slopes, to that stream's lanes of the panel g.
func (o *linearOracle) addSampledRows(g, slopes []float64, d *Draws) {
	streams, lanes := len(d.Groups), o.lanes[:]
	for i := range len(slopes) / kernel.Width {
		at := i * kernel.Width
		for s, size := range d.Groups {
			own := slopes[at:][:size]
			if size < kernel.Width {
				clear(lanes)
				copy(lanes[at%kernel.Width:], own)
				own = lanes
			}
			o.p.Op.AddRowsToPanel(g, d.Rows[i*streams+s], own)
			at += size
		}
	}
}
