package algos

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"richex/internal/config"
)

//go:embed baselines.yaml
var baselinesFile []byte

// A Baseline is an entry of baselines.yaml, which explains the keys.
type Baseline struct {
	Name, About   string
	Start, Update string
	Params        map[string]float64
	Step          string
	SampledStep   string `yaml:"sampled_step"`
	Batch         int
	Kinks         bool
	L1InGrad      bool `yaml:"l1_in_grad"`
}

// Baselines lists the methods that are only formulas.
var Baselines = func() (list []Baseline) {
	if err := yaml.Unmarshal(baselinesFile, &list); err != nil {
		panic(err)
	}
	return list
}()

func baselines() (methods []*Method) {
	rates := map[string]func(Regime) Rate{"gradient": gradientRate, "accelerated": acceleratedRate, "subgradient": subgradientRate}
	for _, b := range Baselines {
		m := b.method()
		m.Rate = rates[b.Name]
		methods = append(methods, m)
	}
	return methods
}

func (b Baseline) method() *Method {
	it := builtIn(b.Start, b.Update, slices.Sorted(maps.Keys(b.Params)))
	it.l1InGrad = b.L1InGrad
	m := it.method()
	m.Name, m.Params, m.Batch, m.Kinks = b.Name, b.Params, b.Batch, b.Kinks
	m.KeepsZeros = true // the tests hold each to this
	if len(b.Params) > 0 {
		m.Keys = append(m.Keys, "params")
	}
	if b.SampledStep != "" {
		m.Keys = append(m.Keys, samplingKeys...)
	}
	if !b.L1InGrad {
		m.Keys = append(m.Keys, smoothingKeys...)
	}
	m.DefaultStep = func(run *config.Run, _ config.Problem) config.Step {
		text := b.Step
		if run.Batch > 0 && b.SampledStep != "" {
			text = b.SampledStep
		}
		factor, unit, _ := strings.Cut(text, "/")
		value, _ := strconv.ParseFloat(factor, 64) // the tests run every method with its default
		return shared(config.Step{Factor: value, Unit: unit}, run)
	}
	return m
}

// gradientRate: near a smooth minimum the average is off by Δ/k. With smoothing, the error λ^(m+1) + 1/(λk) is least at this rate.
func gradientRate(r Regime) Rate {
	averaged := !r.AgainstKnob && r.Average && r.Interior && !r.Smoothed && r.Order == 0
	switch {
	case averaged && r.Quantity == "distance":
		return exactly(-1)
	case averaged && r.Quantity == "gap":
		return exactly(-2)
	case r.gapOfIterates() && r.tunesSmoothing():
		return Rate{-(r.Order + 1), r.Order + 2, true}
	}
	return Rate{}
}

// acceleratedRate: with smoothing, the error λ^(m+1) + 1/(λk²) is least at this rate.
func acceleratedRate(r Regime) Rate {
	switch {
	case !r.gapOfIterates():
	case r.tunesSmoothing():
		return Rate{-2 * (r.Order + 1), r.Order + 2, true}
	case r.Order == 0 && !r.Smoothed:
		return Rate{-2, 1, true}
	}
	return Rate{}
}

func subgradientRate(r Regime) Rate {
	if r.gapOfIterates() && r.Order == 0 {
		return Rate{-1, 2, true}
	}
	return Rate{}
}
