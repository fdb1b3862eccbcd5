//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")
	namedYAML   = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	localLink   = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	return workspace{t: t}.read(path)
}

func manualPages() []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	return append(pages, "../../README.md")
}

// Each page's sh blocks run in order in an empty folder. A block that names a file is written there first.
func TestTheManualsExamplesRun(t *testing.T) {
	for _, page := range manualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			w, text := newWorkspace(t), readFile(t, page)
			for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
				language, name, body := block[1], block[2], block[3]
				if named := namedYAML.FindStringSubmatch(body); named != nil {
					name = named[1]
				}
				if name != "" {
					w.write(name, body)
				} else if language == "sh" {
					cmd := exec.Command("sh", "-ec", body)
					cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
					w.finish(0, cmd)
				}
			}
			for _, link := range localLink.FindAllStringSubmatch(text, -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Error("a broken link:", err)
				}
			}
		})
	}
}

func TestEveryCommandHasAnExampleAndAPlaceInTheManual(t *testing.T) {
	w := newWorkspace(t)
	for _, command := range root.Commands() {
		mentions(t, w.run(0, command.Name(), "--help").stdout, "Examples:", "richex "+command.Name())
		mentions(t, readFile(t, "../../docs/commands.md"), "richex "+command.Name())
	}
}

func TestThePackagesMatchTheArchitecturePage(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.Name}} {{join .Imports " "}}`, "richex/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\|(.*)\\|$").FindAllStringSubmatch(readFile(t, "../../docs/architecture.md"), -1) {
		documented[row[1]] = strings.Fields(strings.ReplaceAll(row[2], ",", " "))
	}
	shared := []string{"exit", "machine", "parallel", "random"} // any package may use them
	for line := range strings.Lines(string(listing)) {
		fields, imports := strings.Fields(line), []string{}
		for _, path := range fields[1:] {
			if name, ours := strings.CutPrefix(path, "richex/internal/"); ours && !slices.Contains(shared, name) {
				imports = append(imports, name)
			}
		}
		if listed, found := documented[fields[0]]; !found || !slices.Equal(listed, imports) {
			t.Errorf("%s imports %s, but the page says %v", fields[0], strings.Join(imports, ", "), listed)
		}
		delete(documented, fields[0])
	}
	if len(documented) > 0 {
		t.Error("the page lists packages that do not exist:", documented)
	}
}
