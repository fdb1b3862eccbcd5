package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"richex/internal/problems/measure"
	"richex/internal/results"
)

// A sweep's seeds are grouped as repeats are: they become the repeats of one Results.
// A seed is one repeat even if it has repeats of its own. Those share its data, so only seeds are independent.

// A Seed is what one seed adds to the pool.
type Seed struct {
	summary results.Summary
	runs    []seedRun // as in the summary
}

type seedRun struct {
	grid        []float64       // its parameters, increasing. A step such as 1/L is another number for each seed
	checkpoints [][]results.Row // each with one row for each estimate and parameter
	moments     []results.Moment
}

// SeedOf averages over a seed's own repeats. It keeps about mostRows rows, at evenly spread checkpoints and always the last.
func SeedOf(res *results.Results, mostRows int) Seed {
	seed := Seed{summary: res.Summary}
	seed.summary.Landscape, seed.summary.Curves = nil, nil
	runs := Arrange(res)
	rows := 0
	for _, run := range runs {
		seed.runs = append(seed.runs, seedRun{grid: run.grid(), checkpoints: run.meanRows()})
		for _, checkpoint := range seed.runs[len(seed.runs)-1].checkpoints {
			rows += len(checkpoint)
		}
	}
	stride := 1 + rows/(mostRows+1)
	for i := range seed.runs {
		seed.runs[i].thin(stride)
		for _, m := range res.Moments {
			if m.Run == runs[i].Name && seed.runs[i].at(m.K) != nil {
				seed.runs[i].moments = append(seed.runs[i].moments, m)
			}
		}
	}
	return seed
}

// grid is the Parameters, with those that diverged before they had a row.
func (r *Run) grid() []float64 {
	grid := slices.Clone(r.Parameters)
	for _, d := range r.Divergences {
		for _, spoilt := range d.Spoils {
			grid = append(grid, orElse(spoilt.Parameter, math.NaN()))
		}
	}
	slices.Sort(grid)
	return slices.CompactFunc(grid, sameNumber)
}

func sameNumber(a, b float64) bool { return cmp.Compare(a, b) == 0 }

// meanRows gives the mean over the repeats of each row, by checkpoint.
func (r *Run) meanRows() (checkpoints [][]results.Row) {
	byK := map[int][]results.Row{}
	for _, s := range r.Estimates {
		for cell := range s.cells() {
			mean := r.rows[cell[0]]
			for i, row := range cell[1:] {
				addToMean(&mean.Values, &r.rows[row].Values, i+2)
			}
			byK[mean.K] = append(byK[mean.K], mean)
		}
	}
	for _, k := range slices.Sorted(maps.Keys(byK)) {
		checkpoints = append(checkpoints, byK[k])
	}
	return checkpoints
}

// addToMean takes the n-th values into the mean of those before them.
func addToMean(mean, next *measure.Values, n int) {
	mean.Seconds += (next.Seconds - mean.Seconds) / float64(n)
	for _, q := range measure.Quantities {
		if q.Field != nil {
			*q.Field(mean) += (*q.Field(next) - *q.Field(mean)) / float64(n)
		}
	}
}

// thin counts from the first checkpoint, so that a seed which ends early keeps the same ones as the others.
func (r *seedRun) thin(stride int) {
	var kept [][]results.Row
	for i, checkpoint := range r.checkpoints {
		if (i+1)%stride == 0 || i == len(r.checkpoints)-1 {
			kept = append(kept, checkpoint)
		}
	}
	r.checkpoints = kept
}

// at gives the rows of a checkpoint, or nil.
func (r seedRun) at(k int) []results.Row {
	i, found := slices.BinarySearchFunc(r.checkpoints, k, func(rows []results.Row, k int) int { return rows[0].K - k })
	if !found {
		return nil
	}
	return r.checkpoints[i]
}

// lastK is -1 if the run has no row.
func (r seedRun) lastK() int {
	if len(r.checkpoints) == 0 {
		return -1
	}
	return r.checkpoints[len(r.checkpoints)-1][0].K
}

// equals reports whether two seeds gave the run the same errors, as they do if nothing in it is random.
func (r seedRun) equals(other seedRun) bool {
	sameRow := func(a, b results.Row) bool {
		return sameNumber(a.Objective, b.Objective) && sameNumber(a.Distance, b.Distance) && sameNumber(a.Seconds, b.Seconds)
	}
	return slices.EqualFunc(r.checkpoints, other.checkpoints, func(a, b []results.Row) bool {
		return slices.EqualFunc(a, b, sameRow)
	})
}

// PoolSeeds joins seeds of one config. The result has the closing table, but no solutions and no iterates.
func PoolSeeds(seeds []Seed) *results.Results {
	pooled := &results.Results{Summary: seeds[0].summary}
	summary := &pooled.Summary
	summary.Runs, summary.Optima = slices.Clone(summary.Runs), nil
	var startGaps, startDistances []float64
	for _, seed := range seeds {
		for _, optimum := range append([]results.Optimum{seed.summary.Optimum}, seed.summary.Optima...) {
			summary.Optimum.Certificate = max(summary.Optimum.Certificate, optimum.Certificate)
			summary.Optimum.Floor = max(summary.Optimum.Floor, optimum.Floor)
			summary.Optimum.DistanceFloor = max(summary.Optimum.DistanceFloor, optimum.DistanceFloor)
		}
		startGaps = append(startGaps, orElse(seed.summary.StartGap, math.NaN()))
		startDistances = append(startDistances, orElse(seed.summary.StartDistance, math.NaN()))
	}
	summary.StartGap, summary.StartDistance = results.Known(SpreadOf(startGaps).Mean), results.Known(SpreadOf(startDistances).Mean)
	for i := range summary.Runs {
		poolRun(pooled, i, seeds)
	}
	summary.Status, summary.Rows = results.StatusOf(summary.Runs), len(pooled.Rows)
	summary.Curves = Summarise(pooled)
	return pooled
}

// poolRun adds the rows, the divergences and the moments of the run with that index.
func poolRun(pooled *results.Results, index int, seeds []Seed) {
	if !slices.ContainsFunc(seeds, func(seed Seed) bool { return !seed.runs[index].equals(seeds[0].runs[index]) }) {
		seeds = seeds[:1] // it is not repeated, as its repeats would not differ
	}
	grid := poolGrids(seeds, index)
	longest := slices.MaxFunc(seeds, func(a, b Seed) int { return a.runs[index].lastK() - b.runs[index].lastK() })
	for _, checkpoint := range longest.runs[index].checkpoints {
		k := checkpoint[0].K
		// Seeds of another release have other checkpoints, and the mean of only some seeds would be a spike.
		passesOver := func(seed Seed) bool { return k < seed.runs[index].lastK() && seed.runs[index].at(k) == nil }
		if slices.ContainsFunc(seeds, passesOver) {
			continue
		}
		for repeat, seed := range seeds {
			run := seed.runs[index]
			rows := run.at(k)
			if k > run.lastK() && seed.summary.Runs[index].Status == results.Stopped { // it stays where it stopped
				rows = run.at(run.lastK())
			}
			for _, row := range rows {
				row.Repeat, row.K, row.Parameter = repeat, k, grid.of(run, row.Parameter)
				pooled.Rows = append(pooled.Rows, row)
			}
		}
	}
	description := &pooled.Summary.Runs[index]
	*description = longest.summary.Runs[index]
	description.Divergences, description.Diagnosis, description.Best = nil, nil, nil
	for repeat, seed := range seeds {
		for _, d := range seed.summary.Runs[index].Divergences {
			d.Repeat, d.Spoils = repeat, slices.Clone(d.Spoils)
			for i, spoilt := range d.Spoils {
				d.Spoils[i].Parameter = results.Known(grid.of(seed.runs[index], orElse(spoilt.Parameter, math.NaN())))
			}
			description.Divergences = append(description.Divergences, d)
		}
		if seed.summary.Runs[index].Status == results.Diverged {
			description.Status = results.Diverged
		}
	}
	slices.SortStableFunc(description.Divergences, func(a, b results.Divergence) int { return a.K - b.K })
	pooled.Moments = append(pooled.Moments, poolMoments(seeds, index, grid)...)
}

// A pooledGrid has, for each place in a run's grid, the median of the seeds' parameters.
type pooledGrid []float64

func poolGrids(seeds []Seed, index int) (grid pooledGrid) {
	var places [][]float64
	for _, seed := range seeds {
		for i, parameter := range seed.runs[index].grid {
			if i == len(places) {
				places = append(places, nil)
			}
			places[i] = append(places[i], parameter)
		}
	}
	for _, parameters := range places {
		grid = append(grid, Median(parameters))
	}
	return grid
}

// of gives the parameter that stands for one of a seed's.
func (g pooledGrid) of(run seedRun, parameter float64) float64 {
	place, _ := slices.BinarySearch(run.grid, parameter)
	return g[place]
}

// poolMoments gives the mean bias and variance of the estimates that have them in every seed.
// Their Repeats stay those of one seed, since a mean of squares keeps what noise adds to each.
func poolMoments(seeds []Seed, index int, grid pooledGrid) (pooled []results.Moment) {
	type key struct {
		estimator       string
		order, k, place int
	}
	places, counts := map[key]int{}, []int{}
	for _, seed := range seeds {
		run := seed.runs[index]
		for _, m := range run.moments {
			place, _ := slices.BinarySearch(run.grid, m.Parameter)
			id := key{m.Estimator, m.Order, m.K, place}
			if _, known := places[id]; !known {
				m.Parameter, places[id] = grid[place], len(pooled)
				pooled, counts = append(pooled, m), append(counts, 0)
			}
			i := places[id]
			counts[i]++
			pooled[i].Bias += (m.Bias - pooled[i].Bias) / float64(counts[i])
			pooled[i].Variance += (m.Variance - pooled[i].Variance) / float64(counts[i])
		}
	}
	whole := pooled[:0]
	for i, m := range pooled {
		if counts[i] == len(seeds) {
			whole = append(whole, m)
		}
	}
	return whole
}

// Finals gives, for each of the summary's curves, the last value of the quantity that judges it in every repeat.
func Finals(res *results.Results) [][]float64 {
	runs, finals := Arrange(res), make([][]float64, len(res.Summary.Curves))
	for i, c := range res.Summary.Curves {
		run := slices.IndexFunc(runs, func(r *Run) bool { return r.Name == c.Run })
		if c.Final == nil || run < 0 || Quantity(c.By).Definition() == nil || runs[run].Estimate(c.Estimator, c.Order) == nil {
			continue
		}
		s := runs[run].Estimate(c.Estimator, c.Order)
		if end := s.Line(K, Quantity(c.By), At(orElse(c.Parameter, math.NaN()))).Last(); end != nil {
			finals[i] = s.appendValues(nil, *end, Quantity(c.By))
		}
	}
	return finals
}

// FinalBound is UpperBound if a curve's final value is only the floor.
func FinalBound(c results.Curve) Bound {
	if c.Status == results.AtFloor || c.Status == results.Unresolved {
		return UpperBound
	}
	return ""
}
