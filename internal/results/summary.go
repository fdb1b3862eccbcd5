package results

import (
	"cmp"
	"encoding/json"
	"slices"

	"richex/internal/data/dataset"
)

// Statuses of an experiment, a run or a curve.
const (
	Complete = "complete"
	Partial  = "partial" // interrupted
	Diverged = "diverged"
	Failed   = "failed"  // its program, its file or its formula did, or it ended below the optimum
	Stopped  = "stopped" // it ended early and well; an experiment with such a run is complete
)

// StatusOf is the status of an experiment with these runs.
func StatusOf(runs []Run) string {
	for _, status := range []string{Partial, Failed, Diverged} {
		if slices.ContainsFunc(runs, func(run Run) bool { return run.Status == status }) {
			return status
		}
	}
	return Complete
}

// Finished reports whether running again would add nothing.
func (s *Summary) Finished() bool { return s.Status == Complete || s.Status == Diverged }

// Summary is summary.json. Its numbers are finite; one that may be missing is a pointer.
type Summary struct {
	Format        int            `json:"format"`
	Title         string         `json:"title"`
	Status        string         `json:"status"`
	Version       string         `json:"version"`
	Machine       string         `json:"machine"`
	Kernel        string         `json:"kernel"` // the paths that computed the numbers, joined by " and "
	Times         Times          `json:"times"`
	Data          Data           `json:"data"`
	Problem       Problem        `json:"problem"`
	Optimum       Optimum        `json:"optimum"`
	Optima        []Optimum      `json:"optima,omitempty"`         // one a repeat, where repeats draw fresh data
	StartGap      *float64       `json:"start_gap,omitempty"`      // f(x₀) − f*
	StartDistance *float64       `json:"start_distance,omitempty"` // ‖x₀ − x*‖, for a problem of one's own
	Solution      SolutionLayout `json:"solution"`
	Runs          []Run          `json:"runs"`
	Curves        []Curve        `json:"curves"`
	Rows          int            `json:"rows"`             // in curves.csv
	Tables        map[string]int `json:"tables,omitempty"` // those beside curves.csv, with their rows
	Iterates      bool           `json:"iterates"`         // whether they are saved
	Landscape     *Landscape     `json:"landscape,omitempty"`
}

// SolutionLayout describes solution.csv.
type SolutionLayout struct {
	Units     string `json:"units"`
	Rows      int    `json:"rows"`
	Intercept bool   `json:"intercept"` // whether the last row, of each class, is one
	// Schema says how a file's columns become the features. It is nil for synthetic data, and in format 1.
	Schema *dataset.Schema `json:"schema,omitempty"`
}

// The units of a solution's weights.
const (
	DataUnits     = "data"     // they apply to the rows as they were read
	PreparedUnits = "prepared" // they apply to the rows after scaling, as in format 1, or are x of one's own problem
)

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
	Classes     []string `json:"classes,omitempty"` // of a multiclass loss, in the order of their weights
	TestSamples int      `json:"test_samples,omitempty"`
	Hash        string   `json:"hash"`
	Files       string   `json:"files,omitempty"` // a hash of the files that the problem read
	Notes       []string `json:"notes,omitempty"` // what was read and what was left out
}

// Dimension is the number of coordinates of a point.
func (s *Summary) Dimension() int {
	return cmp.Or(s.Problem.Dimension, s.Data.Features*max(len(s.Data.Classes), 1))
}

// Problem describes the objective. One that is written as formulas has no loss.
type Problem struct {
	Loss      string  `json:"loss"`
	Objective string  `json:"objective,omitempty"` // as written
	Dimension int     `json:"dimension,omitempty"` // of a problem that is written as formulas
	L1        float64 `json:"l1"`
	L2        float64 `json:"l2"`
	Intercept bool    `json:"intercept,omitempty"`
	Set       string  `json:"set,omitempty"`
	Radius    float64 `json:"radius,omitempty"`
}

// Optimum is f* and how well it is known.
type Optimum struct {
	Value         float64 `json:"value"`
	Certificate   float64 `json:"certificate"`
	Attained      bool    `json:"attained"`
	Unique        bool    `json:"unique"`
	Floor         float64 `json:"floor"`          // the larger of the certificate and rounding in f
	DistanceFloor float64 `json:"distance_floor"` // the same for ‖x − x*‖; 0 unless Unique
	// Source is given or searched if the optimum is not certified. Certificate is then only an estimate.
	Source string `json:"source,omitempty"`
	// NoValue says that there is no f, so that the value, the certificate and the floor mean nothing.
	NoValue bool `json:"no_value,omitempty"`
}

// MarshalJSON writes null for the value if there is none.
func (o Optimum) MarshalJSON() ([]byte, error) {
	type fields Optimum
	value := &o.Value
	if o.NoValue {
		value = nil
	}
	return json.Marshal(struct {
		Value *float64 `json:"value"`
		fields
	}{value, fields(o)})
}

// Run describes one run: enough to draw its curves and their guides.
type Run struct {
	Name          string       `json:"name"`
	Method        string       `json:"method"`
	Status        string       `json:"status"`
	Reached       int          `json:"reached"` // iterations done
	Average       bool         `json:"average"`
	Tail          bool         `json:"tail,omitempty"` // the average is of the later half of the iterates
	Smoothing     string       `json:"smoothing,omitempty"`
	Continuation  bool         `json:"continuation,omitempty"`   // λ is lowered as the run goes
	StepRule      string       `json:"step_rule,omitempty"`      // 1/k, 2/(k+1), line-search or c/sqrt(k); "" if constant
	ParameterName string       `json:"parameter_name,omitempty"` // lambda, step or one of params
	Schedule      float64      `json:"schedule,omitempty"`       // c in λ = c·k^(−2/(m+2))
	Over          string       `json:"over,omitempty"`
	Nodes         string       `json:"nodes,omitempty"`
	Exponent      float64      `json:"exponent,omitempty"` // under auto, the one found
	ExponentStep  float64      `json:"exponent_step,omitempty"`
	Files         string       `json:"files,omitempty"` // a hash of its program or its iterates
	Failure       string       `json:"failure,omitempty"`
	Log           string       `json:"log,omitempty"`  // the file that holds Printed
	Printed       string       `json:"-"`              // the end of the output of a program that went wrong, which may be private
	Hint          string       `json:"hint,omitempty"` // on its step, if it ends above f(x₀)
	IteratesFile  string       `json:"iterates_file,omitempty"`
	Floors        []OrderFloor `json:"floors,omitempty"`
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
	Spoils    []Spoilt `json:"spoils"`
}

// Spoilt is the estimates at one parameter that read a diverged trajectory: those of an order and above.
type Spoilt struct {
	Parameter *float64 `json:"parameter,omitempty"`
	FromOrder int      `json:"from_order"`
}

// Diagnosis is how a run's plain sequence behaves, judged without the optimum.
type Diagnosis struct {
	Behaviour    string   `json:"behaviour"`
	Parameter    *float64 `json:"parameter,omitempty"` // of the sequence judged: the middle one of several
	Exponent     float64  `json:"exponent,omitempty"`
	ExponentStep float64  `json:"exponent_step,omitempty"`
	Advice       string   `json:"advice"` // drawn from the measured curves too; it may be empty
}

// Best says which estimate solution.csv holds.
type Best struct {
	Estimator string   `json:"estimator"`
	Order     int      `json:"order"`
	Parameter *float64 `json:"parameter,omitempty"`
	Repeat    int      `json:"repeat"`
	By        string   `json:"by"` // objective, risk or loo_loss; in format 1 also test_loss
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
