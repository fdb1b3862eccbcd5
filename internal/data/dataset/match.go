package dataset

import (
	"fmt"
	"slices"
	"strings"

	"richex/internal/data/table"
)

// source is the column that the j-th of a schema's Width comes from.
func (s *Schema) source(j int) Column {
	if s.Columns == nil {
		return Column{Place: j + 1, Kind: Number}
	}
	return s.Columns[j]
}

// named reports whether any feature's column has a name.
func (s *Schema) named() bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Name != "" })
}

func (s *Schema) hasCategories() bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Kind == Category })
}

// match refuses a test file's columns if they differ in number or kind, or in name where both have one.
func (s *Schema) match(other *Schema) error {
	if other.Width != s.Width {
		return fmt.Errorf("it has %s, not %d; save both with the same columns", table.Count(other.Width, "feature"), s.Width)
	}
	for j := range s.Width {
		if err := s.source(j).match(other.source(j)); err != nil {
			return err
		}
	}
	if s.Target == nil || other.Target == nil {
		return nil
	}
	return s.Target.match(*other.Target)
}

func (c Column) match(other Column) error {
	if c.Name != "" && other.Name != "" && !strings.EqualFold(c.Name, other.Name) {
		return fmt.Errorf("it has the column %q in place of %q; save both with the same columns in the same order",
			other.Name, c.Name)
	}
	if c.Kind != other.Kind {
		return fmt.Errorf("only one of them declares %v as categories; list it in data.categorical", c.asInTable())
	}
	return nil
}

// locate returns the positions of the features' columns in a file to predict from.
func (s *Schema) locate(src *table.Source) (found []int, err error) {
	var positions []int // of the columns that hold data
	named := false
	for i := range src.Width {
		if column := src.Column(i); !s.isIndex(column) {
			positions, named = append(positions, i), named || column.Name != ""
		}
	}
	if named && s.named() {
		found, err = s.locateByName(slices.DeleteFunc(slices.Clone(src.Listed), s.isIndex))
	} else {
		found, err = s.locateByOrder(len(positions))
		src.Notes = slices.Insert(src.Notes, 0, "The columns are taken in the training file's order.")
	}
	for j, i := range found {
		found[j] = positions[i]
	}
	return found, err
}

// isIndex tells whether a column is the index of a data frame, in its file or in the training file, and no feature.
func (s *Schema) isIndex(c table.Column) bool {
	isFeature := func(own Column) bool { return own.Name == c.Name && (c.Name != "" || own.Place == c.Place+1) }
	return (c.RowNames || slices.Contains(s.RowNames, c.Name)) && !slices.ContainsFunc(s.Columns, isFeature)
}

// others are the training file's columns that give no feature, with or without the target.
func (s *Schema) others(withTarget bool) []Column {
	if withTarget && s.Target != nil {
		return append(slices.Clone(s.Unused), *s.Target)
	}
	return s.Unused
}

// locateByOrder returns where the features' columns are among so many. Those must be the training file's,
// or they without the target, or the features' alone.
func (s *Schema) locateByOrder(count int) ([]int, error) {
	if s.source(0).Place == 0 {
		return nil, fmt.Errorf("it has no header, and the results know their columns only by name; add one, with %s",
			table.List(s.Width, func(j int) string { return table.Quote(s.source(j).Name) }))
	}
	for _, others := range [][]Column{s.others(true), s.others(false), nil} {
		if count != s.Width+len(others) {
			continue
		}
		var places []int
		for _, other := range others {
			places = append(places, other.Place)
		}
		slices.Sort(places)
		found := make([]int, s.Width)
		for j := range found {
			before, _ := slices.BinarySearch(places, s.source(j).Place)
			found[j] = j + before
		}
		return found, nil
	}
	all := s.Width + len(s.others(true))
	fault := fmt.Sprintf("column %d is unknown", all+1)
	if count < s.Width {
		fault = fmt.Sprintf("%v is missing", s.source(count).asInTable())
	} else if count < all {
		fault = "it is not clear which are missing"
	}
	return nil, fmt.Errorf("it has %d columns, and the training file had %d, of which %d gave features: %s",
		count, all, s.Width, fault)
}

// locateByName returns where the features' columns are among a file's. Letter case counts only where two names
// differ in nothing else. Columns of one name, or without one, are taken in their order.
func (s *Schema) locateByName(columns []table.Column) ([]int, error) {
	known := slices.Concat(s.Columns, s.others(true)) // the features' come first
	alike := map[string][]int{}
	for j, c := range known {
		alike[strings.ToLower(c.Name)] = append(alike[strings.ToLower(c.Name)], j)
	}
	for _, group := range alike {
		slices.SortStableFunc(group, func(a, b int) int { return known[a].Place - known[b].Place })
	}
	found := slices.Repeat([]int{-1}, s.Width)
	var unknown, missing []table.Column
	for i, column := range columns {
		key := strings.ToLower(column.Name)
		candidates := alike[key]
		if len(candidates) == 0 {
			unknown = append(unknown, column)
			continue
		}
		pick := max(slices.IndexFunc(candidates, func(j int) bool { return known[j].Name == column.Name }), 0)
		if j := candidates[pick]; j < s.Width {
			found[j] = i
		}
		candidates[0], candidates[pick] = candidates[pick], candidates[0]
		alike[key] = candidates[1:]
	}
	for j, i := range found {
		if i < 0 {
			missing = append(missing, s.source(j).asInTable())
		}
	}
	var faults []string
	if missing != nil {
		faults = append(faults, "it lacks "+table.Names(missing))
	}
	if unknown != nil {
		faults = append(faults, "the training file did not have "+table.Names(unknown))
	}
	if faults == nil {
		return found, nil
	}
	remedy := "give the columns that the model was trained on"
	if len(unknown) == len(columns) {
		remedy += ", or --header false if the first row is data"
	}
	return nil, fmt.Errorf("%s; %s", strings.Join(faults, ", and "), remedy)
}
