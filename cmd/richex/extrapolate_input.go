package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"richex/internal/data/sequence"
)

// addInputFlags adds the flags that say how to read a sequence.
func addInputFlags(flags *pflag.FlagSet, request *sequence.Request) {
	flags.StringVar(&request.Index, "index", "",
		"the `column` of iteration counts or step sizes, by name or number, or none (default: rows are k = 1, 2, …)")
	flags.StringSliceVar(&request.Columns, "columns", nil,
		"the `columns` that hold the terms (default: all but the index, clocks, counters and text)")
	flags.StringVar(&request.Stderr, "stderr", "", "the `column` of standard errors, one for each term")
	flags.Float64SliceVar(&request.At, "at", nil, "the `indices` of the files or of one file's rows, in their order")
	flags.Lookup("at").DefValue = ""
	addTextFlags(flags, &request.Header, &request.Encoding, "a guess", "UTF-8")
}

// addTextFlags adds the flags that settle what a table of text leaves open. The last two arguments describe their defaults.
func addTextFlags(flags *pflag.FlagSet, header **bool, encoding *string, usualHeader, usualEncoding string) {
	flags.Func("header", "whether the first row holds names: `true|false` (default: "+usualHeader+")", func(text string) error {
		value, ok := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(text)]
		if !ok {
			return errors.New("write --header true or --header false")
		}
		*header = &value
		return nil
	})
	flags.StringVar(encoding, "encoding", "", "the text's `encoding`, such as latin1 (default: "+usualEncoding+")")
}
