package program

import (
	"strings"
	"sync"
)

// How much of a program's output a Tail keeps.
const (
	tailBytes = 4000
	tailLines = 20
)

// A Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	mutex sync.Mutex
	end   []byte
}

func (t *Tail) Write(text []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.end = append(t.end, text[max(len(text)-tailBytes, 0):]...)
	t.end = t.end[max(len(t.end)-tailBytes, 0):]
	return len(text), nil
}

// String is the last lines, as valid UTF-8.
func (t *Tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(t.end), "")), "\n")
	return strings.Join(lines[max(len(lines)-tailLines, 0):], "\n")
}
