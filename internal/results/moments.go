package results

import "richex/internal/system/parallel"

// MomentsFile holds the bias and the variance of each repeated run whose x* is known.
const MomentsFile = "moments.csv"

// A Moment describes one estimate over a run's repeats, whose mean is x̄: a line of moments.csv.
type Moment struct {
	Run, Estimator string
	Order          int
	Parameter      float64 // NaN if the run has none
	K, Repeats     int
	Bias           float64 // ‖x̄ − x*‖². Noise alone adds Variance/Repeats to it
	Variance       float64 // Σ‖x_r − x̄‖²/(Repeats − 1)
}

// momentColumns lay a moment out as a row, whose Repeat holds the number of repeats.
var momentColumns = append(keyColumns[:4:4], table{
	{"k", func(r *Row) any { return &r.K }},
	{"repeats", func(r *Row) any { return &r.Repeat }},
	{"bias", func(r *Row) any { return &r.Bias }},
	{"variance", func(r *Row) any { return &r.Variance }},
}...)

func encodeMoments(pool *parallel.Pool, moments []Moment) []byte {
	rows := make([]Row, len(moments))
	for i, m := range moments {
		rows[i] = Row{Run: m.Run, Estimator: m.Estimator, Order: m.Order, Parameter: m.Parameter, K: m.K, Repeat: m.Repeats}
		rows[i].Bias, rows[i].Variance = m.Bias, m.Variance
	}
	return momentColumns.encode(pool, rows)
}

func (r *Results) readMoments(text []byte, count int) error {
	rows, err := momentColumns.decodeAll(text, count)
	for _, row := range rows {
		r.Moments = append(r.Moments, Moment{row.Run, row.Estimator, row.Order, row.Parameter, row.K, row.Repeat, row.Bias, row.Variance})
	}
	return err
}
