//go:build unix

package main

import (
	"io/fs"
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
	localLink   = regexp.MustCompile(`(?:\]\(|<img src=")([^)"#:]*)(?:#([^)]*))?[)"]`)
	pageName    = regexp.MustCompile(`\b([a-z][a-z-]*\.md)\b(?:#([\w-]+))?`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	figurePath  = regexp.MustCompile("`((?:results|paper)/[\\w/.-]*)`")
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
			if filepath.Base(page) == "tutorial.md" {
				for _, path := range figurePath.FindAllStringSubmatch(text, -1) {
					if _, err := os.Stat(filepath.Join(w.dir, path[1])); err != nil {
						t.Error("the tutorial names a file that its commands do not write:", err)
					}
				}
			}
		})
	}
}

// anchors lists a page's headings as GitHub names them in links.
func anchors(page string) []string {
	var names []string
	for _, title := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		plain := punctuation.ReplaceAllString(strings.ToLower(title[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}

func checkLink(t *testing.T, from, target, anchor string) {
	t.Helper()
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s has a broken link: %v", from, err)
	} else if anchor != "" && !slices.Contains(anchors(readFile(t, target)), anchor) {
		t.Errorf("%s links to #%s, which %s lacks", from, anchor, target)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	readme := readFile(t, "../../README.md")
	for _, page := range append(manualPages(), "../../CHANGELOG.md") {
		prose := fencedBlock.ReplaceAllString(readFile(t, page), "")
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			checkLink(t, page, target, link[2])
		}
		if name := strings.TrimPrefix(page, "../../"); strings.HasPrefix(name, "docs/") {
			mentions(t, readme, "]("+name+")")
		}
	}
}

// Comments, help texts, messages and configs name pages as configs.md or docs/configs.md#limits.
func TestThePagesThatTheSourceNamesExist(t *testing.T) {
	sources := []string{".go", ".py", ".yaml", ".html", ".js"}
	for _, top := range []string{"Makefile", "bench", "cmd", "configs", "examples", "internal"} {
		err := filepath.WalkDir(filepath.Join("../..", top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.Name() == "testdata" {
				return fs.SkipDir
			}
			if slices.Contains(sources, filepath.Ext(path)) || entry.Name() == "Makefile" {
				for _, name := range pageName.FindAllStringSubmatch(readFile(t, path), -1) {
					checkLink(t, path, filepath.Join("../../docs", name[1]), name[2])
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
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
