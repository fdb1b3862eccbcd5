package results

// Statuses of a curve, besides those of a run.
const (
	AtFloor    = "at the floor"
	Infeasible = "infeasible"
	AtEdge     = "at the grid's edge"
	AboveStart = "above the start"
)

// What an extrapolated estimate did, beside the plain one of its run.
const (
	Helped         = "helped"
	Harmed         = "harmed"
	Tied           = "tied"
	WithinNoise    = "within noise"           // of the repeats
	Unsteady       = "unsteady"               // the lead changes in the last checkpoints
	Undecided      = "undecided"              // both reach the floor, and the checkpoints do not show which is first
	HelpedAtEqualK = "helped at equal k only" // and not at equal cost
)

// Curve is one line of the closing table.
type Curve struct {
	Run       string   `json:"run"`
	Estimator string   `json:"estimator"`
	Order     int      `json:"order"`
	K         int      `json:"k"`                   // the curve's last checkpoint
	Parameter *float64 `json:"parameter,omitempty"` // the best at K
	FromGrid  bool     `json:"from_grid,omitempty"` // Parameter was chosen among several
	FinalGap  *float64 `json:"final_gap"`           // with its sign; the mean over repeats
	// By is the quantity that chooses Parameter and defines Gain: gap, or without an objective distance,
	// or for ridge risk or loo_loss (in format 1, test_loss).
	By       string   `json:"by"`
	Final    *float64 `json:"final"`               // of By; at the floor, the floor
	TestLoss *float64 `json:"test_loss,omitempty"` // at Parameter, which it had no part in choosing
	// Slope is of log gap, or log distance if there is no gap, against log k, or for ridge against log λ, over SlopeRange.
	Slope       *float64  `json:"slope"`
	SlopeRange  []float64 `json:"slope_range,omitempty"`
	Gain        *float64  `json:"gain"`                 // the plain estimate's Final over this one's
	GainBound   string    `json:"gain_bound,omitempty"` // lower or upper, if one of the two is at the floor
	OvertakesAt *float64  `json:"overtakes_at"`         // in passes over the data
	Status      string    `json:"status"`

	// Effect is empty unless the curve is extrapolated, and can be compared with the plain one.
	// It follows from Speedup if there is one, and else from Gain and EqualCostGain.
	Effect        string   `json:"effect,omitempty"`
	Speedup       *float64 `json:"speedup,omitempty"`         // the plain estimate's cost to reach the floor, over this one's
	EqualCostGain *float64 `json:"equal_cost_gain,omitempty"` // Gain, had this one stopped at the plain one's cost

	// These are of a repeated run, at K and Parameter. The first three need x*, and are as in a Moment.
	Bias      *float64 `json:"bias,omitempty"`
	BiasFloor *float64 `json:"bias_floor,omitempty"` // below which noise or rounding may be all there is to Bias
	Variance  *float64 `json:"variance,omitempty"`
	// StandardErrors has those of the means above, by the quantity's name.
	StandardErrors map[string]float64 `json:"standard_errors,omitempty"`
}
