package table_test

import (
	"context"
	"fmt"

	"richex/internal/data/table"
)

func ExampleWith() {
	ctx := context.Background()
	err := table.With(ctx, "../testdata/tables/na-label.arff", table.Options{}, func(src *table.Source) error {
		class, err := src.Find("class")
		if err != nil {
			return err
		}
		t, err := src.Read(ctx, table.Selection{Uses: map[int]table.Use{class: table.AsLabel}}, nil)
		if err != nil {
			return err
		}
		fmt.Println(t.Dense().Data, t.Target, t.Labels.Words)
		return nil
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: [0.1 0.5 0.9 0.2 0.6 1.1] [0 1 2 0 1 2] [EU NA APAC]
}
