package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"richex/internal/config"
	"richex/internal/runner/predict"
	"richex/internal/system/durable"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

func init() {
	var run, out string
	var data config.Data
	cmd := &cobra.Command{
		Use:   "predict DIR FILE",
		Short: "Apply the weights in a results folder to the rows of a file",
		Long: `Write a CSV file whose column prediction has a value or a label for each row of FILE, in order.

FILE has the training file's columns. It may lack the target and the ignored columns, and order named columns
differently. Only the results folder is needed, not the training data.`,
		Example: `  richex predict results/mydata new.csv
  richex predict results/mydata new.csv --run averaged --out predictions.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			data.File = args[1]
			return writePredictions(cmd, args[0], run, out, data)
		},
	}
	cmd.Flags().StringVar(&run, "run", "",
		"the run whose weights to use, by `name` (default: the one that ended lowest)")
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write (default: standard output)")
	addTextFlags(cmd.Flags(), &data.Header, &data.Encoding, "as in training", "as in training")
	root.AddCommand(cmd)
}

func writePredictions(cmd *cobra.Command, dir, run, out string, data config.Data) error {
	if out != "" {
		if err := durable.CheckOutput(out, data.File); err != nil {
			return err
		}
	}
	model, err := predict.Load(dir, run)
	if err != nil {
		return err
	}
	model.Data.File = data.File
	model.Data.Header = cmp.Or(data.Header, model.Data.Header)
	model.Data.Encoding = cmp.Or(data.Encoding, model.Data.Encoding)
	pool := parallel.New(runtime.GOMAXPROCS(0))
	defer pool.Close()
	cells, err := model.Predict(cmd.Context(), pool)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, strings.Join(model.Notes, "\n"))
	write := func(w io.Writer) error { return predict.Write(w, cells) }
	if out == "" {
		return exit.Failure(write(cmd.OutOrStdout()))
	}
	kept, err := durable.WriteKeeping(out, write)
	if kept != "" {
		fmt.Fprintf(os.Stderr, "The earlier %s is now %s.\n", out, kept)
	}
	return exit.Failure(err)
}
