package results

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Trouble names each run's failure or first divergence. It is nil if there is none.
// It may go into files that are shared, as it only names the logs of what programs printed.
func (s *Summary) Trouble() error {
	var faults []error
	for _, run := range s.Runs {
		var fault error
		switch {
		case run.Failure != "":
			fault = fmt.Errorf("run %q failed: %s", run.Name, run.Failure)
		case len(run.Divergences) > 0:
			fault = run.firstDivergence()
		}
		if fault != nil && run.Log != "" {
			fault = fmt.Errorf("%w. The end of its output is in %s", fault, run.Log)
		}
		faults = append(faults, fault)
	}
	return errors.Join(faults...)
}

func (run *Run) firstDivergence() error {
	first, where := run.Divergences[0], ""
	if first.Parameter != nil {
		where = fmt.Sprintf(" with %s %.3g", run.ParameterName, *first.Parameter)
	}
	if more := len(run.Divergences) - 1; more > 0 {
		where += fmt.Sprintf(" (and %d more of its trajectories)", more)
	}
	return fmt.Errorf("run %q diverged by iteration %d%s: %s", run.Name, first.K, where, first.Hint)
}

// Outputs quotes what the programs that went wrong printed. It is for the terminal alone.
func (s *Summary) Outputs(dir string) (quotes []string) {
	for _, run := range s.Runs {
		if run.Printed != "" {
			quote := fmt.Sprintf("The output of run %q, which is kept in %s, ends:\n%s", run.Name, filepath.Join(dir, run.Log), run.Printed)
			quotes = append(quotes, strings.ReplaceAll(quote, "\n", "\n    "))
		}
	}
	return quotes
}
