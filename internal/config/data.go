package config

import (
	"cmp"
	"slices"
)

// Data says where the rows come from and how they are prepared. Paths are ready to open.
type Data struct {
	File         string     `yaml:"file,omitempty" is:"short file" doc:"CSV, TSV, LIBSVM, ARFF, Parquet, JSON Lines, .npy or .npz, also as .gz, .bz2 or .xz; relative to the config."`
	Header       *bool      `yaml:"header,omitempty" doc:"Whether a table's first row holds names. Default: told from the content."`
	Encoding     string     `yaml:"encoding,omitempty" doc:"Of the text, such as latin1. Default: UTF-8."`
	Target       string     `yaml:"target,omitempty" doc:"The column to predict: a name or a 1-based number. Default: the last."`
	Positive     string     `yaml:"positive,omitempty" doc:"The label of class +1. Default: the larger of two."`
	Ignore       []string   `yaml:"ignore,omitempty,flow" doc:"Columns to leave out."`
	Categorical  []string   `yaml:"categorical,omitempty,flow" doc:"Columns to turn into one 0/1 column for each value."`
	Missing      string     `yaml:"missing" default:"refuse" oneof:"refuse drop" doc:"What to do with incomplete rows."`
	Scale        string     `yaml:"scale" default:"none" oneof:"none standard max-abs" doc:"standard gives mean 0 and variance 1; max-abs keeps sparsity."`
	BiasColumn   bool       `yaml:"bias_column" doc:"Appends a column of ones after scaling."`
	TestFraction float64    `yaml:"test_fraction" range:"[0,1)" doc:"A seeded random share of the rows to hold out."`
	TestFile     string     `yaml:"test_file,omitempty" is:"file" doc:"Held-out rows, in a file of their own."`
	Synthetic    *Synthetic `yaml:"synthetic,omitempty,flow" doc:"Gaussian data with a planted signal."`
}

// IsZero reports whether there is no data.
func (d Data) IsZero() bool { return d.File == "" && d.Synthetic == nil }

// Files lists the files that the data comes from.
func (d Data) Files() []string {
	return slices.DeleteFunc([]string{d.File, d.TestFile}, func(name string) bool { return name == "" })
}

// Synthetic describes generated data.
type Synthetic struct {
	Samples     int     `yaml:"samples" default:"100" range:"[1,2^30]" doc:"Rows."`
	Features    int     `yaml:"features" default:"100" range:"[1,2^27]" doc:"Columns."`
	Classes     int     `yaml:"classes,omitempty" range:"[2,1000]" doc:"For softmax and max-margin. Default: 3, or the size of a matrix of costs."`
	Nonzeros    int     `yaml:"nonzeros" range:"[1,2^27]" doc:"Coordinates that carry signal. Default: all."`
	Decay       float64 `yaml:"decay" default:"1" range:"[0,20]" doc:"Column j has variance j^-decay."`
	Signal      float64 `yaml:"signal" default:"1" range:"[0,1e50]" doc:"The standard deviation of the true score."`
	SignalDecay float64 `yaml:"signal_decay" range:"[0,20]" doc:"True weight j is scaled by j^-signal_decay."`
	Noise       float64 `yaml:"noise" default:"0.5" range:"[0,1e50]" doc:"The standard deviation of the noise on a regression target."`
}

func (r *reader) completeData(d *Data) {
	if !r.given("data") || !r.sound("data") {
		return
	}
	if d.TestFile != "" && d.TestFraction > 0 {
		r.refuse("data.test_file", "test_fraction is set too; keep one")
	}
	switch s := d.Synthetic; {
	case s == nil && d.File == "":
		r.refuse("data", "needs `file: PATH` or `synthetic: {samples: 100, features: 100}`")
	case s == nil:
	case d.File != "":
		r.refuse("data", "has both file and synthetic; keep one")
	case s.Nonzeros > s.Features:
		r.refuse("data.synthetic.nonzeros", "%d is more than the %d features", s.Nonzeros, s.Features)
	case d.Target != "" || d.Positive != "" || len(d.Ignore) > 0 || d.TestFile != "":
		r.refuse("data", "target, positive, ignore and test_file describe a file; leave them out with synthetic")
	case d.Header != nil || d.Encoding != "" || len(d.Categorical) > 0:
		r.refuse("data", "header, encoding and categorical describe a file; leave them out with synthetic")
	default:
		s.Nonzeros = cmp.Or(s.Nonzeros, s.Features)
	}
}
