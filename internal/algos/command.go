package algos

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"richex/internal/config"
	"richex/internal/system/parallel"
)

// command is a user's program, run once for each trajectory. exchange.go says what it is given, and records.go what it writes.
var command = &Method{
	Method: config.Method{
		Name: "a command", Keys: slices.Concat([]string{"step", "params", "sampling"}, smoothingKeys), DefaultStep: descentStep,
		Seeded: true, OwnLambda: true, Kinks: true, L1: true, Set: true,
	},
	Start: startPrograms,
	Memory: func(env *Env, _ Job, _ int) (Memory, error) {
		return Memory{Workspace: vectorBytes(env.Objective, 2)}, nil
	},
}

// DescribeCommand says what a run with a command starts, and how many times.
func DescribeCommand(cfg *config.Config, run *config.Run, trajectories int) string {
	return fmt.Sprintf("%q in %s, %s, for run %q", run.Command, cfg.Workdir, english.Plural(trajectories, "time", ""), run.Name)
}

// ErrStopped means that all the programs of a batch have ended well before the iteration that was asked for.
var ErrStopped = errors.New("its program stopped early")

// Programs is a Batch whose trajectories are users' programs.
type Programs interface {
	// StoppedAt is the last iteration that trajectory t does.
	StoppedAt(t int) int
	// Printed is the end of the output of the first program that failed or diverged, or "".
	Printed() string
}

// A programFailure is an error, with the end of what the program printed. That is not in its text, as it may be private.
type programFailure struct {
	error
	printed string
}

func (f programFailure) Unwrap() error { return f.error }

// A programBatch is all the trajectories of a command. They run ahead, as cores come free, and it reads what they have written.
type programBatch struct {
	records []*recordFile
	stops   []int
	current int // the index in stops of the iterates

	stop    context.CancelCauseFunc
	ended   context.Context // its cause is the first failure
	running sync.WaitGroup
}

func startPrograms(env *Env, job Job) ([]Batch, error) {
	exchange, err := env.openExchange()
	if err != nil {
		return nil, err
	}
	b := &programBatch{stops: job.Stops}
	var tasks []string
	for _, t := range job.Trajectories {
		task, out, err := exchange.writeTask(env, job, t)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
		b.records = append(b.records, &recordFile{path: out, at: job.Stops, dimension: env.Objective.Dim()})
	}
	announcement := "Starting " + DescribeCommand(env.Config, job.Run, len(tasks)) + "."
	if len(job.Run.Depends) == 0 {
		announcement += " Its results are reused only if the run lists the program's files under depends."
	}
	env.Announce(announcement)
	b.ended, b.stop = context.WithCancelCause(env.Context)
	b.running.Go(func() {
		for t, task := range tasks {
			if exchange.cores.Acquire(b.ended, 1) != nil {
				return
			}
			b.running.Go(func() {
				defer exchange.cores.Release(1)
				if err := b.records[t].fill(b.ended, env.Config.Workdir, append(slices.Clone(job.Run.Command), task)); err != nil {
					b.stop(programFailure{err, b.records[t].output.String()})
				}
			})
		}
	})
	return []Batch{b}, nil
}

func (b *programBatch) Size() int                 { return len(b.records) }
func (b *programBatch) RowsRead(_, _ int) float64 { return math.NaN() }
func (b *programBatch) Explain(t int) string      { return b.records[t].whyNotFinite() }

// patience is how long Advance waits before it lets the other runs have the worker.
const patience = 50 * time.Millisecond

func (b *programBatch) Advance(ctx context.Context, _ *parallel.Pool, _, to int) error {
	index, _ := slices.BinarySearch(b.stops, to) // of the next stop
	lacking := func(r *recordFile) bool { return r.arrived() <= index }
	for deadline := time.Now().Add(patience); slices.ContainsFunc(b.records, lacking); time.Sleep(pollEvery) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return ErrNotYet
		} else if b.ended.Err() != nil && slices.ContainsFunc(b.records, lacking) {
			return context.Cause(b.ended)
		}
	}
	if !slices.ContainsFunc(b.records, func(r *recordFile) bool { return r.last() >= index }) {
		return ErrStopped
	}
	b.current = index
	return nil
}

func (b *programBatch) StoppedAt(t int) int { return b.stops[b.records[t].last()] }

func (b *programBatch) Printed() string {
	if failure, ok := errors.AsType[programFailure](context.Cause(b.ended)); ok {
		return failure.printed
	}
	for _, r := range b.records {
		if r.whyNotFinite() != "" {
			return r.output.String()
		}
	}
	return ""
}

func (b *programBatch) Iterate(dst []float64, t int) { b.records[t].point(dst, b.current) }

func (b *programBatch) Seconds() (total float64) {
	for _, r := range b.records {
		total += r.secondsAt(b.current)
	}
	return total
}

func (b *programBatch) Done() (share float64) {
	for _, r := range b.records {
		if arrived := r.arrived(); arrived > 0 {
			share += float64(b.stops[arrived-1]) / float64(b.stops[len(b.stops)-1]) / float64(len(b.records))
		}
	}
	return share
}

// Close ends the programs that still run, and removes their records.
func (b *programBatch) Close() error {
	b.stop(nil)
	b.running.Wait()
	for _, r := range b.records {
		_ = os.Remove(r.path) // its folder goes in any case
	}
	return nil
}
