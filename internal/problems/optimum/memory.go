package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
)

// The singular vectors, and the data on them, may each take spareBytes and spareShare times the data's size.
const spareBytes, spareShare = 60e6, 1.5

// Bytes is the memory that Solve needs beside the problem's own.
func Bytes(f problems.Objective) float64 {
	if own, ok := f.(*problems.Own); ok {
		return ownBytes(own)
	}
	p := f.(*problems.Linear)
	g, _ := describe(p) // Solve reports the error
	used, pays := usedColumns(p, g)
	if !pays {
		return solverBytes(p, g)
	}
	// Solve chooses its methods by the sizes of the used columns. Only sizes are read here, so nothing is copied.
	narrow, a := *p, *p.A.(*matrix.Sparse)
	a.Cols, narrow.A = len(used.Kept), &a
	narrowing := float64((5+8*p.Scores())*used.Of) + 2*float64(p.A.Bytes()) // x on all columns, and the copy with its operator
	return narrowing + solverBytes(&narrow, g)
}

// solverBytes is the memory that job.solve needs.
func solverBytes(p *problems.Linear, g penalty) float64 {
	n, d := p.A.Dims()
	bytes, classes := 0.0, float64(p.Scores())
	if sifts(p, g) {
		bytes += float64(p.A.Bytes()) / 2
	}
	if isSparse(p.A) && sifts(p, g) {
		bytes += 2 * float64(p.A.Bytes()) // the working set may have most entries, and its operator copies them
	}
	size := float64(min((n+n/2)*p.Scores(), d*p.Scores(), maxFactorSize(p.A)) + 2*width)
	const rowVectors, columnVectors = 16, 39 // that the solver holds at once, for each class
	solver := 8 * (rowVectors*float64(n) + columnVectors*float64(d)) * classes
	solver += 4 * size * size // the factor's triangle
	if p.Classes > 0 {        // a block of the factor, its sides, and the vectors as panels
		solver += 4*size*size + 24*size*classes + 16*float64(d)*(classes+width)
	}
	if ascends(p, g) { // its active rows, and three points
		solver += 104*float64(n) + 24*float64(d)*float64(max(kernel.Padded(p.Classes), 1))
	}
	if ascends(p, g) && g.thresholds { // the primal-dual method's three points, with their products
		solver += 48 * float64(n+d) * classes
	}
	if usesInteriorPoints(p, g) { // five numbers for each piece of the loss, and its steps
		solver += 8 * (5*max(classes, 2)*float64(n) + float64(n+4*d)*classes)
	}
	if rotated := rotatedBytes(p, g); rotated > 0 {
		bytes += rotated + solver
	}
	if d > n && spectrumBytes(p) > 0 { // the scaled columns, and their singular vectors
		bytes += float64(p.A.Bytes()) + spectrumBytes(p)
	}
	return bytes + solver + spectrumBytes(p) + 8e6
}

// maxFactorSize keeps a factor within spareBytes plus the data's size. A triangle takes 4·size² bytes.
// On small data that is 3870 weights, for which minBudget pays for the twenty or so factors that a linear program needs.
func maxFactorSize(a matrix.Matrix) int { return int(math.Sqrt((spareBytes + float64(a.Bytes())) / 4)) }

// spectrumBytes is the memory that finding the singular vectors takes, or 0 if that is too much.
func spectrumBytes(p *problems.Linear) float64 { return affordable(p, spectrum.FactorBytes(p.A)) }

// rotatedBytes is the memory for the singular vectors and the data on them.
// It is 0 if the problem cannot be solved there.
func rotatedBytes(p *problems.Linear, g penalty) float64 {
	n, d := p.A.Dims()
	switch {
	case spectrumBytes(p) == 0:
		return 0
	case interceptsOf(p, g) != nil && !g.isotropic: // the centred columns too, and an axis for each
		return affordable(p, 16*float64(n+d)*float64(d))
	case interceptsOf(p, g) != nil:
		return affordable(p, 8*float64(n)*float64(d)+8*float64(n+2*d)*float64(min(d, n+2)))
	case !g.isotropic:
		return 0
	}
	return affordable(p, 8*float64(n+d)*float64(min(d, n+1)))
}

func affordable(p *problems.Linear, bytes float64) float64 {
	if bytes > spareBytes+spareShare*float64(p.A.Bytes()) {
		return 0
	}
	return bytes
}
