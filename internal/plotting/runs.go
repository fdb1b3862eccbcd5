package plotting

import (
	"fmt"
	"reflect"
	"slices"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/results"
)

// A Source is an experiment's results, with the name that tells it from others on the same figure.
type Source struct {
	Name    string
	Dir     string
	Results *results.Results
	Config  *config.Config
	Seeds   bool // its repeats are a sweep's seeds
}

// A run is a run that was chosen for drawing.
type run struct {
	*analysis.Run
	res       *results.Results
	label     string
	fileName  string               // its label, as it stands in the names of files
	seeds     bool                 // as in its Source
	estimates []*analysis.Estimate // those of the orders chosen
}

// labelOf names one of the source's runs.
func (s Source) labelOf(name string) string {
	if s.Name == "" || s.Name == name {
		return name
	}
	return s.Name + ": " + name
}

// RunsOf lists the runs under each name by which a figure may choose them.
func RunsOf(sources []Source) (runs []config.Run) {
	for _, source := range sources {
		for _, r := range source.Config.Runs {
			runs = append(runs, r)
			if label := source.labelOf(r.Name); label != r.Name {
				r.Name = label
				runs = append(runs, r)
			}
		}
	}
	return runs
}

// choose keeps the runs and orders that the options name.
func choose(sources []Source, opts Options) (runs []run, err error) {
	var names, labels []string
	var orders []int
	for _, source := range sources {
		for _, r := range analysis.Arrange(source.Results) {
			names, labels = append(names, r.Name), append(labels, source.labelOf(r.Name))
			if !chosen(opts.Runs, r.Name) {
				continue
			}
			kept := run{Run: r, res: source.Results, label: source.labelOf(r.Name), seeds: source.Seeds}
			for _, e := range r.Estimates {
				orders = append(orders, e.Order)
				if r.Over == "" || chosen(opts.Orders, e.Order) {
					kept.estimates = append(kept.estimates, e)
				}
			}
			runs = append(runs, kept)
		}
	}
	fileNames := results.FileNames(labels) // of all, so that a name does not depend on the choice
	for i := range runs {
		runs[i].fileName = fileNames[runs[i].label]
	}
	return runs, opts.CheckChoice(names, orders)
}

func (r run) named(name string) bool { return name == r.Name || name == r.label }

func (r run) extrapolates() bool { return r.Over != "" }

// curves are the estimates that are drawn unasked. In a grid, an average's last iterate only crowds them.
func (r run) curves() []*analysis.Estimate {
	return slices.DeleteFunc(slices.Clone(r.estimates), func(e *analysis.Estimate) bool {
		return e.Estimator == results.Last && r.Grid()
	})
}

// schedules reports whether the practical schedule for λ can be read off the run's grid.
func (r run) schedules() bool { return r.Smoothing != "" && r.Grid() && r.ParameterName == "lambda" }

// Mismatch says how the sources' objectives differ, or is "" if they have the same.
func Mismatch(sources []Source) string {
	first := sources[0]
	for _, source := range sources[1:] {
		var difference string
		switch {
		case !reflect.DeepEqual(source.Config.Problem, first.Config.Problem):
			difference = "problems"
		case source.Results.Summary.Data.Hash != first.Results.Summary.Data.Hash:
			difference = "data"
		default:
			continue
		}
		return fmt.Sprintf("The objectives differ: %s and %s have different %s, and each gap is to its own optimum.",
			first.Name, source.Name, difference)
	}
	return ""
}
