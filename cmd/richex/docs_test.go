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

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "richex/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	var folders []string // in the page's order
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)/` \\|").FindAllStringSubmatch(readFile(t, "../../docs/architecture.md"), -1) {
		folders = append(folders, row[1])
	}
	place := func(path string) int {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, "richex/internal/"), "/")
		return slices.Index(folders, folder)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if place(paths[0]) < 0 {
			t.Errorf("the page lacks the folder of %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "richex/") && place(imported) > place(paths[0]) {
				t.Errorf("%s imports %s, which the page lists after it", paths[0], imported)
			}
		}
	}
}
