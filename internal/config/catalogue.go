package config

import "slices"

// Catalogue is the names that a config may use, and which of them fit together.
type Catalogue struct {
	Losses     []Loss
	Methods    []Method
	Sets       []string
	Smoothings []string
	Estimators []string
	Quantities []string
	// Own describes a run that brings its own method, or says what is wrong with it.
	Own func(*Config, *Run) (Method, *Flaw)
	// Formulas does the same for a problem that has any.
	Formulas func(*Config) (Formulas, *Flaw)

	saved bool
}

// ForSaved is the catalogue for a config that lies beside its results. Such a config is not refused for a key without effect.
func (cat Catalogue) ForSaved() Catalogue {
	cat.saved = true
	return cat
}

// A Flaw is a fault that a method finds in a run.
type Flaw struct {
	Key  string
	Line int // inside a formula, from 1; or 0
	Text string
}

// Loss is what validation knows of a loss.
type Loss struct {
	Name       string
	Smooth     bool
	Multiclass bool // it takes a score for each class
	Costs      bool // it reads problem.costs
}

// Method is what validation knows of a method.
type Method struct {
	Name string
	// Keys are the run keys that it reads, among those that are tagged methodical.
	Keys []string
	// Params are its own constants, with their defaults.
	Params map[string]float64
	// ReadsName reports whether its formula reads a name. It is nil unless the run wrote the formula.
	ReadsName func(name string) bool
	// DefaultStep is the step of a run that gives none. The run's other keys are complete.
	DefaultStep func(*Run, Problem) Step
	Batch       int      // the default; 0 for all rows
	Seeded      bool     // it draws samples of its own from a seed
	Draws       bool     // it draws random numbers, even if it takes the rows in turn
	OwnLambda   bool     // it reads lambda without smoothing
	StepRules   []string // if any, the only steps that it takes
	Decaying    bool     // it takes steps c/sqrt(k)
	Kinks       bool     // it takes a non-smooth loss without smoothing
	OnlyLoss    string   // if set, the only loss that it takes
	L1          bool     // it takes an l1 term
	Set         bool     // it takes a constraint
	NeedsSet    bool
	Direct      bool // it does not iterate, and needs lambda
}

// names resolves the words of a oneof tag: each is a name, or stands for one of the catalogue's lists.
func (cat Catalogue) names(words []string) (names []string) {
	for _, word := range words {
		switch word {
		case "losses":
			for _, loss := range cat.Losses {
				names = append(names, loss.Name)
			}
		case "methods":
			names = append(names, cat.methodsThat(func(Method) bool { return true })...)
		case "sets":
			names = append(names, cat.Sets...)
		case "smoothings":
			names = append(names, cat.Smoothings...)
		case "estimators":
			names = append(names, cat.Estimators...)
		case "quantities":
			names = append(names, cat.Quantities...)
		default:
			names = append(names, word)
		}
	}
	return names
}

func (cat Catalogue) methodsThat(fits func(Method) bool) (names []string) {
	for _, method := range cat.Methods {
		if fits(method) {
			names = append(names, method.Name)
		}
	}
	return names
}

// method takes a name that has been checked.
func (cat Catalogue) method(name string) Method {
	return cat.Methods[slices.IndexFunc(cat.Methods, func(m Method) bool { return m.Name == name })]
}

func (cat Catalogue) loss(name string) Loss {
	if i := slices.IndexFunc(cat.Losses, func(l Loss) bool { return l.Name == name }); i >= 0 {
		return cat.Losses[i]
	}
	return Loss{}
}

// smooth reports whether a problem has no kinks in its loss. An objective of one's own counts as smooth.
func (cat Catalogue) smooth(p Problem) bool { return p.IsOwn() || cat.loss(p.Loss).Smooth }

func (m Method) reads(key string) bool { return slices.Contains(m.Keys, key) }

func (cat Catalogue) stepRules() (rules []string) {
	for _, method := range cat.Methods {
		rules = append(rules, method.StepRules...)
	}
	return rules
}
