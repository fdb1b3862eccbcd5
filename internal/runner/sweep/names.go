package sweep

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"richex/internal/results"
)

// Name is that of a cell's folder, such as problem.l1=0.1,seed=3. It depends on the cell's own keys and values alone,
// so it stays when the sweep is widened or reordered.
func (s Study) Name(i int) string {
	if s.Config.Sweep == nil {
		return filepath.Base(s.Dir)
	}
	return nameOf(s.Config.Sweep.Keys(), s.Config.Sweep.Values(i), results.FileName)
}

// plainWord matches what is safe in a name everywhere, even where case is ignored.
var plainWord = regexp.MustCompile(`^[a-z0-9_.+-]*[a-z0-9]$`)

// relativeStep matches 0.5/L and 1/R2.
var relativeStep = regexp.MustCompile(`^[0-9.e+-]+/(L|R2)$`)

// safe leaves to fileName the words that cannot stand in a name as they are.
func safe(word string, fileName func(string) string) string {
	if relativeStep.MatchString(word) {
		return strings.Replace(word, "/", "-over-", 1)
	}
	if plainWord.MatchString(word) {
		return word
	}
	return fileName(word)
}

// keyWord spells out the * of a key such as runs.*.step.
func keyWord(key string) string { return strings.Replace(key, ".*.", ".all.", 1) }

// nameOf joins the pairs key=value in sorted order.
func nameOf(keys, values []string, fileName func(string) string) string {
	pairs := make([]string, len(keys))
	for i, key := range keys {
		pairs[i] = safe(keyWord(key), fileName) + "=" + safe(values[i], fileName)
	}
	slices.Sort(pairs)
	name := strings.Join(pairs, ",")
	// File systems allow 255 bytes, and a figure's name adds to this one. A hash of 16 digits keeps shortened names apart.
	const longest, kept = 150, 130
	if len(name) > longest {
		return fmt.Sprintf("%s_%.8x", strings.ToValidUTF8(name[:kept], ""), sha256.Sum256([]byte(name)))
	}
	return name
}
