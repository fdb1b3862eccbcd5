package matrix

import "richex/internal/numeric/kernel"

// A Block is some rows of A·x. They are consecutive, unless the pass is in strands.
type Block struct {
	Part    int // blocks of one part are visited in order, by one worker; below MaxParts
	First   int // its first row
	Rows    int
	U       []float64 // width values a row, for one member of the Stack after another, with capacity for one more
	Scratch []float64 // at least width values a row

	gap int // if not 0, the rows come from each strand in turn, and the strands start so many rows apart
}

// maxBlock bounds the values in a Block for each member of a Stack, so that they stay in the first-level cache.
const maxBlock = 512

// Row returns the number of the block's ith row.
func (b *Block) Row(i int) int {
	if b.gap == 0 {
		return b.First + i
	}
	return b.First + i/strands + i%strands*b.gap
}

// Of returns the block's part of a vector that has a value for each row. That may be a copy in Scratch.
func (b *Block) Of(v []float64) []float64 {
	if b.gap > 0 {
		part, v, gap := b.Scratch[:b.Rows], v[b.First:], b.gap
		for t := range b.Rows / strands {
			*(*[strands]float64)(part[t*strands:]) = [strands]float64{v[t], v[t+gap], v[t+2*gap], v[t+3*gap]}
		}
		return part
	}
	// The processor's own prefetcher falls behind while the matrix takes all its attention.
	const ahead, longVector = 256, 1 << 14 // rows
	if later := b.First + ahead; len(v) > longVector && later+b.Rows <= len(v) {
		kernel.PrefetchVector(v[later:][:b.Rows])
	}
	return v[b.First:][:b.Rows]
}

// Load fills U from an array that has width values for each row.
func (b *Block) Load(byRow []float64, width int) {
	if b.gap == 0 {
		copy(b.U[:b.Rows*width], byRow[b.First*width:])
		return
	}
	for i := range b.Rows * width {
		b.U[i] = byRow[b.Row(i/width)*width+i%width]
	}
}

// Store undoes Load.
func (b *Block) Store(byRow []float64, width int) {
	if b.gap == 0 {
		copy(byRow[b.First*width:], b.U[:b.Rows*width])
		return
	}
	for i, value := range b.U[:b.Rows*width] {
		byRow[b.Row(i/width)*width+i%width] = value
	}
}
