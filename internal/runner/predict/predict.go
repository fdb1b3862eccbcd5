package predict

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/escape"
	"richex/internal/system/parallel"
)

// unknown is not an empty cell, since most readers would skip its line and shift the later rows.
const unknown = "NA"

// Predict returns a cell for each row of m.Data.File: a value or a label, or NA for a row with a missing number.
func (m *Model) Predict(ctx context.Context, pool *parallel.Pool) ([]string, error) {
	a, notes, err := m.schema.Read(ctx, m.Data, pool)
	if err != nil {
		return nil, err
	}
	rows, features := a.Dims()
	cells, scores, perClass := make([]string, rows), make([]float64, m.scores), len(m.weights)/m.scores
	labels, incomplete := m.labels(), 0
	for i := range cells {
		for c := range scores {
			weights := m.weights[c*perClass:][:perClass]
			a.DotRows(scores[c:c+1], []int{i}, weights[:features])
			if m.intercept {
				scores[c] += weights[features]
			}
		}
		if kernel.AllFinite(scores) {
			cells[i] = cellOf(scores, labels)
			continue
		}
		_, values := a.Row(i)
		if m.Data.Missing != "drop" || !slices.ContainsFunc(values, math.IsNaN) {
			return nil, fmt.Errorf("%s: row %d has a number that is missing, infinite or too large; correct it",
				m.Data.File, i+1)
		}
		cells[i] = unknown
		incomplete++
	}
	m.Notes = append(m.Notes, notes...)
	if incomplete > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("The prediction is %s for %s with missing values.",
			unknown, english.Plural(incomplete, "row", "")))
	}
	return cells, nil
}

// labels are the cells for each class, or with one score for the classes −1 and +1. They are nil for regression.
func (m *Model) labels() []string {
	s := m.schema
	labels := slices.Clone(s.Labels)
	if m.scores == 1 && labels != nil {
		negative := "not " + s.Positive
		if len(labels) == 2 {
			negative = slices.DeleteFunc(labels, func(label string) bool { return label == s.Positive })[0]
		}
		labels = []string{negative, s.Positive}
	}
	for i, label := range labels {
		labels[i] = escape.Label(label)
	}
	return labels
}

func cellOf(scores []float64, labels []string) string {
	switch {
	case labels == nil:
		return strconv.FormatFloat(scores[0], 'g', -1, 64)
	case len(scores) > 1:
		return labels[problems.Winner(scores, 1)]
	case scores[0] > 0:
		return labels[1]
	}
	return labels[0]
}

// Write writes the cells as a CSV file with the column prediction.
func Write(w io.Writer, cells []string) error {
	lines := csv.NewWriter(w)
	_ = lines.Write([]string{"prediction"}) // Error reports it
	for _, cell := range cells {
		_ = lines.Write([]string{cell})
	}
	lines.Flush()
	return lines.Error()
}
