package results

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// FileNames gives each text a name that is safe on every system, and differs from the others even if case is ignored.
// It is the text in small letters, with _ for what a name cannot hold. Only where that will not do is a hash added.
func FileNames(texts []string) map[string]string {
	names, users := map[string]string{}, map[string]int{}
	for _, text := range texts {
		if _, seen := names[text]; !seen {
			names[text] = slug(text)
			users[folded(names[text])]++
		}
	}
	for text, name := range names {
		collides := users[folded(name)] > 1 && text != folded(name) // of those that do, one may keep its own text
		if collides || !isUsable(name) {
			names[text] = hashed(text)
		}
	}
	return names
}

// FileName is for a text whose rivals are not known. It has a hash wherever it is not the text itself.
func FileName(text string) string {
	if slug(text) == text && isUsable(text) {
		return text
	}
	return hashed(text)
}

func slug(text string) string {
	const mostBytes = 80
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '.' {
			return unicode.ToLower(r)
		}
		return '_'
	}, text)
	return strings.Trim(strings.ToValidUTF8(name[:min(len(name), mostBytes)], ""), "-._")
}

func isUsable(name string) bool { return name != "" && !windowsDevice.MatchString(name) }

// folded is the same for names that a file system may take for one.
func folded(name string) string { return norm.NFC.String(cases.Fold().String(name)) }

func hashed(text string) string {
	return fmt.Sprintf("%s_%.3x", strings.ReplaceAll(slug(text), ".", "_"), sha256.Sum256([]byte(text)))
}
