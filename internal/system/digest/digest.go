// Package digest tells whether values and files have changed.
package digest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/zeebo/xxh3"
)

// Of is a hash of values as JSON holds them. They must be finite numbers, text, or made of those.
func Of(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err) // going on would give all such values the same hash
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// Stamp changes whenever one of the files is written, even if it is then put back as it was. It reads none of them.
func Stamp(names ...string) string {
	stamps := make([]string, len(names))
	for i, name := range names {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			stamps[i] = fmt.Sprint(info.Size(), info.ModTime().UnixNano(), statusChange(name))
		}
	}
	return Of(names, stamps)
}

// known holds a func() (xxh3.Uint128, error) for each stamp, as the cells of a sweep ask for the same files.
var known sync.Map

// Files is a hash of the files' contents, or "" if there are none. A pipe can be read only once, and is left out.
// Saved results hold this hash, so it must not change.
func Files(names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	total := xxh3.New()
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return "", err
		}
		if !info.Mode().IsRegular() {
			continue
		}
		hash, _ := known.LoadOrStore(Stamp(name), sync.OnceValues(func() (xxh3.Uint128, error) { return file(name) }))
		sum, err := hash.(func() (xxh3.Uint128, error))()
		if err != nil {
			return "", err
		}
		fmt.Fprintln(total, sum)
	}
	return fmt.Sprintf("%x", total.Sum128().Bytes()), nil
}

func file(name string) (xxh3.Uint128, error) {
	f, err := os.Open(name)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer f.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, io.NewSectionReader(f, 0, math.MaxInt64)) // /dev/stdin may share its position with its reader
	return hash.Sum128(), err
}
