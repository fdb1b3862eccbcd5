package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/runner/saved"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

func init() {
	var outline, out string
	cmd := &cobra.Command{
		Use:   "page [DIR...]",
		Short: "Put several experiments' figures and claims on one page",
		Long: `Put the figures of several experiments on one page, each with its claims and their verdicts.
With no DIR, every folder under results/ is shown. A sweep is one experiment.
The page is index.html, in the first DIR or, if that is itself an experiment, beside it.
Each experiment's report gets a link back to it.`,
		Example: `  richex page
  richex page results --outline talk.yaml --out site`,
		RunE: func(cmd *cobra.Command, args []string) error { return writePage(cmd.Context(), args, outline, out) },
	}
	cmd.Flags().StringVar(&outline, "outline", "", "order the figures as this YAML `file` does")
	cmd.Flags().StringVar(&out, "out", "", "write into this `folder`")
	root.AddCommand(cmd)
}

// pageFolder is the first folder that was searched or, if that is the first experiment's own, the one above it.
func pageFolder(roots []string, first saved.Folder) string {
	root := saved.DefaultRoot
	if len(roots) > 0 {
		root = filepath.Clean(roots[0])
	}
	if root == first.Dir {
		return filepath.Join(root, "..")
	}
	return root
}

func writePage(ctx context.Context, args []string, outlineFile, out string) error {
	var outline plotting.Outline
	if outlineFile != "" {
		text, err := os.ReadFile(outlineFile)
		if err != nil {
			return err
		}
		if outline, err = plotting.ParseOutline(text); err != nil {
			return fmt.Errorf("%s is not an outline, which has a title and sections: %w", outlineFile, err)
		}
	}
	folders, err := saved.Find(args, false)
	if err != nil {
		return err
	}
	out = cmp.Or(out, pageFolder(args, folders[0]))
	pool := parallel.New(runtime.GOMAXPROCS(0))
	defer pool.Close()
	page, err := saved.Gallery(ctx, folders, outline, out, pool)
	if err != nil {
		return err
	}
	text, err := page.HTML(pool)
	if err != nil {
		return exit.Failure(err)
	}
	files := []results.File{{Name: chart.IndexName, Data: text}}
	if err := listWritten(out, files, results.WriteFiles(out, files)); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := folder.LinkToIndex(out); err != nil { // the page is of use even if a folder is busy or read-only
			fmt.Fprintf(os.Stderr, "Note: the report in %s does not link back: %v\n", folder.Dir, err)
		}
	}
	return nil
}
