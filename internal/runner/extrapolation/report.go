// Package extrapolation presents the limit of a user's sequence: as text, as JSON and as a figure.
package extrapolation

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"richex/internal/analysis/tabulate"
	"richex/internal/extrap"
	"richex/internal/extrap/diagnosis"
	"richex/internal/numeric/kernel"
)

// A Report is what was found about a sequence, ready to be printed or drawn.
type Report struct {
	*diagnosis.Result
	Options diagnosis.Options
	Name    string    // of the sequence
	Indices []float64 // of its terms
	Width   int       // its coordinates
	Names   []string  // theirs, or nil
	Runs    *Runs     // nil unless richex ran a program for the terms
}

// Runs count the evaluations of a program.
type Runs struct {
	Count   int    `json:"runs"`
	Reused  int    `json:"reused"` // those of them that an earlier call made
	Stopped string `json:"stopped"`
}

func (r Runs) String() string {
	if r.Reused > 0 {
		return fmt.Sprintf("%d, of which %d from the log; stopped by %s", r.Count, r.Reused, r.Stopped)
	}
	return fmt.Sprintf("%d; stopped by %s", r.Count, r.Stopped)
}

// Write prints the report as text or JSON, with the tableau if it is asked for.
func (e Report) Write(w io.Writer, asJSON, withTableau bool) error {
	if asJSON {
		return e.writeJSON(w, withTableau)
	}
	return e.writeText(w, withTableau)
}

// Err says why there is no limit, or is nil.
func (e Report) Err() error {
	if e.Limit != nil {
		return nil
	}
	return fmt.Errorf("%s: the sequence is %s", e.Name, e.Behaviour)
}

func (e Report) indexName() string { return tabulate.OneLine(e.Options.IndexLabel()) }

func (e Report) estimatorName() string {
	name := fmt.Sprintf("%s of order %d", e.Estimator, e.Order)
	switch {
	case e.Fitted:
		return name + " by least squares"
	case e.Logs > 0:
		return name + " with logarithms"
	case e.Order > 0:
		return name
	case e.From != e.To:
		return "plain mean"
	}
	return "plain"
}

func (e Report) writeText(w io.Writer, withTableau bool) error {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s %s\n", name, fmt.Sprintf(format, args...))
	}
	line("terms", "%d of dimension %d, %s from %.7g to %.7g",
		len(e.Indices), e.Width, e.indexName(), slices.Min(e.Indices), slices.Max(e.Indices))
	if e.Runs != nil {
		line("runs", "%s", e.Runs)
	}
	if e.Behaviour == diagnosis.Power {
		line("behaviour", "power, with exponent %.4g and steadiness %.2f", e.Exponent, e.Steadiness)
	} else {
		line("behaviour", "%s", e.Behaviour)
	}
	if e.Limit != nil {
		if e.From == e.To {
			line("estimator", "%s: the term at %s = %.7g", e.estimatorName(), e.indexName(), e.To)
		} else {
			line("estimator", "%s, on %s from %.7g to %.7g", e.estimatorName(), e.indexName(), e.From, e.To)
		}
		line("limit", "%s", e.limitText())
		line("error", "%.1e, against %.1e for the last term", e.Error, e.LastError)
	}
	fmt.Fprintf(&text, "\n%s\n", tabulate.OneLine(e.Advice))
	if withTableau {
		text.WriteString("\n")
		if err := tabulate.Write(&text, tabulate.Text, e.tableauTable()); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// limitText shows the first coordinates, one a line.
func (e Report) limitText() string {
	const most = 10
	var lines []string
	for j, v := range e.Limit[:min(len(e.Limit), most)] {
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if e.Names != nil && len(e.Limit) > 1 {
			text = fmt.Sprintf("%-24s %s", text, tabulate.OneLine(e.Names[j]))
		}
		lines = append(lines, text)
	}
	if len(e.Limit) > most {
		lines = append(lines, fmt.Sprintf("and %d more; --out saves them all", len(e.Limit)-most))
	}
	return strings.Join(lines, "\n           ")
}

func (e Report) tableauTable() tabulate.Table {
	tableau := e.Tableau()
	t := tabulate.Table{Title: "Estimates by " + tableau.Estimator}
	digits := 13
	if e.Width > 1 {
		t.Title, digits = "Distance from the answer of the estimates by "+tableau.Estimator, 3
	}
	t.Columns = []tabulate.Column{{Name: e.indexName(), Numeric: true}, {Name: "term", Numeric: true}}
	for order := 1; order <= extrap.MaxOrder; order++ {
		t.Columns = append(t.Columns, tabulate.Column{Name: fmt.Sprint("order ", order), Numeric: true, Optional: true})
	}
	for i, row := range tableau.Rows {
		cells := make([]string, len(t.Columns))
		cells[0] = fmt.Sprintf("%.7g", tableau.Indices[i])
		for order, v := range row {
			if kernel.Finite(v) {
				cells[order+1] = fmt.Sprintf("%#.*g", digits, v)
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func (e Report) writeJSON(w io.Writer, withTableau bool) error {
	type tableauRow struct {
		Index     float64    `json:"index"`
		Estimates []*float64 `json:"estimates"` // by order
	}
	known := func(v float64, applies bool) *float64 {
		if !applies || !kernel.Finite(v) {
			return nil
		}
		return &v
	}
	var rows []tableauRow
	if withTableau {
		tableau := e.Tableau()
		for i, row := range tableau.Rows {
			rows = append(rows, tableauRow{Index: tableau.Indices[i]})
			for _, v := range row {
				rows[i].Estimates = append(rows[i].Estimates, known(v, true))
			}
		}
	}
	return json.NewEncoder(w).Encode(struct {
		Behaviour    string       `json:"behaviour"`
		Estimator    string       `json:"estimator"`
		Exponent     *float64     `json:"exponent"`
		ExponentStep *float64     `json:"exponent_step"`
		Steadiness   *float64     `json:"steadiness"`
		Order        int          `json:"order"`
		Terms        int          `json:"terms"`
		From         float64      `json:"from"`
		To           float64      `json:"to"`
		Error        *float64     `json:"error"`
		LastError    *float64     `json:"last_term_error"`
		Advice       string       `json:"advice"`
		Names        []string     `json:"names,omitempty"`
		Limit        []float64    `json:"limit"`
		Tableau      []tableauRow `json:"tableau,omitempty"`
		*Runs
	}{
		e.Behaviour, e.Estimator, known(e.Exponent, e.Exponent > 0), known(e.ExponentStep, e.Exponent > 0),
		known(e.Steadiness, e.Behaviour == diagnosis.Power),
		e.Order, len(e.Indices), e.From, e.To, known(e.Error, e.Limit != nil), known(e.LastError, e.Limit != nil),
		e.Advice, e.Names, e.Limit, rows, e.Runs,
	})
}
