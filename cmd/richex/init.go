package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"richex/internal/config"
	"richex/internal/data/starter"
	"richex/internal/runner/slurm"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

// choices are what the options say of a data file.
type choices struct {
	data    config.Data
	problem config.Problem
}

func init() {
	var out string
	var given choices
	data := &given.data
	cmd := &cobra.Command{
		Use:   "init [EXAMPLE | DATAFILE | PROGRAM.py]",
		Short: "Write a commented config: a built-in example, or one suited to a data file",
		Long: `Write a commented config that runs as it is. It never overwrites a file.

With no argument, list the examples. Given a data file (CSV, LIBSVM, ARFF, Parquet, JSON Lines, .npy or .npz),
read it and choose the target, the columns, the loss, scaling, penalty and number of iterations.
Given a name that ends in .py, write a Python method to edit, unless that file exists, and a config that runs it.`,
		Example: `  richex init
  richex init lasso
  richex init mydata.csv --target price --ignore street,owner --categorical zip
  richex init mydata.csv --l1 0.1
  richex init mydata.csv --loss hinge
  richex init solver.py`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return exampleNames(), cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listExamples(cmd.OutOrStdout())
			}
			return writeStarter(cmd, args[0], cmp.Or(out, configNameFor(args[0])), given)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the config to write (default: NAME.yaml in this folder)")
	cmd.Flags().StringVar(&data.Target, "target", "", "the `column` to predict, by name or number (default: a guess)")
	cmd.Flags().StringSliceVar(&data.Ignore, "ignore", nil, "`columns` to leave out, beside identifiers and free text")
	cmd.Flags().StringSliceVar(&data.Categorical, "categorical", nil, "`columns` of categories, beside those of words")
	cmd.Flags().StringVar(&given.problem.Loss, "loss", "",
		"the `loss`, such as hinge (default: one that suits the target)")
	cmd.Flags().Float64Var(&given.problem.L1, "l1", 0, "the `weight` of an l1 term, as in the Lasso")
	completeWith(cmd, "loss", starter.LossNames())
	addTextFlags(cmd.Flags(), &data.Header, &data.Encoding, "a guess", "UTF-8")
	root.AddCommand(cmd)
}

var dataExtension = regexp.MustCompile(`(?i)^(.+?)(\.[a-z]\w*)??(\.gz|\.bz2|\.xz)?$`)

func configNameFor(source string) string {
	return dataExtension.ReplaceAllString(filepath.Base(source), "$1") + ".yaml"
}

func writeStarter(cmd *cobra.Command, source, out string, given choices) error {
	if _, err := os.Lstat(out); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; choose another name with --out", out)
	}
	text, err := example(source)
	switch hasOptions := !reflect.ValueOf(given).IsZero(); {
	case strings.EqualFold(filepath.Ext(source), ".py"):
		if hasOptions {
			return fmt.Errorf("%s is a program, and options other than --out are for a data file", source)
		}
		text, err = startProgram(cmd.OutOrStdout(), source, filepath.Dir(out))
	case err != nil:
		text, err = suggest(cmd.Context(), cmd.ErrOrStderr(), source, filepath.Dir(out), given)
	case hasOptions:
		err = fmt.Errorf("%s is an example, and options other than --out are for a data file; "+
			"write ./%[1]s if you have a file of that name", source)
	}
	if err != nil {
		return err
	}
	if err := createFile(out, text); err != nil {
		return exit.Failure(err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Next: richex run %s\n", out, slurm.Quote(out))
	return nil
}

// suggest returns a config for a data file, to be saved in dir.
func suggest(ctx context.Context, messages io.Writer, path, dir string, given choices) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is neither a file nor one of the examples: %s",
			path, strings.Join(exampleNames(), ", "))
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder or a pipe; give a file that the config can refer to", path)
	}
	pool := parallel.New(runtime.GOMAXPROCS(0))
	defer pool.Close()
	given.data.File = path
	plan, err := starter.Suggest(ctx, given.data, given.problem, pool)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(messages, strings.Join(plan.Notes, "\n"))
	if dir != "." || strings.HasPrefix(path, "~") { // a config's paths start from its own folder
		if plan.Data.File, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return plan.YAML()
}

// createFile writes a file that does not exist yet, whole or not at all.
func createFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
