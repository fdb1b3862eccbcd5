package formula_test

import (
	"fmt"

	"richex/internal/formula"
)

func ExampleMethod() {
	heron, _ := formula.ParseMethod("", "x = (x + a/x)/2", formula.Names{Fixed: []string{"a"}})
	program, _ := heron.Compile(formula.Setting{Dim: 2, Width: 1, Constants: formula.Scope{"a": formula.Vector([]float64{2, 9})}})
	m, _ := program.NewMachine(nil, formula.Launch{X0: []float64{1, 1}})
	m.Begin(nil)
	for k := 1; k <= 6; k++ {
		_ = m.Step(k) // it has no index that could be bad
	}
	m.End()
	fmt.Printf("%.6f\n", m.X())
	// Output: [1.414214 3.000000]
}

func ExampleScript_Compile() {
	rosenbrock, _ := formula.ParseObjective("100*(x[1] - x[0]^2)^2 + (1 - x[0])^2", formula.Names{})
	program, _ := rosenbrock.Compile(nil, 2, formula.Request{Gradient: true, Width: 1})
	gradient := make([]float64, 2)
	program.NewFunction().Call(nil, gradient, []float64{0, 1})
	fmt.Println(gradient)
	// Output: [-2 200]
}
