//go:build unix

package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// awkScript is an awk program that runs the statements, and prints y. They may call the function f(t, y) of that body.
func awkScript(f, statements string) []string {
	return []string{"awk", "-v", "h={h}", fmt.Sprintf(
		`function f(t, y) { return %s } BEGIN { pi = atan2(0, -1); %s; printf "%%.17g\n", y }`, f, statements)}
}

// awkRK4 solves y′ = slope up to the time 1, in h steps.
func awkRK4(slope string, start int) []string {
	return awkScript(slope, fmt.Sprint("y = ", start, `; s = 1/h; for (i = 0; i < h; i++) {
		t = i*s; a = f(t, y); b = f(t + s/2, y + s/2*a); c = f(t + s/2, y + s/2*b)
		y += s/6*(a + 2*b + 2*c + f(t + s, y + s*c)) }`))
}

// awkTrapezoid integrates from 0 to the end, on h cells.
func awkTrapezoid(integrand, end string) []string {
	return awkScript(integrand, "s = "+end+"/h; for (i = 0; i < h; i++) y += s/2*(f(i*s) + f(i*s + s))")
}

func TestRefineIsNotMisledByCoarseValues(t *testing.T) {
	for name, c := range map[string]struct {
		flags            string
		program          []string
		limit, tolerance float64
	}{
		"aliased": {"--from 1 --to infinity", awkTrapezoid("cos(8*t)^2", "pi"), math.Pi / 2, 1e-8},
		"peak":    {"--from 1 --to infinity", awkTrapezoid("exp(-(t - 31)^2/2)", "100"), math.Sqrt(2 * math.Pi), 1e-6},
		"stiff":   {"--from 10 --to infinity", awkRK4("-50*(y - cos(t)) - sin(t)", 2), math.Cos(1), 1e-8},
		"steep":   {"--from 1", awkScript("atan2(100*t, 1)", "y = (f(0.02 + h) - f(0.02 - h))/(2*h)"), 20, 1e-6},
	} {
		r, _ := newWorkspace(t).refine(0, fmt.Sprint(c.flags, " --tol ", c.tolerance), c.program...)
		if r.Stopped != "tolerance" || math.Abs(r.Limit[0]-c.limit) > c.tolerance || r.Error > c.tolerance {
			t.Errorf("%s: %+v", name, r)
		}
	}
	r, _ := newWorkspace(t).refine(0, "--from 1 --to infinity", awkTrapezoid("cos(8*t)^2", "pi")...)
	if math.Abs(r.Limit[0]-math.Pi/2) > 1e-12 {
		t.Errorf("without a tolerance: %+v", r)
	}
}

// The switch lies close to a node of the first meshes, and those agree on a wrong limit.
func TestRefineGivesAnHonestErrorAtAJump(t *testing.T) {
	limit := math.Exp(-1) + 1 - math.Exp(1/math.Pi-1)
	for runs := 7; runs <= 12; runs++ {
		flags := fmt.Sprint("--from 10 --to infinity --tol 1e-6 --max-runs ", runs)
		r, _ := newWorkspace(t).refine(1, flags, awkRK4("(t > 1/pi) - y", 1)...)
		if math.Abs(r.Limit[0]-limit) > r.Error {
			t.Errorf("%+v", r)
		}
	}
}

func TestRefineKeepsToTheLadderIfItMust(t *testing.T) {
	for other, flag := range map[string]string{"exit 3": "", "h = n": "", "h = 1": " --ladder-only"} {
		program := awkScript("0", "n = 1; while (n < h) n *= 2; if (n != h) "+other+"; y = (1 + 1/h)^h")
		r, messages := newWorkspace(t).refine(0, "--from 4 --to infinity --tol 1e-8"+flag, program...)
		if math.Abs(r.Limit[0]-math.E) > 1e-8 || r.Runs > 12 || strings.Contains(messages, "exit status") {
			t.Errorf("%s: %+v, %s", other, r, messages)
		}
	}
}

// With one seed, these values lie on a line to a limit of that seed's own.
func TestRefineTriesOtherSeeds(t *testing.T) {
	program := awk("1 + h + 0.01*(rand() - 0.5)")
	if r, _ := newWorkspace(t).refine(1, "--from 0.4 --tol 1e-6", program...); math.Abs(r.Limit[0]-1) > r.Error {
		t.Errorf("%+v", r)
	}
	newWorkspace(t).refine(0, "--from 0.4 --tol 0.2", program...)
}

func TestRefineRefusesTheLogOfAnEditedProgram(t *testing.T) {
	w, args := newWorkspace(t), strings.Fields("refine --from 1 --tol 1e-6 --log runs.csv -- sh solve {h}")
	w.write("solve", `echo $1`)
	w.run(0, args...)
	log := w.read("runs.csv")
	w.write("solve", `echo $1 # only a comment is new`)
	w.run(0, args...)
	w.write("solve", `echo 7$1`)
	mentions(t, w.run(2, args...).stderr, "has since changed", "[1]", "[71]")
	if w.read("runs.csv") != log {
		t.Error("the log has changed")
	}
}

func TestRefineResumesAProgramThatNeverRepeatsItself(t *testing.T) {
	w := newWorkspace(t)
	program := []string{"sh", "-c", `echo >> calls; echo {h} 0.00$(wc -l < calls | tr -d ' ')`}
	w.refine(0, "--from 1 --max-runs 3 --log runs.csv", program...)
	if r, _ := w.refine(0, "--from 1 --max-runs 3 --log runs.csv", program...); r.Reused != 3 {
		t.Errorf("%+v", r)
	}
}

func TestRefineLeavesOutACutOffRow(t *testing.T) {
	w := newWorkspace(t)
	for text, reused := range map[string]int{"h,seed,value\n1,1,1\n0.5,1,0.5\n0.25,1,0.2": 2, "h,se": 0} {
		w.write("runs.csv", text)
		r, messages := w.refine(0, "--from 1 --max-runs 3 --log runs.csv", "echo", "{h}")
		mentions(t, messages, "left out")
		if log := w.read("runs.csv"); r.Reused != reused || log != "h,seed,value\n1,1,1\n0.5,1,0.5\n0.25,1,0.25\n" {
			t.Errorf("%d reused, and the log is %q", r.Reused, log)
		}
	}
	w.write("notes", "one line of mine")
	w.run(2, "refine", "--from", "1", "--log", "notes", "--", "echo", "{h}")
	if w.read("notes") != "one line of mine" {
		t.Error("another file was cut")
	}
}

func TestRefineKeepsAFileInThePlaceOfItsNote(t *testing.T) {
	w := newWorkspace(t)
	w.write("runs.csv.command", "my own notes\n")
	for range 2 {
		w.refine(0, "--from 1 --log runs.csv", "echo", "{h}")
	}
	if w.read("runs.csv.command") != "my own notes\n" {
		t.Error("it was overwritten")
	}
}

func TestRefineTakesAProgramThatLeavesAChild(t *testing.T) {
	newWorkspace(t).refine(0, "--from 1 --max-runs 3", "sh", "-c", "sleep 600 & echo {h}")
}

func TestRefineReadsPastMillionsOfBlankLines(t *testing.T) {
	program := `BEGIN { print "busy\r" h; for (i = 0; i < 5e6; i++) print " " }`
	r, _ := newWorkspace(t).refine(0, "--from 1 --max-runs 3", "awk", "-v", "h={h}", program)
	if math.Abs(r.Limit[0]) > 1e-12 {
		t.Errorf("%+v", r)
	}
}
