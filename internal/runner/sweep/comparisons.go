package sweep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// mostFacets is the most figures of one kind that are drawn unasked: one for each combination of the other keys.
const mostFacets = 8

// figures lists what the sweep shows: the config's own figures for each setting, and then the usual ones.
// The options are not yet applied to them.
func (o *Overview) figures(ctx context.Context, opts plotting.Options, pool *parallel.Pool) (own, usual []chart.Figure, err error) {
	var runs []string
	var orders []int
	for _, s := range o.settings {
		for _, c := range s.summary.Curves {
			runs, orders = append(runs, c.Run), append(orders, c.Order)
		}
	}
	if err := opts.CheckChoice(runs, orders); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", o.Dir, err)
	}
	asked := opts.X != "" || opts.Y != "" || opts.Figures != nil
	settings := o.settings
	if !asked {
		usual, settings = o.againstKeys(opts), someOf(settings)
	}
	if o.seeds == nil {
		settings = nil // each cell has its own figures
	}
	var curves []chart.Figure
	for _, s := range settings {
		source, err := o.source(ctx, s, pool)
		if err != nil {
			return nil, nil, err
		}
		composed, others, err := plotting.SettingFigures(source, opts, len(o.settings) > 1)
		if err != nil && len(opts.Runs)+len(opts.Orders) == 0 { // else the runs or orders asked for are in other settings
			return nil, nil, err
		}
		keys := slices.Concat(o.axes...)
		own = append(own, o.nameAt(composed, s.values, keys)...)
		curves = append(curves, o.nameAt(others, s.values, keys)...)
	}
	if len(o.axes) == 0 { // with only the seed swept, the pooled curves matter most
		return own, append(curves, usual...), nil
	}
	return own, append(usual, curves...), nil
}

// someOf picks at most mostFacets, evenly from the first to the last.
func someOf[T any](all []T) (some []T) {
	if len(all) <= mostFacets {
		return all
	}
	for i := range mostFacets {
		some = append(some, all[i*(len(all)-1)/(mostFacets-1)])
	}
	return some
}

// figureWords gives the sweep's keys and values as they stand in the names of its figures.
// Unlike those of its cells, these need not outlast a change to the sweep, so they have a hash only where two collide.
func (o *Overview) figureWords() func(string) string {
	var words []string
	for _, key := range o.Config.Sweep.Keys() {
		words = append(words, keyWord(key))
	}
	for _, s := range o.settings {
		words = append(words, s.values...)
	}
	names := results.FileNames(words)
	return func(word string) string { return names[word] }
}

// nameAt names figures after the values that some keys have in them, and adds the sweep's warning.
func (o *Overview) nameAt(figures []chart.Figure, values []string, keys []int) []chart.Figure {
	names, values := pick(o.Config.Sweep.Keys(), keys), pick(values, keys)
	fileName := o.figureWords()
	var pairs []string
	for i, name := range names {
		pairs = append(pairs, name+" = "+plotting.Brief(values[i]))
	}
	for i := range figures {
		f := &figures[i]
		if len(keys) > 0 {
			f.Name += "-at-" + nameOf(names, values, fileName)
			f.Subtitle = strings.TrimSuffix(strings.Join(pairs, ", ")+"; "+f.Subtitle, "; ")
		}
		f.Warning = strings.Trim(o.warning()+"; "+f.Warning, "; ")
	}
	return figures
}

// againstKeys draws the gain and the final values against each key, or against the seed if no other is swept.
func (o *Overview) againstKeys(opts plotting.Options) (figures []chart.Figure) {
	fileName := o.figureWords()
	draw := func(axis []int, ticks []plotting.Tick) []chart.Figure {
		keys := pick(o.Config.Sweep.Keys(), axis)
		drawn := plotting.Across(keys, ticks, opts)
		for i := range drawn {
			drawn[i].Name, drawn[i].Title = drawn[i].Name+"-vs-"+safe(keyWord(keys[0]), fileName), o.Config.Title
		}
		return drawn
	}
	if len(o.axes) == 0 && len(o.bySeed) > 0 {
		return o.nameAt(draw(o.seeds, o.bySeed), nil, nil)
	}
	for i, axis := range o.axes {
		others := slices.Concat(slices.Delete(slices.Clone(o.axes), i, i+1)...)
		for _, facet := range someOf(o.facets(others)) {
			var ticks []plotting.Tick
			for _, s := range facet {
				ticks = append(ticks, plotting.Tick{Values: pick(s.values, axis), Summary: s.summary, Finals: s.finals})
			}
			figures = append(figures, o.nameAt(draw(axis, ticks), facet[0].values, others)...)
		}
	}
	return figures
}

// facets groups the settings by the values of some keys, in order of appearance.
func (o *Overview) facets(keys []int) (facets [][]*setting) {
	places := map[string]int{}
	for _, s := range o.settings {
		name := joinedValues(s.values, keys)
		if _, known := places[name]; !known {
			places[name] = len(facets)
			facets = append(facets, nil)
		}
		facets[places[name]] = append(facets[places[name]], s)
	}
	return facets
}
