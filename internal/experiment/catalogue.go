package experiment

import (
	"fmt"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/extrap"
	"richex/internal/problems"
	"richex/internal/problems/measure"
)

// Catalogue lists what configs may name.
func Catalogue() config.Catalogue {
	cat := config.Catalogue{Estimators: extrap.EstimatorNames(), Quantities: measure.Drawn(), Own: describeOwn, Formulas: describeFormulas}
	for _, loss := range problems.AllLosses() {
		_, smooth := loss.(problems.Curved)
		_, costs := loss.(problems.MaxMargin)
		cat.Losses = append(cat.Losses, config.Loss{
			Name: loss.Name(), Smooth: smooth, Multiclass: problems.IsMulticlass(loss), Costs: costs,
		})
	}
	for _, method := range algos.Methods {
		cat.Methods = append(cat.Methods, method.Method)
	}
	for _, set := range problems.Sets(1) {
		cat.Sets = append(cat.Sets, set.Name())
	}
	for _, smoothing := range problems.Smoothings {
		cat.Smoothings = append(cat.Smoothings, smoothing.Name)
	}
	return cat
}

func describeOwn(cfg *config.Config, run *config.Run) (config.Method, *config.Flaw) {
	method, flaw := algos.Of(cfg, run)
	if flaw != nil {
		return config.Method{}, flaw
	}
	return method.Method, nil
}

func describeFormulas(cfg *config.Config) (config.Formulas, *config.Flaw) {
	formulas, flaw := problems.ParseFormulas(cfg)
	if flaw != nil {
		return config.Formulas{}, flaw
	}
	return formulas.Formulas, nil
}

// The lookups below cannot miss, because the config was checked against the Catalogue.

func methodOf(cfg *config.Config, run *config.Run) *algos.Method {
	method, _ := algos.Of(cfg, run)
	return method
}

// lossOf returns the problem's loss. A matrix of costs must have a row for each class of the data.
func lossOf(p config.Problem, classes []string) (problems.Loss, error) {
	switch costs := p.Costs; {
	case costs.Name == config.CostsOrdinal:
		return problems.MaxMargin{Costs: problems.OrdinalCosts(len(classes))}, nil
	case costs.Matrix == nil:
		return problems.LossNamed(p.Loss), nil
	case len(costs.Matrix) != len(classes):
		names := table.List(len(classes), func(i int) string { return table.Quote(classes[i]) })
		return nil, fmt.Errorf("problem.costs has %d rows, and the data %d classes; "+
			"give a row and a column for each of %s",
			len(costs.Matrix), len(classes), names)
	}
	return problems.MaxMargin{Costs: p.Costs.Matrix}, nil
}

func setOf(c *config.Constraint) problems.Set {
	if c == nil {
		return nil
	}
	sets := problems.Sets(c.Radius)
	return sets[slices.IndexFunc(sets, func(s problems.Set) bool { return s.Name() == c.Set })]
}
