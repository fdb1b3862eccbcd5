package dataset

import (
	"errors"
	"fmt"
	"slices"

	"richex/internal/config"
	"richex/internal/data/table"
)

// choose makes a selection of data.target, ignore and categorical. The target is read for the given use.
func (c *contents) choose(src *table.Source, spec config.Data, target table.Use) error {
	c.Uses, c.schema.Indexed = map[int]table.Use{}, src.Format == table.LIBSVM
	if spec.Missing == "drop" {
		c.Mode = table.DropGaps
	}
	if c.schema.Indexed && (spec.Target != "" || len(spec.Ignore)+len(spec.Categorical) > 0 || spec.Header != nil) {
		return errors.New("a LIBSVM file has its label first and no named columns; " +
			"remove data.target, ignore, categorical and header")
	}
	categorical, err := src.FindAll(spec.Categorical)
	if err != nil {
		return fmt.Errorf("data.categorical: %w", err)
	}
	for _, i := range categorical {
		c.Uses[i] = table.AsCategory
	}
	ignored, err := src.FindAll(spec.Ignore)
	if err != nil {
		return fmt.Errorf("data.ignore: %w", err)
	}
	slices.Sort(ignored)
	ignored = slices.Compact(ignored)
	for _, i := range ignored {
		if c.Uses[i] == table.AsCategory {
			return fmt.Errorf("%v is in both data.ignore and data.categorical; keep one", src.Column(i))
		}
		c.Uses[i] = table.Skip
		if column := src.Column(i); !column.RowNames {
			c.schema.Unused = append(c.schema.Unused, columnOf(column))
		}
	}
	if src.TargetsApart {
		c.Uses[table.Apart] = target
	} else if err := c.chooseTarget(src, spec.Target, target); err != nil {
		return err
	}
	if len(ignored) > 0 {
		c.notes.Addf("Left out %s.", table.List(len(ignored), func(i int) string { return src.Column(ignored[i]).String() }))
	}
	c.followDeclarations(src.Listed)
	return nil
}

// chooseTarget takes the column named, or else the last that holds data.
func (c *contents) chooseTarget(src *table.Source, name string, use table.Use) (err error) {
	if src.Listed == nil && len(src.Shape) != 2 {
		return fmt.Errorf("the array has the shape %v; "+
			"save a matrix with one row a sample and the target among its columns, such as numpy.c_[X, y]", src.Shape)
	}
	i := src.Width - 1
	for i > 0 && (c.Uses[i] == table.Skip || src.Column(i).RowNames) {
		i--
	}
	if name != "" {
		if i, err = src.Find(name); err != nil {
			return fmt.Errorf("data.target: %w", err)
		}
	}
	column := src.Column(i)
	if c.Uses[i] == table.Skip {
		return fmt.Errorf("the target, %v, is also in data.ignore; take it out of that list", column)
	}
	if use == table.AsLabel && (c.Uses[i] == table.AsCategory || column.Categorical) {
		use = table.AsClass
	}
	c.Uses[i], c.schema.Target = use, new(columnOf(column))
	c.notes.Addf("The target is %v.", column)
	return nil
}

// followDeclarations takes the file's word on the columns that the config does not name.
func (c *contents) followDeclarations(columns []table.Column) {
	for i, column := range columns {
		switch {
		case c.Uses[i] != table.AsNumber:
		case column.RowNames:
			c.Uses[i] = table.Skip
			c.notes.Addf("Column %s is taken as row names.", column.Key())
		case column.Categorical:
			c.Uses[i] = table.AsCategory
		}
		if column.RowNames && column.Name != "" && c.Uses[i] == table.Skip {
			c.schema.RowNames = append(c.schema.RowNames, column.Name)
		}
	}
}
