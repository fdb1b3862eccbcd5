package experiment

import (
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/problems"
)

// Catalogue lists what configs may name.
func Catalogue() config.Catalogue {
	cat := config.Catalogue{Estimators: []string{extrap.Richardson}}
	for _, loss := range problems.Losses {
		_, smooth := loss.(problems.Smooth)
		cat.Losses = append(cat.Losses, config.Loss{Name: loss.Name(), Smooth: smooth})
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
	for _, estimator := range extrap.Estimators {
		cat.Estimators = append(cat.Estimators, estimator.Name)
	}
	return cat
}

// The lookups below take names from a config that was checked against the Catalogue.

func lossNamed(name string) problems.Loss {
	return problems.Losses[slices.IndexFunc(problems.Losses, func(l problems.Loss) bool { return l.Name() == name })]
}

func methodNamed(name string) *algos.Method {
	return algos.Methods[slices.IndexFunc(algos.Methods, func(m *algos.Method) bool { return m.Name == name })]
}

func setOf(c *config.Constraint) problems.Set {
	if c == nil {
		return nil
	}
	sets := problems.Sets(c.Radius)
	return sets[slices.IndexFunc(sets, func(s problems.Set) bool { return s.Name() == c.Set })]
}
