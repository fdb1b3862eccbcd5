package analysis

import (
	"math"
	"slices"

	"richex/internal/results"
)

// leastEffect is the least ratio of errors or of costs that counts as a difference.
// It is about the spacing of the default checkpoints, below which two arrivals cannot be told apart.
const leastEffect = 1.1

// widestBracket is the factor within which the checkpoints must place a speed-up that may lie on either side of 1.
// The default checkpoints do, after the first few iterations.
const widestBracket = 2

// A contest is an extrapolated estimate and the plain one of its run, each with its line along the cost.
type contest struct {
	estimate, base *Estimate
	line, plain    Line
	by             Quantity
}

// WithEffects is the summary of saved results. If they were saved before effects were judged, its curves get them now.
func WithEffects(res *results.Results) *results.Summary {
	summary := res.Summary
	if !slices.ContainsFunc(summary.Curves, func(c results.Curve) bool { return extrapolated(c.Estimator) }) ||
		slices.ContainsFunc(summary.Curves, func(c results.Curve) bool { return c.Effect != "" }) {
		return &summary
	}
	judged := Summarise(res)
	summary.Curves = slices.Clone(summary.Curves)
	for i := range summary.Curves {
		c := &summary.Curves[i]
		j := slices.IndexFunc(judged, func(other results.Curve) bool {
			return other.Run == c.Run && other.Estimator == c.Estimator && other.Order == c.Order && other.By == c.By
		})
		if j >= 0 {
			c.Effect, c.Speedup, c.EqualCostGain = judged[j].Effect, judged[j].Speedup, judged[j].EqualCostGain
		} else if c.Gain != nil { // in format 1, ridge was judged by its held-out loss
			c.Effect = direction(*c.Gain)
		}
	}
	return &summary
}

// judge sets the curve's Effect, and the Speedup or the EqualCostGain behind it. The curve already has its Gain.
// The Effect stays empty if the two cannot be compared.
func (t contest) judge(c *results.Curve) {
	end, base := t.line.Last(), t.plain.Last()
	switch {
	case base == nil || !base.Sound() || c.Status == results.Failed:
	case c.Status == results.Diverged:
		c.Effect = results.Harmed
	case !end.Sound() || end.K != base.K:
	case t.isRace():
		c.Speedup, c.Effect = t.race()
	case c.Gain != nil:
		c.EqualCostGain = t.equalCostGain()
		c.Effect = t.effectOf(*c.Gain, end.K)
		if c.Effect == results.Helped && c.EqualCostGain != nil && *c.EqualCostGain < leastEffect {
			c.Effect = results.HelpedAtEqualK
		}
	}
}

// finish is the level at which a curve counts as having reached the floor. It is the same for both.
func (t contest) finish() float64 {
	return results.FloorMargin * max(t.estimate.Floor(t.by), t.base.Floor(t.by))
}

// isRace reports whether the final values say nothing, so that the arrivals at the floor must be compared.
// That is so if both end there, or if both got there and the plain estimate has left it again, as Adam does.
func (t contest) isRace() bool {
	finish := t.finish()
	if t.base.Run.Direct() || t.line.reach(finish) == nil || t.plain.reach(finish) == nil {
		return false
	}
	return t.line.Last().Y <= finish || t.plain.Last().Y > finish
}

// race compares the costs at which the two first reach the floor.
func (t contest) race() (speedup *float64, effect string) {
	mine, theirs := t.line.reach(t.finish()), t.plain.reach(t.finish())
	ratio := theirs.cost / (mine.cost * t.uncountedCost())
	least, most := ratio*theirs.earliest/theirs.cost, ratio*mine.cost/mine.earliest
	switch {
	case least <= 1 && most >= 1 && most > widestBracket*least:
		return nil, results.Undecided
	case ratio < 1/leastEffect && t.costRatio() > 1: // the cost is no matter of luck
		return results.Known(ratio), results.Harmed
	case t.base.Run.Repeats == 1:
		return results.Known(ratio), direction(ratio)
	}
	return results.Known(ratio), t.effectOf(ratio, min(mine.k, theirs.k))
}

// An arrival is where a line first reaches a level.
type arrival struct {
	k        int     // the first checkpoint at or below it
	cost     float64 // where the line crosses it, straight on log-log axes
	earliest float64 // the least that the cost may be, if the floor or the first checkpoint hides the crossing
}

// reach gives the arrival of the sound points at a level, or nil.
func (l Line) reach(level float64) *arrival {
	i := slices.IndexFunc(l, func(p Point) bool { return p.Sound() && p.Y <= level })
	if i < 0 {
		return nil
	}
	p := l[i]
	a := &arrival{k: p.K, cost: p.X}
	if i == 0 {
		return a
	}
	before := l[i-1]
	a.earliest = before.X
	if before.Sound() && p.Y > 0 {
		share := math.Log(before.Y/level) / math.Log(before.Y/p.Y)
		a.cost = before.X * math.Pow(p.X/before.X, share)
		if !p.AtFloor {
			a.earliest = a.cost
		}
	}
	return a
}

// uncountedCost is the factor that the X of the estimate's line leaves out. Where gradients are not counted X is k,
// although order m over a parameter takes m+1 trajectories.
func (t contest) uncountedCost() float64 {
	run := t.estimate.Run
	if run.Spans(Gradients) || run.Over == "iterations" {
		return 1
	}
	return float64(t.estimate.Order + 1)
}

// costRatio is how many times as much the estimate has cost as the plain one, at the last k.
func (t contest) costRatio() float64 { return t.uncountedCost() * t.line.Last().X / t.plain.Last().X }

// equalCostGain is the gain of the estimate when it has cost what the plain one has at its end. It is nil if it costs no more.
func (t contest) equalCostGain() *float64 {
	if t.base.Run.Direct() || t.costRatio() < leastEffect {
		return nil
	}
	base := t.plain.Last()
	p, ok := t.line.at(base.X / t.uncountedCost())
	if !ok {
		return nil
	}
	return results.Known(base.Y / p.Y)
}

func direction(ratio float64) string {
	switch {
	case ratio >= leastEffect:
		return results.Helped
	case ratio <= 1/leastEffect:
		return results.Harmed
	}
	return results.Tied
}

// effectOf is the direction of a ratio, unless the lead at the checkpoint k may be luck.
func (t contest) effectOf(ratio float64, k int) string {
	effect := direction(ratio)
	low, high := t.leadAt(k)
	doubtful := effect == results.Helped && low < 0 || effect == results.Harmed && high > 0
	switch {
	case !doubtful:
		return effect
	case t.base.Run.Repeats > 1:
		return results.WithinNoise
	}
	return results.Unsteady
}

// leadAt bounds log(plain / estimate) at a checkpoint. With repeats it is the 95% interval of the mean, repeat by repeat.
// Without them it is the range over the last minPoints checkpoints up to there.
func (t contest) leadAt(k int) (low, high float64) {
	var leads []float64
	repeated := t.base.Run.Repeats > 1
	for _, p := range slices.Backward(t.line) {
		i, shared := slices.BinarySearchFunc(t.plain, p.K, func(base Point, k int) int { return base.K - k })
		if p.K > k || !shared || !p.Sound() {
			continue
		}
		leads = append(leads, t.leads(p, t.plain[i])...)
		if repeated {
			return CI95.Of(leads)
		}
		if len(leads) == minPoints {
			break
		}
	}
	return Range.Of(leads)
}

// leads gives log(plain / estimate) in each repeat, with both raised to their floors.
func (t contest) leads(p, base Point) (leads []float64) {
	mine, theirs := t.estimate.appendValues(nil, p, t.by), t.base.appendValues(nil, base, t.by)
	for i := range min(len(mine), len(theirs)) {
		leads = append(leads, math.Log(max(theirs[i], t.base.Floor(t.by))/max(mine[i], t.estimate.Floor(t.by))))
	}
	return leads
}
