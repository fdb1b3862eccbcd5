package sweep

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"richex/internal/results"
	"richex/internal/system/exit"
)

const attemptFile = ".attempt.json"

// An attempt is a file in a cell's folder. It is written when the computation starts, and removed when that succeeds.
// The folder's lock tells whether its process is still at work.
type attempt struct {
	Host  string `json:"host"`
	Log   string `json:"log,omitempty"`
	Cause string `json:"cause,omitempty"` // of a failure
	Ended bool   `json:"ended,omitempty"` // with results, though they diverged or failed
}

// save need not be atomic: a file that cannot be parsed counts as no attempt.
func (a attempt) save(dir string) error {
	text, _ := json.Marshal(a)
	return exit.Failure(cmp.Or(os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, attemptFile), text, 0o666)))
}

// end records the outcome. If it cannot, the cell shows as missing, and err is reported all the same.
func (a attempt) end(dir string, err error) {
	if err == nil {
		_ = os.Remove(filepath.Join(dir, attemptFile))
	} else if exit.Status(err) != exit.Interrupted {
		a.Cause = err.Error()
		_ = a.save(dir)
	}
}

// lastAttempt reads the attempt in a cell's folder. One that is older than the study's config was of another config.
func (s Study) lastAttempt(dir string) (last attempt, found bool) {
	path := filepath.Join(dir, attemptFile)
	info, err := os.Stat(path)
	if err != nil {
		return attempt{}, false
	}
	if study, err := os.Stat(filepath.Join(s.Dir, results.ConfigFile)); err == nil && info.ModTime().Before(study.ModTime()) {
		return attempt{}, false
	}
	text, _ := os.ReadFile(path)
	found = json.Unmarshal(text, &last) == nil
	return last, found
}
