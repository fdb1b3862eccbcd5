//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

// In this stand-in for Slurm the local cluster is a, and b takes each job. Only b knows job 123.
var twoClusters = map[string]string{
	"sbatch":   `echo "$@" >> "$0.calls"; echo '123;b'`,
	"scontrol": `echo 'ClusterName             = a'`,
	"squeue":   `case "$*" in *--clusters=b*) echo 'CLUSTER: b'; echo 'state=PENDING mine';; esac`,
}

func TestBothJobsAndTheHintsFollowTheArraysCluster(t *testing.T) {
	w := newWorkspace(t)
	for name, script := range twoClusters {
		w.write("bin/"+name, "#!/bin/sh\n"+script+"\n")
		if err := os.Chmod(w.path("bin/"+name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", w.path("bin"))
	w.write("study.yaml", studyBase+"sweep: {seed: [1, 2]}\n")
	submitted := w.run(0, "submit", "study.yaml", "--", "--clusters=a,b", "--hold", "--job-name=mine")
	mentions(t, submitted.stdout, "`scontrol -M b release 123`")

	array, gather, _ := strings.Cut(w.read("bin/sbatch.calls"), "\n")
	mentions(t, array, "--clusters=a,b", "--hold")
	mentions(t, gather, "--clusters=b", "afterany:123")
	if strings.Contains(gather, "a,b") ||
		strings.Contains(gather, "--hold") {
		t.Errorf("the job that gathers got %s", gather)
	}
	mentions(t, w.run(2, "submit", "study.yaml").stderr, "`scancel -M b 123`")
	mentions(t, w.run(0, "status", "results/study").stdout, "1 waiting")
}
