package sequence

import (
	"fmt"
	"slices"

	"richex/internal/data/npy"
	"richex/internal/data/table"
	"richex/internal/system/machine"
)

// gridOfNumPy takes an array whose first axis counts the terms, or several arrays that are a term each.
func gridOfNumPy(arrays []*npy.Array, r Request) (g *grid, err error) {
	if len(arrays) > 1 {
		g, err = gridOfArrays(arrays)
	} else {
		g, err = gridOfRows(arrays[0])
	}
	if err != nil {
		return nil, err
	}
	return g, g.assignRoles(r)
}

// gridOfArrays reads one array at a time.
func gridOfArrays(arrays []*npy.Array) (*grid, error) {
	first := arrays[0]
	for i, a := range arrays {
		if !slices.Equal(a.Shape, first.Shape) || a.Len() == 0 {
			return nil, fmt.Errorf("each of its %d arrays is a term, "+
				"but array %d has the shape %v and the first has %v; "+
				"save terms of one shape, or one array with a row for each", len(arrays), i+1, a.Shape, first.Shape)
		}
	}
	if err := machine.Fits("reading it", 16*float64(first.Len())); err != nil {
		return nil, err
	}
	term := make([]float64, first.Len())
	g := &grid{rows: len(arrays), heading: table.Heading{Width: len(term)}, shape: first.Shape}
	g.row = func(i int) ([]float64, error) { return term, arrays[i].ReadRows(term, 0) }
	g.where = func(i int) string { return fmt.Sprint("array ", i+1) }
	g.notef("Each of the file's %d arrays is a term.", len(arrays))
	return g, nil
}

// gridOfRows reads rows a block at a time. In Fortran order every block costs a read for each column,
// so blocks are then as large as a quarter of the file.
func gridOfRows(array *npy.Array) (*grid, error) {
	rows, width := array.Dims()
	if len(array.Shape) == 0 || rows == 0 || width == 0 {
		return nil, fmt.Errorf("an array of shape %v holds no terms", array.Shape)
	}
	blockBytes := 1 << 16
	if array.Fortran {
		blockBytes = max(32<<20, array.Len()*array.Type.Size()/4)
	}
	height := max(1, min(rows, blockBytes/8/width))
	if err := machine.Fits("reading it", 8*float64(width)*float64(height+1)); err != nil {
		return nil, err
	}
	g := &grid{rows: rows, heading: table.Heading{Width: width}, shape: array.Shape[1:]}
	g.where = func(i int) string { return fmt.Sprint("row ", i+1) }
	block, held := make([]float64, height*width), -1
	g.row = func(i int) ([]float64, error) {
		if first := i - i%height; first != held {
			if err := array.ReadRows(block[:min(height, rows-first)*width], first); err != nil {
				return nil, err
			}
			held = first
		}
		return block[(i-held)*width:][:width], nil
	}
	return g, nil
}
