package config

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Remarks is the comment that opens the config, as one paragraph. A saved config keeps it.
func (c *Config) Remarks() string { return strings.Join(c.remarks, " ") }

// openingComment gives the lines of comment before the first key, without their #.
// It leaves out the line that names the schema for an editor, whose path would be wrong in another folder.
func openingComment(text []byte) (remarks []string) {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // UTF-16 decodes without errors
	for line := range strings.Lines(string(text)) {
		remark, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isComment && remark != "" && remark != "---" {
			break
		}
		// YAML takes some characters besides \n for the end of a line, and the comment would end there.
		if end := strings.IndexAny(remark, "\r\u0085\u2028\u2029"); end >= 0 {
			remark = remark[:end]
		}
		remark = strings.TrimSpace(remark)
		if isComment && remark != "" && !strings.HasPrefix(remark, "yaml-language-server:") {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}
