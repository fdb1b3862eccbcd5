package results

import "math"

// Statuses of a curve that has met the floor without ending at the optimum.
const (
	// Unresolved is a curve that ends below a floor which is too high to show convergence.
	Unresolved = "unresolved"
	// Rebounded is a curve that ends far above a level that it had reached.
	Rebounded = "rebounded"
)

// An OrderFloor is the gap and the distance that rounding alone can give Richardson's estimate of an order,
// whose weights amplify it. The optimum's own floors hold where they are higher.
type OrderFloor struct {
	Order    int     `json:"order"`
	Gap      float64 `json:"gap"`
	Distance float64 `json:"distance"`
}

// FloorMargin is how many times the floor a value must exceed to be told from it.
const FloorMargin = 10

// LooseOptimum reports whether f* is known so badly that a gap below the floor does not show convergence.
// It is so if the certificate leaves fewer than half the digits of f*. Where f* is near 0, the scale is |f(x₀)|, up to 1.
func LooseOptimum(certificate, optimum, start float64) bool {
	const halfTheDigits = 1e-8
	return certificate > halfTheDigits*max(math.Abs(optimum), min(math.Abs(start), 1))
}

// LooseOptimum reports whether the summary's optimum is loose. Format 1 did not record f(x₀).
func (s *Summary) LooseOptimum() bool {
	start := 1.0
	if s.StartGap != nil {
		start = s.Optimum.Value + *s.StartGap
	}
	return LooseOptimum(s.Optimum.Certificate, s.Optimum.Value, start)
}
