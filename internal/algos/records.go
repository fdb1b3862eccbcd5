package algos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"richex/internal/data/npy"
	"richex/internal/numeric/kernel"
	"richex/internal/system/program"
)

// A recordFile is what one program appends to: for each k in at, the numbers k, its seconds so far, and x_k.
type recordFile struct {
	path      string
	at        []int
	dimension int

	mutex     sync.Mutex
	seconds   []float64 // of each record that has been checked
	complete  bool      // no more records will come, and the program has not failed
	notFinite string    // says where the program wrote NaN or an infinity

	output program.Tail
}

const (
	headNumbers = 2 // k and the seconds
	pollEvery   = 2 * time.Millisecond
	// lastWords is how long a program that has written a bad record may go on, to say what went wrong.
	lastWords = 500 * time.Millisecond
)

var errNotFinite = errors.New("wrote NaN or an infinity")

func (r *recordFile) recordBytes() int64 { return 8 * int64(headNumbers+r.dimension) }

// fill runs the program, and checks each record as it arrives. Numbers that are not finite end it, but are no failure.
func (r *recordFile) fill(ctx context.Context, dir string, argv []string) error {
	err := r.watch(ctx, program.Program{
		Argv: argv, Dir: dir, Stdout: &r.output, Stderr: &r.output,
		Env: []string{"PYTHONUNBUFFERED=1"}, // or its last lines are lost when it is stopped
	})
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case err == nil:
		r.complete = true
	case errors.Is(err, errNotFinite):
		r.complete, r.notFinite = true, "its program "+err.Error()
	case errors.Is(err, program.ErrCannotStart) && strings.Contains(argv[0], " "):
		return fmt.Errorf("%w; there is no shell, so write the command as a list: [python3, solver.py]", err)
	case errors.Is(err, program.ErrCannotStart):
		return fmt.Errorf("in %s, %w", dir, err)
	default:
		return fmt.Errorf("its program %w", err)
	}
	return nil
}

// watch returns when the program has ended.
func (r *recordFile) watch(ctx context.Context, p program.Program) error {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	exited := make(chan error, 1)
	go func() { exited <- p.Run(ctx) }()
	record := make([]float64, headNumbers+r.dimension)
	for {
		select {
		case status := <-exited:
			rest, err := r.check(record)
			return cmp.Or(err, r.judgeEnd(status, rest))
		case <-time.After(pollEvery):
		}
		if _, err := r.check(record); err != nil {
			timer := time.AfterFunc(lastWords, kill)
			defer timer.Stop()
			<-exited //nolint:errcheck // the bad record is the cause, however the program ends
			return err
		}
	}
}

// check reads the records that are new, and returns how many bytes follow the last whole one.
func (r *recordFile) check(record []float64) (rest int64, err error) {
	info, err := os.Stat(r.path)
	if err != nil {
		return 0, fmt.Errorf("removed its file of records: %w", err)
	}
	for {
		i := len(r.seconds) // only this goroutine changes it
		rest = info.Size() - int64(i)*r.recordBytes()
		if rest < r.recordBytes() {
			return rest, nil
		}
		if i == len(r.at) {
			return 0, r.malformed("there are more than the %d that `at` asks for", len(r.at))
		}
		if err := r.read(record, int64(i)*r.recordBytes()); err != nil {
			return 0, r.malformed("record %d cannot be read (%v)", i+1, err)
		}
		if record[0] != float64(r.at[i]) {
			return 0, r.malformed("record %d starts with %g, and not with k = %d", i+1, record[0], r.at[i])
		}
		if !kernel.AllFinite(record) {
			return 0, fmt.Errorf("%w at k = %d", errNotFinite, r.at[i])
		}
		r.mutex.Lock()
		r.seconds = append(r.seconds, record[1])
		r.mutex.Unlock()
	}
}

func (r *recordFile) malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s. Each must be k, the seconds and the %d coordinates of x, as float64",
		ErrMalformed, fmt.Sprintf(format, args...), r.dimension)
}

// judgeEnd says what is wrong with a program that has ended. It may stop early, as a solver does at its tolerance.
func (r *recordFile) judgeEnd(status error, rest int64) error {
	progress := fmt.Sprintf("after %d of its %d records", len(r.seconds), len(r.at))
	switch {
	case errors.Is(status, program.ErrCannotStart):
		return status
	case status != nil:
		return fmt.Errorf("failed (%w) %s", status, progress)
	case rest != 0:
		return r.malformed("%d bytes are left %s", rest, progress)
	case len(r.seconds) == 0:
		return fmt.Errorf("ended without writing a record: the first was for k = %d", r.at[0])
	}
	return nil
}

func (r *recordFile) read(dst []float64, offset int64) error {
	file, err := os.Open(r.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return npy.Float64.Read(dst, io.NewSectionReader(file, offset, 8*int64(len(dst))))
}

// arrived counts the records that can be used. The last waits until the program has ended well.
func (r *recordFile) arrived() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.complete {
		return len(r.at)
	}
	return min(len(r.seconds), len(r.at)-1)
}

// last is the index of the record at which the trajectory ends, as far as is known.
func (r *recordFile) last() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.complete && r.notFinite == "" {
		return len(r.seconds) - 1
	}
	return len(r.at) - 1
}

// secondsAt is the time in record i. Past the last sound record, it is the time in that one.
func (r *recordFile) secondsAt(i int) float64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.seconds) == 0 {
		return 0
	}
	return r.seconds[min(i, len(r.seconds)-1)]
}

// point sets dst to the x of record i, or to NaN from a record that is not finite on.
// A program that has stopped stays at its last x.
func (r *recordFile) point(dst []float64, i int) {
	i = min(i, r.last())
	r.mutex.Lock()
	finite := i < len(r.seconds)
	r.mutex.Unlock()
	if !finite || r.read(dst, int64(i)*r.recordBytes()+8*headNumbers) != nil {
		dst[0] = math.NaN()
	}
}

func (r *recordFile) whyNotFinite() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.notFinite
}
