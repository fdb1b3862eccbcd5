package results

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"

	"richex/internal/system/escape"
)

// solutionKeys are the columns of solution.csv that say which weight a row holds.
func (s *Summary) solutionKeys() []string {
	if s.Data.Classes != nil {
		return []string{"class", "feature"}
	}
	return []string{"feature"}
}

// encodeSolutions writes a column for each solution, and a row for each feature, one class after another.
func (r *Results) encodeSolutions() []byte {
	header, classes := r.Summary.solutionKeys(), r.Summary.Data.Classes
	for _, s := range r.Solutions {
		header = append(header, s.Name)
	}
	text := append(record(header...), '\n')
	if len(r.Solutions) == 0 {
		return text
	}
	perClass := len(r.Solutions[0].X) / max(len(classes), 1)
	text = slices.Grow(text, len(r.Solutions[0].X)*(len(strconv.Itoa(perClass))+2+2*len(r.Solutions))) // if all are 0
	var class []byte
	for i := range r.Solutions[0].X {
		j := i % perClass
		if j == 0 && classes != nil {
			class = append(escapedRecord(escape.Label, classes[i/perClass]), ',')
		}
		text = append(text, class...)
		switch {
		case r.Summary.Solution.Intercept && j == perClass-1:
			text = append(text, "intercept"...)
		case r.Features == nil:
			text = appendDefaultName(text, j)
		default:
			text = append(text, record(r.Features[j])...)
		}
		for _, s := range r.Solutions {
			text = appendFloat(append(text, ','), s.X[i])
		}
		text = append(text, '\n')
	}
	return text
}

func (r *Results) readSolutions(text []byte) error {
	layout, keys := r.Summary.Solution, len(r.Summary.solutionKeys())
	incomplete := errors.New("it does not have a line for each feature")
	lines := csv.NewReader(bytes.NewReader(text))
	lines.ReuseRecord = true
	header, err := lines.Read()
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case !bytes.HasSuffix(text, []byte("\n")) || len(header) < keys:
		return incomplete
	case len(header) == keys: // no run has a solution
		return nil
	case layout.Rows < 0 || layout.Rows > len(text):
		return incomplete
	}
	for _, name := range header[keys:] {
		r.Solutions = append(r.Solutions, Solution{escape.FromCell(name), make([]float64, layout.Rows)})
	}
	features := layout.Rows / max(len(r.Summary.Data.Classes), 1)
	if layout.Intercept {
		features--
	}
	for j := 0; ; j++ {
		cells, err := lines.Read()
		switch ended := errors.Is(err, io.EOF); {
		case ended != (j == layout.Rows):
			return incomplete
		case ended:
			return nil
		case err != nil:
			return err
		case j < features:
			r.nameFeature(j, escape.FromCell(cells[keys-1]))
		}
		for i, s := range r.Solutions {
			if cells[keys+i] == "0" {
				continue
			}
			if s.X[j], err = strconv.ParseFloat(cells[keys+i], 64); err != nil {
				return err
			}
		}
	}
}

// nameFeature takes the features' names in order. They stay nil while all are the default.
func (r *Results) nameFeature(j int, name string) {
	var buffer [24]byte
	if r.Features == nil {
		if name == string(appendDefaultName(buffer[:0], j)) {
			return
		}
		r.Features = defaultNames(j)
	}
	r.Features = append(r.Features, name)
}

func appendDefaultName(text []byte, j int) []byte {
	return strconv.AppendInt(append(text, 'x'), int64(j+1), 10)
}

// FeatureNames is Features with the default names written out.
func (r *Results) FeatureNames() []string {
	if r.Features == nil {
		return defaultNames(cmp.Or(r.Summary.Problem.Dimension, r.Summary.Data.Features))
	}
	return r.Features
}

func defaultNames(count int) (names []string) {
	for j := range count {
		names = append(names, string(appendDefaultName(nil, j)))
	}
	return names
}
