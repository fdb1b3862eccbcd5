// Package config turns YAML into a checked, complete description of an experiment.
//
// The types below are the one definition of the keys: their tags, which fields.go explains, drive reading, overrides,
// sweeps, writing and the schema. To add a key, add a field.
//
// Parse expands the YAML (tree.go), applies the overrides to that tree (override.go), and makes the names of files ready
// to open (paths.go). The tree, or each cell of its sweep, is then decoded into a Config (decode.go) and completed (complete.go).
package config

// Config is an experiment with its defaults filled in.
type Config struct {
	Title        string      `yaml:"title" doc:"Heads the figures and the report."`
	Seed         int64       `yaml:"seed" default:"1" doc:"Every random stream derives from it."`
	Repeats      int         `yaml:"repeats" default:"1" range:"[1,1e5]" doc:"Fresh samples for a run that draws them; fresh synthetic data for ridge."`
	Iterations   int         `yaml:"iterations" range:"[1,1e12]" doc:"Steps of each method. Default: the last of a list of checkpoints, or else 10000."`
	Checkpoints  Checkpoints `yaml:"checkpoints" default:"100" doc:"At most that many iterations are measured, spaced geometrically and through round values; or a list of them."`
	SaveIterates bool        `yaml:"save_iterates" doc:"Saves each run's estimates at the checkpoints as .npy."`
	Timed        bool        `yaml:"timed,omitempty" doc:"Runs one run at a time, and writes timings.csv."`
	Workdir      string      `yaml:"workdir,omitempty" is:"file" doc:"The folder in which commands run, and in which formulas load files. Default: the config's."`
	Data         Data        `yaml:"data,omitempty" doc:"A file or synthetic data. A problem of one's own need have none."`
	Problem      Problem     `yaml:"problem" is:"required" doc:"The objective."`
	Runs         []Run       `yaml:"runs" is:"required" items:"200" doc:"The methods to compare."`
	Expect       []Claim     `yaml:"expect,omitempty" doc:"Claims for richex check."`
	Figures      []Figure    `yaml:"figures,omitempty" json:",omitempty" items:"100" doc:"Figures of your own."`
	// Sweep is nil for a single experiment. Otherwise the other fields describe its first cell.
	Sweep *Sweep `yaml:"sweep,omitempty" json:"-" doc:"Keys such as problem.l1, each with its values: every combination is run. Keys joined by commas vary together."`

	// remarks are the lines of the comment that opens the file. A sweep's cells have none.
	remarks  []string
	formulas Formulas
	written  reader // knows the line of each key
}

// RunNames lists the runs' names in their order.
func (c *Config) RunNames() []string { return namesOf(c.Runs) }

// Claim is a statement about the curves that `richex check` tests.
type Claim struct {
	Claim   string   `yaml:"claim" is:"required" doc:"The claim in words."`
	Theory  string   `yaml:"theory,omitempty" doc:"What theory predicts, as text for the table."`
	Measure string   `yaml:"measure" default:"slope" oneof:"slope final lowest highest median" doc:"The number taken from the curve."`
	Of      Curve    `yaml:"of,flow" doc:"The curve."`
	Against *Curve   `yaml:"against,omitempty,flow" doc:"If set, the measure is of the first curve relative to this one."`
	X       string   `yaml:"x" oneof:"k gradients seconds parameter" doc:"The horizontal axis. Default: k, or parameter for a direct method."`
	Y       string   `yaml:"y" oneof:"quantities" doc:"The vertical axis. Default: gap, or distance if there is no objective."`
	From    *float64 `yaml:"from,omitempty" doc:"The least x that counts."`
	To      *float64 `yaml:"to,omitempty" doc:"The greatest x that counts."`
	AtLeast *float64 `yaml:"at_least,omitempty" doc:"The claim fails below this."`
	AtMost  *float64 `yaml:"at_most,omitempty" doc:"The claim fails above this."`
}

// Curve selects rows of the results.
type Curve struct {
	Run       string `yaml:"run" is:"short" doc:"A run's name. It may be left out if there is one run."`
	Estimator string `yaml:"estimator" oneof:"plain last estimators" doc:"Default: plain for order 0, or else the run's first estimator."`
	Order     int    `yaml:"order" range:"[0,1e9]" doc:"0 is the plain estimate."`
	Parameter string `yaml:"parameter,omitempty" doc:"best, schedule, or one of the values that the run lists."`
}
