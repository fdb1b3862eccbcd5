package diagnosis_test

import (
	"context"
	"fmt"
	"log"

	"richex/internal/extrap/diagnosis"
)

// The sums of 1/k² tend to π²/6.
func ExampleExtrapolate() {
	var indices []float64
	var sums diagnosis.Rows
	for k, sum := 1.0, 0.0; k <= 100; k++ {
		sum += 1 / (k * k)
		indices, sums = append(indices, k), append(sums, []float64{sum})
	}
	r, err := diagnosis.Extrapolate(context.Background(), indices, sums, diagnosis.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with exponent %v: %.10f\n", r.Behaviour, r.Exponent, r.Limit[0])
	// Output: power, with exponent 1: 1.6449340668
}

// Three meshes confirm nothing, so the error is the grid convergence index.
func ExampleExtrapolate_meshes() {
	values := diagnosis.Rows{{6.063}, {5.972}, {5.863}}
	r, err := diagnosis.Extrapolate(context.Background(), []float64{1, 1.5, 2}, values, diagnosis.Options{ToZero: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("order %.2f: %.2f ± %.2f\n", r.Exponent, r.Limit[0], r.Error)
	// Output: order 1.53: 6.17 ± 0.14
}
