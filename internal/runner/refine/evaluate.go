package refine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"richex/internal/extrap/vector"
	"richex/internal/system/exit"
)

// An evaluator makes one run, and returns its numbers.
type evaluator func(ctx context.Context, at point) ([]float64, error)

// evaluate returns the program's numbers at h for the seeds 1, 2, …, and runs side by side those that the log lacks.
// After a failure no more runs start, and those under way are finished and logged.
func (s *session) evaluate(ctx context.Context, h float64, seeds int) ([][]float64, error) {
	terms, slots := make([][]float64, seeds), make(chan struct{}, s.Jobs)
	var mutex sync.Mutex
	var running sync.WaitGroup
	var failure error
	for i := range terms {
		at := point{h, i + 1}
		slots <- struct{}{}
		mutex.Lock()
		logged, failed := s.log.values[at], failure != nil
		if logged != nil && !s.counted[at] {
			s.runs.Reused++
		}
		if logged != nil || !failed {
			s.counted[at] = true
		}
		mutex.Unlock()
		if logged != nil || failed {
			terms[i] = logged
			<-slots
			continue
		}
		running.Go(func() {
			defer func() { <-slots }()
			numbers, err := s.program(ctx, at)
			mutex.Lock()
			defer mutex.Unlock()
			if err == nil {
				err = exit.Failure(s.log.add(at, numbers))
			}
			terms[i], failure = numbers, cmp.Or(failure, err)
		})
	}
	running.Wait()
	s.runs.Count = len(s.counted)
	return terms, failure
}

// checkLog refuses a log whose cheapest run the program does not give again.
// A program that never repeats itself, for its threads or its own random numbers, must agree within its scatter.
func (s *session) checkLog(ctx context.Context) error {
	const scatters = 100 // one normal difference is so many times another in 0.6% of cases
	at, found := s.log.cheapest(s.Options.ToZero)
	if !found {
		return nil
	}
	logged := s.log.values[at]
	agrees := func(numbers []float64, within float64) bool {
		return len(numbers) == len(logged) && vector.Distance(numbers, logged) <= within
	}
	now, err := s.program(ctx, at)
	if err != nil || agrees(now, lastDigits*vector.Norm(logged)) {
		return err
	}
	again, err := s.program(ctx, at)
	if err != nil || len(again) == len(now) && agrees(now, scatters*vector.Distance(now, again)) {
		return err
	}
	return fmt.Errorf("--log %s holds the runs of a program that has since changed: at %s = %s it gave %.80s, "+
		"and now gives %.80s; name another log", s.Log, knobName, knobText(at.h), fmt.Sprint(logged), fmt.Sprint(now))
}
