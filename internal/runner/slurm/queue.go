package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An ID tells a submitted job from all others. Its number alone does not: numbers restart, and each cluster
// has its own.
type ID struct {
	Number  string `json:"number"`
	Name    string `json:"name,omitempty"`
	Cluster string `json:"cluster,omitempty"` // where it runs, if sbatch had a choice
	Origin  string `json:"origin,omitempty"`  // the cluster from which it was submitted, if Slurm said
}

func (id ID) hasName(name string) bool {
	if id.Name == "" { // the first release recorded none
		return strings.HasPrefix(name, NamePrefix)
	}
	return name == id.Name
}

// command is the shell text that applies one of Slurm's commands to the job.
func (id ID) command(program string, words ...string) string {
	if id.Cluster != "" {
		words = append([]string{"-M", id.Cluster}, words...)
	}
	return Quote(slices.Concat([]string{program}, words, []string{id.Number})...)
}

// CancelCommand is what a user types to stop the job.
func (id ID) CancelCommand() string { return id.command("scancel") }

// ReleaseCommand is what a user types to let a held job start.
func (id ID) ReleaseCommand() string { return id.command("scontrol", "release") }

var clusterName = regexp.MustCompile(`(?m)^ClusterName\s*=\s*(\S+)`)

// localCluster is the cluster that Slurm's commands address from here, or "" if it does not say.
func localCluster(ctx context.Context) string {
	out, _ := call(ctx, "", "scontrol", "show", "config")
	if parts := clusterName.FindStringSubmatch(out); parts != nil {
		return parts[1]
	}
	return ""
}

// FromHere is the ID by which to address a recorded job, whose folder may have come from another cluster.
// It reports whether the job was submitted elsewhere.
func (id ID) FromHere(ctx context.Context) (_ ID, elsewhere bool) {
	origin := cmp.Or(id.Origin, id.Cluster)
	if origin == "" {
		return id, false
	}
	if here := localCluster(ctx); here == "" || here == origin {
		return id, false
	}
	id.Cluster = cmp.Or(id.Cluster, origin)
	return id, true
}

// ErrMissing says that Slurm's commands are not installed.
var ErrMissing = errors.New(
	"sbatch and squeue are not on the PATH; submit from the login node of a Slurm cluster, or use `richex run` here",
)

// Installed returns ErrMissing if there is no sbatch.
func Installed() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return ErrMissing
	}
	return nil
}

// parsable matches the answer of sbatch --parsable, among any notices of the site.
var parsable = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)

// Submit queues a job. Its options also go on the command line, because SBATCH_* variables would override the script's.
func Submit(ctx context.Context, job Job) (ID, error) {
	if err := job.Check(); err != nil {
		return ID{}, err
	}
	// Once asked, sbatch may queue the job, so its answer is awaited even after an interrupt.
	out, err := call(context.WithoutCancel(ctx), job.Script(), "sbatch", append(job.arguments(), "--parsable")...)
	if err != nil {
		return ID{}, err
	}
	parts := parsable.FindStringSubmatch(out)
	if parts == nil {
		return ID{}, fmt.Errorf("sbatch gave no job number, but said %q", out)
	}
	name, _ := job.option("job-name")
	return ID{Number: parts[1], Name: strings.TrimSpace(cmp.Or(name, job.Name)), Cluster: parts[2]}, nil
}

// Queue counts a job's tasks that have not ended.
type Queue struct{ Waiting, Running, Ending int }

// Active reports whether any task may still do work.
func (q Queue) Active() bool { return q.Waiting+q.Running > 0 }

// Watch reports each change of a job's Queue until it is empty. It asks less often as time passes, to spare the controller,
// and tolerates a few calls in a row that fail.
func Watch(ctx context.Context, id ID, report func(Queue)) error {
	const patience = 10
	last, silences := Queue{Waiting: -1}, 0
	for began := time.Now(); ; {
		queue, err := Ask(ctx, id)
		if err != nil {
			silences++
			if silences == patience || ctx.Err() != nil {
				return err
			}
		} else {
			if queue.Waiting != last.Waiting || queue.Running != last.Running {
				report(queue)
			}
			last, silences = queue, 0
			if queue == (Queue{}) {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Second+time.Since(began)/10, time.Minute)):
		}
	}
}

// Ask looks a job up. One that Slurm has forgotten has no tasks, even if another now has its number.
func Ask(ctx context.Context, id ID) (q Queue, err error) {
	args := []string{"--noheader", "--array", "--jobs=" + id.Number, "--format=state=%T %j"}
	if id.Cluster != "" {
		args = append(args, "--clusters="+id.Cluster)
	}
	out, err := call(ctx, "", "squeue", args...)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return q, err
	}
	for line := range strings.Lines(out) {
		task, isTask := strings.CutPrefix(strings.TrimSpace(line), "state=")
		switch state, name, _ := strings.Cut(task, " "); {
		case !isTask || !id.hasName(strings.TrimSpace(name)):
		case state == "RUNNING":
			q.Running++
		case state == "COMPLETING":
			q.Ending++
		case !slices.Contains(ended, state):
			q.Waiting++
		}
	}
	return q, nil
}

var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// environment is this process's, without the variables that would change what a command of Slurm's does for richex.
func environment(command string) []string {
	unwanted := []string{"SQUEUE_", "SLURM_CLUSTERS="} // they would hide tasks, or ask another cluster
	if command == "sbatch" {
		// The first three stand for reserved options. The last would pass this job's memory off as the new one's.
		unwanted = []string{"SBATCH_ARRAY_INX=", "SBATCH_ERROR=", "SBATCH_WAIT=", "SLURM_MEM_PER_"}
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(unwanted, func(start string) bool { return strings.HasPrefix(variable, start) })
	})
}

func call(ctx context.Context, input, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	cmd.Env = environment(name)
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrMissing
	case err != nil:
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
