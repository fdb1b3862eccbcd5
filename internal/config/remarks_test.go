package config

import (
	"strings"
	"testing"
)

func TestASavedConfigKeepsItsOpeningComment(t *testing.T) {
	const comment = "# yaml-language-server: $schema=a.json\r\n#His: the grid.\r\n\n  # Ours: <b>the rest\u2028seed: 7\n"
	for _, sweep := range []string{"", "\nsweep: {iterations: [10, 20]}"} {
		c := mustParse(t, comment+header+"# not this\nruns: [{method: gradient}]"+sweep)
		text, _ := c.YAML(".")
		again, _ := mustParse(t, string(text)).YAML(".")
		if !strings.HasPrefix(string(text), "# His: the grid.\n# Ours: <b>the rest\n") || string(again) != string(text) {
			t.Errorf("saved as:\n%s\nand then as:\n%s", text, again)
		}
	}
}
