package config

// Catalogue is the names that a config may use, and which of them fit together.
type Catalogue struct {
	Losses     []Loss
	Methods    []Method
	Sets       []string
	Smoothings []string
	Estimators []string
}

// Loss is what validation knows of a loss.
type Loss struct {
	Name   string
	Smooth bool
}

// Method is what validation knows of a method.
type Method struct {
	Name string
	// Keys are the run keys that it reads, among step, average, smoothing, lambda, schedule, batch and sampling.
	Keys        []string
	DefaultStep string
	StepRules   []string // if any, the only steps that it takes
	Decaying    bool     // it takes steps c/sqrt(k)
	Kinks       bool     // it takes a non-smooth loss without smoothing
	OnlyLoss    string   // if set, the only loss that it takes
	L1          bool     // it takes an l1 term
	Set         bool     // it takes a constraint
	NeedsSet    bool
	Direct      bool // it does not iterate, and needs lambda
}
