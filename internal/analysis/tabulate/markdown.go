package tabulate

import "strings"

func (t Table) markdown() (lines []string) {
	escape := func(text string, _ Column) string {
		var escaped strings.Builder
		for _, r := range text {
			if strings.ContainsRune("\\`*_[]<>|&~$#", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	}
	if heading := t.heading(); heading != "" {
		lines = append(lines, "### "+escape(heading, Column{}), "")
	}
	rule := "|"
	for _, column := range t.Columns {
		if column.Numeric {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	for i, row := range t.aligned(escape) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, rule)
		}
	}
	for _, note := range t.Notes {
		lines = append(lines, "", escape(note, Column{}))
	}
	return lines
}
