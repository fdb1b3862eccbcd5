package predict

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"richex/internal/data/dataset"
	"richex/internal/results"
)

// Format 1 has no schema. The features' names, the config and these notes say nearly all of it.
var (
	targetNote = regexp.MustCompile(`^The target is column (.+)\.$`)
	labelsNote = regexp.MustCompile(`^Labels: (.+) is \+1 \([\d,]+ rows?\); (.+) (is|are) -1 \(`)
)

// fromFormat1 finds the schema of results in format 1. Their weights apply to raw rows only if those were not scaled.
func (m *Model) fromFormat1(res *results.Results) error {
	if m.Data.Scale != "none" {
		return errors.New("whose weights apply to the rows after scaling, and which did not keep the scales")
	}
	names, s := res.FeatureNames(), &dataset.Schema{Indexed: true, FirstIndex: 1}
	m.intercept = m.Data.BiasColumn
	if m.intercept {
		names = names[:len(names)-1]
	}
	for _, note := range res.Summary.Data.Notes {
		if parts := targetNote.FindStringSubmatch(note); parts != nil {
			s.Target, s.Indexed = &dataset.Column{}, false
			s.Target.Name, _ = strconv.Unquote(parts[1])
			if s.Target.Name == "" {
				s.Target.Place = placeOf(parts[1])
			}
		}
		if parts := labelsNote.FindStringSubmatch(note); parts != nil {
			s.Positive, s.Labels = parts[1], []string{parts[1], parts[2]}
			if parts[3] == "are" {
				s.Labels = append(s.Labels[:1], strings.Split(parts[2], ", ")...)
			}
		}
		if note == "Indices count from 0." {
			s.FirstIndex = 0
		}
	}
	// A file with a header left only names, and one without only places.
	headed := s.Target != nil && s.Target.Name != "" ||
		slices.ContainsFunc(names, func(name string) bool { return placeOf(name) == 0 })
	columnOf := func(key string) dataset.Column {
		if headed {
			return dataset.Column{Name: key, Kind: dataset.Number}
		}
		return dataset.Column{Place: placeOf(key), Kind: dataset.Number}
	}
	for _, name := range names {
		s.Columns = append(s.Columns, columnOf(name))
	}
	for _, key := range m.Data.Ignore {
		s.Unused = append(s.Unused, columnOf(key))
	}
	s.Width, m.schema = len(names), s
	return nil
}

// placeOf is 3 for the column called 3 or x3, and 0 for one with a name.
func placeOf(key string) int {
	place, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(key), "x"))
	return place
}
