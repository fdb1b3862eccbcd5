package dataset

import (
	"fmt"

	"richex/internal/config"
	"richex/internal/table"
)

// choose applies data.target and data.ignore. The contents that it starts name the features and the choice.
func choose(columns []table.Column, spec config.Data) (s table.Selection, c *contents, err error) {
	aside := make([]bool, len(columns))
	var ignored []table.Column
	for _, key := range spec.Ignore {
		i, err := table.Find(columns, key)
		if err != nil {
			return s, nil, fmt.Errorf("data.ignore: %w", err)
		}
		aside[i], ignored = true, append(ignored, columns[i])
	}
	target := len(columns) - 1
	for target > 0 && aside[target] {
		target--
	}
	if spec.Target != "" {
		if target, err = table.Find(columns, spec.Target); err != nil {
			return s, nil, fmt.Errorf("data.target: %w", err)
		}
	}
	if aside[target] {
		return s, nil, fmt.Errorf("the target, %v, is also in data.ignore; take it out of that list", columns[target])
	}
	aside[target], s.Target = true, &columns[target]
	named := false
	s.Columns = make([]table.Column, 0, len(columns))
	for i, column := range columns {
		if !aside[i] {
			named = named || column.Name != "" || column.Place != len(s.Columns)
			s.Columns = append(s.Columns, column)
		}
	}
	if len(s.Columns) == 0 {
		return s, nil, fmt.Errorf("there is no feature beside the target, %v; give at least two columns of data", s.Target)
	}
	c = &contents{notes: []string{targetNote(*s.Target)}}
	if len(ignored) > 0 {
		c.notes = append(c.notes, "Left out "+table.List(len(ignored), func(i int) string { return ignored[i].String() })+".")
	}
	for i := 0; named && i < len(s.Columns); i++ {
		c.features = append(c.features, s.Columns[i].Label())
	}
	return s, c, nil
}

func targetNote(c table.Column) string { return fmt.Sprintf("The target is %v.", c) }
