//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// A sitting is a user at work on one results folder.
type sitting struct {
	workspace
	*rand.Rand
	isSweep  bool
	settings map[string]string
	diary    []string
}

// editValues are the values among which a sitting edits. Each key is a line of the config, or else a file.
var editValues = map[string][]string{
	"title":      {"A", "B"},
	"iterations": {"20", "3000"},
	"problem":    {"squared", "{loss: squared, l2: 0.1}"},
	"runs": {
		"[{" + solverRun + "}, {" + sgdRun + "}]",
		"[{name: renamed, " + sgdRun + "}, {" + autoRun + "}, {" + solverRun + "}]",
		"[{name: mine, command: [python3, solver.py]}, {" + ridgeRun + "}]",
	},
	"sweep":     {"{seed: [1, 2]}", "{seed: [2, 3]}", "{seed: [1, 2], save_iterates: [false]}"},
	"method.py": {"RATE = 1", "RATE = 2"},
	"a.csv":     {"u,v,w,y\n1,2,0,1\n2,1,1,3\n0,1,3,2\n1,1,1,1\n", "u,v,w,y\n1,2,0,1\n2,1,1,3\n0,1,3,2\n1,1,1,1\n1,1,1,\n", "u,v,w,y\n1,2,0,2\n2,1,1,3\n0,1,3,2\n"},
}

var editKeys = []string{"title", "iterations", "problem", "runs", "sweep", "method.py", "a.csv"}

func (s *sitting) edit(key string) {
	s.settings[key] = editValues[key][s.IntN(len(editValues[key]))]
	s.diary = append(s.diary, key+": "+s.settings[key])
	config := "data: {file: a.csv, missing: drop}\ncheckpoints: 5\n"
	for _, key := range editKeys {
		if strings.Contains(key, ".") {
			s.write(key, s.settings[key])
		} else if key != "sweep" || s.isSweep {
			config += key + ": " + s.settings[key] + "\n"
		}
	}
	s.write("a.yaml", config)
}

// disturb starts a command and, at a random moment of it, interrupts it, kills it, or edits its program.
func (s *sitting) disturb(force bool, longest time.Duration) {
	args := []string{"run", "a.yaml", "--out", "out", "--save-every", "1ms"}
	if force { // which is how an edit that richex cannot see is made known
		s.write("hidden", fmt.Sprint(1+s.Float64()))
		args = append(args, "--force")
	}
	s.write("starts", "")
	cmd := s.start(args...)
	for deadline := time.Now().Add(time.Minute); force && s.read("starts") == "" && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond) // a command that is killed before it does anything has forced nothing
	}
	pause, how := time.Duration(s.Float64()*s.Float64()*float64(longest)), s.IntN(3)
	s.diary = append(s.diary, fmt.Sprint(args, []string{"interrupt", "kill", "edit"}[how], pause))
	time.Sleep(pause)
	if how < 2 {
		_ = cmd.Process.Signal([]os.Signal{os.Interrupt, os.Kill}[how]) // it may have ended
	} else {
		s.edit("method.py")
	}
	_ = cmd.Wait()
}

func TestAnySittingEndsWithTheBytesOfAFreshFolder(t *testing.T) {
	const sittings, rounds, movesInRound = 4, 2, 5
	for seed := range uint64(sittings) {
		s := &sitting{workspace: withSolver(t, ""), Rand: rand.New(rand.NewPCG(seed, 0)), isSweep: seed%2 == 1, settings: map[string]string{}}
		for _, key := range editKeys {
			s.edit(key)
		}
		began := time.Now()
		s.run(0, runToOut...)
		longest := time.Since(began)
		for range rounds {
			for range movesInRound {
				s.edit(editKeys[s.IntN(len(editKeys))])
				s.disturb(s.IntN(3) == 0, longest)
			}
			s.run(0, runToOut...)
			s.requireFresh()
			if t.Failed() {
				t.Fatalf("seed %d, after:\n%s", seed, strings.Join(s.diary, "\n"))
			}
		}
	}
}
