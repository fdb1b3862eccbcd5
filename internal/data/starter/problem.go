package starter

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"richex/internal/config"
	"richex/internal/problems"
)

// rowsPerClass is the fewest rows, on average, at which whole numbers are taken for classes.
const rowsPerClass = 5

var className = regexp.MustCompile(`(?i)^(class|label|digit|category|species)$`)

// checkProblem refuses a loss or a weight that no config could take, and spells the loss as the config does.
func checkProblem(p *config.Problem) error {
	if !(p.L1 >= 0 && p.L1 <= 1e100) {
		return fmt.Errorf("--l1 is %v; give a weight from 0 to 1e100", p.L1)
	}
	given := p.Loss
	p.Loss = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(given)), "_", "-")
	if given != "" && problems.LossNamed(p.Loss) == nil {
		return fmt.Errorf("--loss %q is unknown; use one of %s, or write your own as `richex init objective` shows", given, strings.Join(LossNames(), ", "))
	}
	return nil
}

// LossNames lists the losses that can be asked for.
func LossNames() (names []string) {
	for _, loss := range problems.AllLosses() {
		names = append(names, loss.Name())
	}
	return names
}

// chooseLoss settles the loss unless it is given, and for a loss of two classes which one stands against the rest.
func (p *Plan) chooseLoss() {
	classes := p.Survey.Words || p.Survey.Labels == 2 || p.declaredClasses
	switch {
	case p.Problem.Loss != "":
	case !classes && p.numbersAreClasses():
		p.Problem.Loss = problems.Softmax{}.Name()
		p.Notes.Addf("The target's numbers are taken for classes; for a quantity, give init --loss squared.")
	case !classes:
		p.Problem.Loss = problems.Squared{}.Name()
	case p.Survey.Labels == 2 || p.Survey.Labels > config.MaxClasses:
		p.Problem.Loss = problems.Logistic{}.Name()
	default:
		p.Problem.Loss = problems.Softmax{}.Name()
	}
	if loss := p.loss(); loss.Classifies() && !problems.IsMulticlass(loss) && p.Survey.Labels > 2 {
		p.Data.Positive = p.Survey.Commonest
	}
}

// numbersAreClasses holds for a few whole numbers that count from about 0, or that lie in a column named for classes.
func (p *Plan) numbersAreClasses() bool {
	s := p.Survey
	if !s.Whole || s.Rows < rowsPerClass*s.Labels || s.Labels > config.MaxClasses {
		return false
	}
	return className.MatchString(p.Data.Target) || math.Abs(s.Lowest) <= 1 && s.Highest <= mostClasses
}

func (p *Plan) loss() problems.Loss { return problems.LossNamed(p.Problem.Loss) }

// Smooth reports whether the problem has neither a kinked loss nor an l1 term.
func (p *Plan) Smooth() bool {
	_, curved := p.loss().(problems.Curved)
	return curved && p.Problem.L1 == 0
}

// Title names the model.
func (p *Plan) Title() string {
	titles := map[string]string{
		"squared": "Least squares", "logistic": "Logistic regression", "softmax": "Softmax regression",
		"hinge": "A support vector machine", "absolute": "Least absolute deviations",
	}
	title, known := titles[p.Problem.Loss]
	switch {
	case p.Problem.Loss == "squared" && p.Problem.L1 > 0:
		return "The Lasso"
	case !known:
		return "The " + p.Problem.Loss + " loss"
	}
	return title
}

// Classifies reports whether the loss takes the target for a class.
func (p *Plan) Classifies() bool { return p.loss().Classifies() }
