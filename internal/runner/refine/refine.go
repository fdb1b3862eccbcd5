// Package refine runs a program at ever finer values of a knob, and extrapolates what it prints.
package refine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"richex/internal/extrap/diagnosis"
	"richex/internal/runner/extrapolation"
	"richex/internal/system/exit"
)

// A Request says what to run, and when to stop.
type Request struct {
	Command     []string // in which {h} and {seed} are replaced
	From, Ratio float64
	Tolerance   float64 // 0 for none
	Repeats     int
	MaxRuns     int // 0 for defaultValues times Repeats
	Jobs        int
	LadderOnly  bool   // the program takes no other values than From, From/Ratio, …
	Log         string // the path of the table of runs, or ""
	Options     diagnosis.Options
	Progress    io.Writer
}

const (
	defaultValues = 20
	mostRuns      = 100_000
	largestCount  = 1 << 53 // that float64 holds exactly
)

// Check refuses a request that cannot give a limit.
func (r Request) Check() error {
	switch {
	case len(r.Command) == 0:
		return errors.New("name the program after --, as in: richex refine --from 0.1 -- ./simulate --dt {h}")
	case !strings.Contains(strings.Join(r.Command, " "), knobField):
		return fmt.Errorf("the command has no %s, so every run would be the same; put it where the knob's value goes",
			knobField)
	case !(r.From > 0) || math.IsInf(r.From, 0):
		return errors.New("--from must give the knob's first value, above 0")
	case !r.Options.ToZero && (r.From != math.Floor(r.From) || r.From > largestCount):
		return fmt.Errorf("--from is %v, but with --to infinity it must be a whole number", r.From)
	case !(r.Ratio > 1) || math.IsInf(r.Ratio, 0):
		return fmt.Errorf("--ratio is %v, but must be above 1: each value is so many times finer", r.Ratio)
	case !(r.Tolerance >= 0):
		return fmt.Errorf("--tol is %v, but must be above 0", r.Tolerance)
	case r.Repeats < 1 || r.Jobs < 1:
		return errors.New("--repeats and --jobs must be 1 or more")
	case max(r.Repeats, r.MaxRuns) > mostRuns:
		return fmt.Errorf("--repeats and --max-runs must be at most %d", mostRuns)
	case r.maxRuns() < r.Options.Fewest()*r.Repeats:
		return fmt.Errorf("--max-runs is %d, but a limit takes %d values of the knob, and so %d runs",
			r.MaxRuns, r.Options.Fewest(), r.Options.Fewest()*r.Repeats)
	}
	return r.Options.Check()
}

func (r Request) maxRuns() int { return cmp.Or(r.MaxRuns, defaultValues*r.Repeats) }

// Run refines the knob until there is a reason to stop. Even with an error, it returns the report
// on the values that were completed, if they are enough for one.
func Run(ctx context.Context, r Request) (*extrapolation.Report, error) {
	return r.run(ctx, func(ctx context.Context, at point) ([]float64, error) { return runOnce(ctx, r.Command, at) })
}

func (r Request) run(ctx context.Context, program evaluator) (*extrapolation.Report, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	r.Options.Meshes, r.Options.IndexName = true, knobName
	log, err := openLog(r.Log, r.Command)
	if err != nil {
		return nil, err
	}
	s := &session{Request: r, program: program, log: log, counted: map[point]bool{}}
	if log.cutOff != "" {
		s.say("The last row of %s, %q, has no line end and may be cut off, so it is left out.", r.Log, log.cutOff)
	}
	err = s.refine(ctx)
	switch {
	case ctx.Err() != nil:
		s.runs.Stopped, err = byInterruption, exit.Interruption(log.advice())
	case err != nil:
		s.runs.Stopped = byFailure
	}
	err = errors.Join(err, exit.Failure(log.close()))
	report := s.report()
	if report == nil {
		return nil, cmp.Or(err, errors.New("the knob ran out of values too soon; choose a smaller --ratio"))
	}
	return report, cmp.Or(err, exit.Failure(cmp.Or(report.Err(), s.missedTolerance(report.Error))))
}

// A session is one call's work.
type session struct {
	Request
	program     evaluator
	log         *runLog
	rungs       []*rung
	indices     []float64 // of each run on the ladder
	terms       diagnosis.Rows
	refuted     int            // the last rung at which a limit was refuted
	seedsDiffer bool           // other seeds than the first were tried, and gave other values
	counted     map[point]bool // the runs that were made, or taken from the log
	runs        extrapolation.Runs
}

// refine climbs the ladder until a reason to stop still holds after the limit has been tested.
func (s *session) refine(ctx context.Context) error {
	if err := s.checkLog(ctx); err != nil {
		return err
	}
	for h := s.From; h > 0 && s.affords(s.Repeats); h = s.knob(len(s.rungs), h) {
		if err := s.climbTo(ctx, h); err != nil {
			return err
		}
		reason := s.reasonToStop()
		if reason == "" {
			continue
		}
		if err := s.confirm(ctx); err != nil {
			return err
		}
		if s.last().confirmed && s.reasonToStop() == reason {
			s.runs.Stopped = reason
			return nil
		}
		if s.last().doubt > refutedBeyond*s.last().Error {
			s.refuted = len(s.rungs) - 1
		}
	}
	s.runs.Stopped = byBudget
	return nil
}

func (s *session) last() *rung { return s.rungs[len(s.rungs)-1] }

func (s *session) affords(runs int) bool { return s.runs.Count+runs <= s.maxRuns() }

// climbTo runs the program at h, and extrapolates all the values on the ladder.
func (s *session) climbTo(ctx context.Context, h float64) error {
	terms, err := s.evaluate(ctx, h, s.Repeats)
	if err != nil {
		return err
	}
	indices, all := slices.Concat(s.indices, slices.Repeat([]float64{h}, s.Repeats)), slices.Concat(s.terms, terms)
	r := &rung{h: h, value: meanOf(terms)}
	r.Result, err = diagnosis.Extrapolate(ctx, indices, all, s.Options)
	if err != nil && (!errors.Is(err, diagnosis.ErrTooFewTerms) || !s.affords(s.Repeats)) {
		return exit.Failure(err)
	}
	s.indices, s.terms = indices, all
	s.add(r)
	if !r.hasLimit() {
		s.say("%s = %-12.7g %v", knobName, h, r.value[0])
	} else {
		s.say("%s = %-12.7g %-23v limit %-23v error %.1e", knobName, h, r.value[0], r.Limit[0], r.error())
	}
	return nil
}

// add puts a rung on the ladder, and tests the limit before it.
func (s *session) add(r *rung) {
	if len(s.rungs) > 0 {
		r.doubt = s.last().doubt / math.Sqrt(s.Ratio) // it fades no faster than Monte Carlo's, until it is tested again
		if s.last().isRefutedBy(r) {
			s.refuted = len(s.rungs)
		}
	}
	s.rungs = append(s.rungs, r)
	if r.hasLimit() && !r.Asymptotic && !s.isMeasuredNoise() && len(s.rungs) > diagnosis.FewestTerms {
		read := s.rungsRead()
		r.scatter = s.scatter(read, read[len(read)-1].value)
	}
}

// report is that on the last rung, or nil if the values were too few.
func (s *session) report() *extrapolation.Report {
	if len(s.rungs) == 0 || s.last().Result == nil {
		return nil
	}
	last := s.last()
	least := max(last.scatter, last.doubt)
	if last.hasLimit() && !last.confirmed && !s.isMeasuredNoise() {
		least = max(least, s.doubtOnTheLadder())
	}
	return &extrapolation.Report{
		Result: last.WithErrorAtLeast(least), Options: s.Options,
		Name: s.Command[0], Indices: s.indices, Width: len(s.terms[0]), Runs: &s.runs,
	}
}

// say prints a line of progress. The result does not depend on it.
func (s *session) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Progress, format+"\n", args...)
}
