package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"richex/internal/numeric/kernel"
)

// Terms gives the terms of a sequence one at a time, so that they need not fit in memory together.
type Terms interface {
	Shape() (count, width int)
	Read(i int, dst []float64) error
}

// Rows are Terms in memory.
type Rows [][]float64

// Shape is the number of terms and of coordinates.
func (r Rows) Shape() (count, width int) {
	if len(r) == 0 {
		return 0, 0
	}
	return len(r), len(r[0])
}

// Read copies term i.
func (r Rows) Read(i int, dst []float64) error {
	copy(dst, r[i])
	return nil
}

// A NotFiniteError locates a NaN or an infinity, counting from 0.
type NotFiniteError struct {
	Term, Coordinate int
	Value            float64
}

func (e NotFiniteError) Error() string {
	return fmt.Sprintf("coordinate %d of term %d is %v", e.Coordinate+1, e.Term+1, e.Value)
}

// ordered are Terms by increasing k, which is the index or, as it goes to zero, its reciprocal.
type ordered struct {
	Terms
	k        []float64
	given    []float64 // the indices as they were given
	places   []int     // where each term was given; nil if they came in order
	repeated bool      // some index is
}

func (o ordered) index(i int) float64 { return o.given[o.place(i)] }

// sameIndex says whether k and the next one differ by no more than rounding.
func sameIndex(k, next float64) bool { return next <= k*(1+1e-13) }

// distinct counts the positive indices.
func (o ordered) distinct() (count int) {
	for i, k := range o.k {
		if k > 0 && (i == 0 || !sameIndex(o.k[i-1], k)) {
			count++
		}
	}
	return count
}

func (o ordered) place(i int) int {
	if o.places == nil {
		return i
	}
	return o.places[i]
}

func (o ordered) Read(i int, dst []float64) error { return o.Terms.Read(o.place(i), dst) }

func putInOrder(indices []float64, terms Terms, options Options) (ordered, error) {
	o, toZero := ordered{Terms: terms, k: indices, given: indices}, options.ToZero
	if toZero || !slices.IsSorted(indices) {
		o.k = slices.Clone(indices)
	}
	for i, index := range indices {
		if toZero {
			o.k[i] = 1 / index
		}
		if toZero && (!(o.k[i] > 0) || !kernel.Finite(o.k[i])) {
			return o, fmt.Errorf("term %d has the index %v, but step sizes must be positive", i+1, index)
		}
		if index < 0 || !kernel.Finite(index) {
			return o, fmt.Errorf("term %d has the index %v, but iteration counts must be 0 or more", i+1, index)
		}
	}
	if !slices.IsSorted(o.k) {
		o.places = make([]int, len(indices))
		for i := range o.places {
			o.places[i] = i
		}
		slices.SortStableFunc(o.places, func(a, b int) int { return cmp.Compare(o.k[a], o.k[b]) })
		slices.Sort(o.k)
	}
	for i := 1; i < len(o.k); i++ {
		o.repeated = o.repeated || sameIndex(o.k[i-1], o.k[i])
		if o.repeated && !toZero && !options.Meshes {
			return o, fmt.Errorf("the index %v is repeated, in terms %d and %d; keep one term for each index",
				indices[o.place(i)], o.place(i-1)+1, o.place(i)+1)
		}
	}
	return o, nil
}
