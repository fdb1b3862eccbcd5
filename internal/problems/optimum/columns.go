package optimum

import (
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// restrict returns p on some of its columns.
func restrict(pool *parallel.Pool, p *problems.Linear, columns matrix.Columns) *problems.Linear {
	part := *p
	part.A = columns.From(p.A)
	part.Op = matrix.NewOperator(pool, part.A)
	return &part
}

// usedColumns is matrix.UsedColumns, unless empty columns may take weight.
func usedColumns(p *problems.Linear, g penalty) (used matrix.Columns, pays bool) {
	if g.fixesSum {
		return used, false
	}
	return matrix.UsedColumns(p.A)
}
