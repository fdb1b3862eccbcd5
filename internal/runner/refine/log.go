package refine

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// A runLog holds every run's numbers and, if it has a file, keeps them there as the table h,seed,value.
type runLog struct {
	values map[point][]float64
	width  int // numbers in each; 0 until there are any
	file   *os.File
	lock   *flock.Flock
	size   int64  // of its whole rows
	cutOff string // a last row that had no line end, and was removed
}

// openLog locks and reads the table at path, or starts it.
func openLog(path string, command []string) (*runLog, error) {
	l := &runLog{values: map[point][]float64{}}
	if path == "" {
		return l, nil
	}
	if err := l.open(path, command); err != nil {
		return nil, errors.Join(fmt.Errorf("--log %s: %w", path, err), l.close())
	}
	return l, nil
}

func (l *runLog) open(path string, command []string) (err error) {
	if l.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	l.lock = flock.New(lockPath(path), flock.SetFlag(os.O_CREATE|os.O_RDWR)) // NFS locks need write access
	locked, err := l.lock.TryLock()
	if err != nil || !locked {
		return cmp.Or(err, errors.New("another call is writing to it; wait for that, or name another log"))
	}
	text, err := io.ReadAll(l.file)
	if err != nil {
		return err
	}
	// A row without a line end may have lost digits. A first line without one may be another file's.
	whole := text[:bytes.LastIndexByte(text, '\n')+1]
	if len(whole) == 0 && len(text) > 0 && !strings.HasPrefix(header(1), string(text)) {
		return fmt.Errorf("it is not a table of runs, and is left as it is: %w", errNoHeader)
	}
	if err := l.read(whole); err != nil {
		return fmt.Errorf("it is not a table of runs, and is left as it is: %w", err)
	}
	if err := noteCommand(path+".command", command, len(l.values) > 0); err != nil {
		return err
	}
	l.size, l.cutOff = int64(len(whole)), string(text[len(whole):])
	return l.file.Truncate(l.size)
}

// lockPath is the log itself, except on Windows, where a lock also shuts out its holder's other handles.
func lockPath(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".lock"
	}
	return path
}

// commandNote matches a list of strings as %q writes it.
var commandNote = regexp.MustCompile(`^\[("(\\.|[^"\\])*" ?)+\]\n$`)

// noteCommand writes down whose runs the log holds, and refuses runs of another command.
// A file at that path that is no such note is the user's, and is left alone.
func noteCommand(path string, command []string, hasRuns bool) error {
	note := fmt.Sprintf("%q\n", command)
	earlier, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case !commandNote.Match(earlier), string(earlier) == note:
		return nil
	case hasRuns:
		return fmt.Errorf("it holds the runs of another command, %s; name another log or, "+
			"if both give the same numbers, delete %s", bytes.TrimSpace(earlier), path)
	}
	return os.WriteFile(path, []byte(note), 0o666)
}

var (
	errNoHeader = fmt.Errorf("it does not start with %s", header(1))
	errLogWrite = errors.New("cannot write the log")
)

func (l *runLog) read(text []byte) error {
	rows := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	names, err := rows.Read()
	if errors.Is(err, io.EOF) {
		return nil
	}
	l.width = len(names) - 2
	if err != nil || l.width < 1 || strings.Join(names, ",") != header(l.width) {
		return errNoHeader
	}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		numbers, err := parseNumbers(strings.Join(row, " "))
		if err != nil || len(numbers) != len(row) {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("line %d is not %d numbers", line, len(row))
		}
		l.values[point{numbers[0], int(numbers[1])}] = numbers[2:]
	}
}

func header(width int) string {
	if width == 1 {
		return knobName + ",seed,value"
	}
	names := []string{knobName, "seed"}
	for j := range width {
		names = append(names, fmt.Sprint("value", j+1))
	}
	return strings.Join(names, ",")
}

func (l *runLog) add(at point, numbers []float64) error {
	var text strings.Builder
	if l.width == 0 {
		l.width = len(numbers)
		text.WriteString(header(l.width) + "\n")
	}
	if len(numbers) != l.width {
		return fmt.Errorf("the run at %s = %v printed %d numbers, and those before it %d",
			knobName, at.h, len(numbers), l.width)
	}
	l.values[at] = numbers
	if l.file == nil {
		return nil
	}
	text.WriteString(knobText(at.h) + "," + strconv.Itoa(at.seed))
	for _, v := range numbers {
		text.WriteString("," + strconv.FormatFloat(v, 'g', -1, 64))
	}
	return l.write(text.String() + "\n")
}

// write appends all of the text or none, since part of a number would read as another number.
func (l *runLog) write(text string) error {
	if _, err := l.file.WriteAt([]byte(text), l.size); err != nil {
		return fmt.Errorf("%w: %w", errLogWrite, errors.Join(err, l.file.Truncate(l.size)))
	}
	l.size += int64(len(text))
	return nil
}

func (l *runLog) close() error {
	if l.file == nil {
		return nil
	}
	return errors.Join(l.file.Sync(), l.file.Close(), l.lock.Close())
}

// cheapest is the run at the coarsest value of the knob, with the least seed.
func (l *runLog) cheapest(toZero bool) (at point, found bool) {
	for p := range l.values {
		if !found || p.h == at.h && p.seed < at.seed || p.h != at.h && (p.h > at.h) == toZero {
			at, found = p, true
		}
	}
	return at, found
}

// advice says how to go on after an interruption.
func (l *runLog) advice() string {
	if l.file == nil {
		return "with --log, a second call would not repeat the finished runs"
	}
	return "the same command goes on from " + l.file.Name()
}
