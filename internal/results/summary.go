package results

// Statuses of an experiment, a run or a curve.
const (
	Complete = "complete"
	Partial  = "partial" // interrupted
	Diverged = "diverged"
)

// Summary is summary.json. Its numbers are finite; one that may be missing is a pointer.
type Summary struct {
	Format      int        `json:"format"`
	Title       string     `json:"title"`
	Status      string     `json:"status"`
	Version     string     `json:"version"`
	Fingerprint string     `json:"fingerprint"` // of the config, the data and the executable
	Machine     string     `json:"machine"`
	Kernel      string     `json:"kernel"`
	Times       Times      `json:"times"`
	Data        Data       `json:"data"`
	Problem     Problem    `json:"problem"`
	Optimum     Optimum    `json:"optimum"`
	Optima      []Optimum  `json:"optima,omitempty"` // one a repeat, where repeats draw fresh data
	Runs        []Run      `json:"runs"`
	Curves      []Curve    `json:"curves"`
	Rows        int        `json:"rows"`     // in curves.csv
	Iterates    bool       `json:"iterates"` // whether they are saved
	Landscape   *Landscape `json:"landscape,omitempty"`
}

// Times are in seconds of wall clock.
type Times struct {
	Data    float64 `json:"data"`
	Optimum float64 `json:"optimum"`
	Runs    float64 `json:"runs"`
}

// Data describes the training rows.
type Data struct {
	Samples     int      `json:"samples"`
	Features    int      `json:"features"`
	TestSamples int      `json:"test_samples,omitempty"`
	Hash        string   `json:"hash"`
	Notes       []string `json:"notes,omitempty"` // what was read and what was left out
}

// Problem describes the objective.
type Problem struct {
	Loss   string  `json:"loss"`
	L1     float64 `json:"l1"`
	L2     float64 `json:"l2"`
	Set    string  `json:"set,omitempty"`
	Radius float64 `json:"radius,omitempty"`
}

// Optimum is f* and how well it is known.
type Optimum struct {
	Value         float64 `json:"value"`
	Certificate   float64 `json:"certificate"`
	Attained      bool    `json:"attained"`
	Unique        bool    `json:"unique"`
	Floor         float64 `json:"floor"`          // the larger of the certificate and rounding in f
	DistanceFloor float64 `json:"distance_floor"` // the same for ‖x − x*‖; 0 unless Unique
}

// Run describes one run: enough to draw its curves and their guides.
type Run struct {
	Name          string       `json:"name"`
	Method        string       `json:"method"`
	Status        string       `json:"status"`
	Reached       int          `json:"reached"` // iterations done
	Average       bool         `json:"average"`
	Smoothing     string       `json:"smoothing,omitempty"`
	StepRule      string       `json:"step_rule,omitempty"`      // 1/k, 2/(k+1), line-search or c/sqrt(k); "" if constant
	ParameterName string       `json:"parameter_name,omitempty"` // lambda or step
	Schedule      float64      `json:"schedule,omitempty"`       // c in λ = c·k^(−2/(m+2))
	Over          string       `json:"over,omitempty"`
	Nodes         string       `json:"nodes,omitempty"`
	Exponent      float64      `json:"exponent,omitempty"` // under auto, the one found
	ExponentStep  float64      `json:"exponent_step,omitempty"`
	Divergences   []Divergence `json:"divergences,omitempty"`
	Diagnosis     *Diagnosis   `json:"diagnosis,omitempty"`
	Best          *Best        `json:"best,omitempty"`
}

// Divergence is a trajectory that blew up.
type Divergence struct {
	Parameter *float64 `json:"parameter,omitempty"`
	Repeat    int      `json:"repeat"`
	K         int      `json:"k"`
	Hint      string   `json:"hint"`
}

// Diagnosis is how a run's plain sequence behaves, judged without the optimum.
type Diagnosis struct {
	Behaviour    string   `json:"behaviour"`
	Parameter    *float64 `json:"parameter,omitempty"` // of the sequence judged: the middle one of several
	Exponent     float64  `json:"exponent,omitempty"`
	ExponentStep float64  `json:"exponent_step,omitempty"`
	Advice       string   `json:"advice"`
}

// Best says which estimate solution.csv holds.
type Best struct {
	Estimator string   `json:"estimator"`
	Order     int      `json:"order"`
	Parameter *float64 `json:"parameter,omitempty"`
	Repeat    int      `json:"repeat"`
	By        string   `json:"by"` // test_loss, risk or objective
}

// Landscape is f − f* on a grid, for the picture of a problem with two features.
type Landscape struct {
	X        []float64    `json:"x"`
	Y        []float64    `json:"y"`
	Gap      [][]float64  `json:"gap"` // Gap[j][i] is at (X[i], Y[j])
	Start    [2]float64   `json:"start"`
	Optimum  *[2]float64  `json:"optimum,omitempty"`
	Boundary [][2]float64 `json:"boundary,omitempty"` // of the feasible set
}
