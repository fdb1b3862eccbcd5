package matrix

// DenseIsSmaller compares the bytes of a dense matrix with those of a sparse one.
func DenseIsSmaller(rows, cols, entries int) bool {
	return 8*float64(rows)*float64(cols) <= 12*float64(entries)+8*float64(rows)
}

// ColumnOf is the column of the k-th value in a row of a matrix, dense or sparse.
func ColumnOf(columns []int32, k int) int {
	if columns == nil {
		return k
	}
	return int(columns[k])
}

// Take gathers some rows and their targets, if there are any, with room as in Matrix.Pick.
func Take(a Matrix, targets []float64, rows []int, room Matrix) (Matrix, []float64) {
	taken := make([]float64, min(len(rows), len(targets)))
	for k := range taken {
		taken[k] = targets[rows[k]]
	}
	return a.Pick(rows, room), taken
}
