// Package slurm submits and watches jobs through Slurm's own commands.
package slurm

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// MaxTasks is the most tasks in an array that Slurm allows by default.
const MaxTasks = 1000

// NamePrefix starts the name of each job that the user has not named.
const NamePrefix = "richex-"

// A Job is a shell command to queue, once or as an array.
type Job struct {
	Name string
	// Command is shell text: pass every word from outside through Quote. It finds its log's path in $RICHEX_LOG,
	// and in an array its index in $SLURM_ARRAY_TASK_ID.
	Command string
	LogDir  string // absolute; it must exist, or the job fails and leaves no log
	Options []string

	Tasks    []int // the increasing indices of an array, or nil
	Throttle int   // the most tasks at once, or 0
	After    ID    // if set, the job waits until that one has ended, however it ends
}

// Check refuses what cannot be said safely in a job script.
func (j Job) Check() error {
	if strings.ContainsFunc(j.LogDir, unicode.IsControl) || strings.Contains(j.LogDir, `\`) {
		return fmt.Errorf("sbatch cannot write logs under %q; choose a folder without backslashes or line breaks", j.LogDir)
	}
	options, err := parseOptions(j.Options)
	for _, o := range options {
		if slices.Contains(reserved, o.name) {
			return fmt.Errorf("the sbatch option --%s cannot be passed on: richex lays out the array and its logs, "+
				"and has its own --tasks, --throttle, --wait and --dry-run", o.name)
		}
	}
	return err
}

// arguments are all the job's options for sbatch.
func (j Job) arguments() []string {
	args := append([]string{"--job-name=" + j.Name}, j.Options...)
	args = append(args, "--open-mode=append", "--output="+filepath.Join(strings.ReplaceAll(j.LogDir, "%", "%%"), j.logName("%a")))
	if j.Tasks != nil {
		array := "--array=" + ranges(j.Tasks)
		if j.Throttle > 0 {
			array += fmt.Sprint("%", j.Throttle)
		}
		args = append(args, array)
	}
	if j.After.Number != "" {
		args = append(args, "--dependency=afterany:"+j.After.Number)
	}
	return args
}

func (j Job) logName(index string) string {
	if j.Tasks == nil {
		return "job.log"
	}
	return "task-" + index + ".log"
}

// Script is the job as a file for sbatch. The command replaces the shell, so that Slurm's signals reach it.
func (j Job) Script() string {
	var script strings.Builder
	script.WriteString("#!/bin/sh")
	for _, arg := range j.arguments() {
		if strings.HasPrefix(arg, "-") {
			script.WriteString("\n#SBATCH")
		}
		script.WriteString(" " + quoteDirective(arg))
	}
	fmt.Fprintf(&script, "\nexport RICHEX_LOG=%s/%s\nexec %s\n", Quote(j.LogDir), j.logName(`"$SLURM_ARRAY_TASK_ID"`), j.Command)
	return script.String()
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote makes each word a single word of shell text.
func Quote(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// quoteDirective quotes a word for sbatch's own parser, in which a backslash escapes also inside quotes.
func quoteDirective(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

// ranges writes 0, 1, 2, 5 as 0-2,5.
func ranges(indices []int) string {
	var parts []string
	for len(indices) > 0 {
		n := 1
		for n < len(indices) && indices[n] == indices[0]+n {
			n++
		}
		part := fmt.Sprint(indices[0])
		if n > 1 {
			part += fmt.Sprint("-", indices[n-1])
		}
		parts, indices = append(parts, part), indices[n:]
	}
	return strings.Join(parts, ",")
}
