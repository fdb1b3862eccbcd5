// Package formula compiles lines of NumPy-like arithmetic into steps on the vector kernels.
// A formula means what it would mean in NumPy, and can do nothing but arithmetic.
//
// There are three kinds: constants, which are computed once (constants.go); an objective, which is also
// differentiated (objective.go); and a method, whose names last from step to step (method.go). All go the same way:
//
//  1. scan.go and parse.go turn the text into a Script, and names.go checks its names. This needs no data.
//  2. build.go turns the lines into a graph (graph.go), in which every value has a shape. functions.go lists the
//     functions, and derivative.go adds the nodes of a gradient.
//     grid.go may rewrite a method's graph to take many trajectories at once.
//  3. compile.go turns the nodes into instructions, with a file compile_*.go for each family. Constants are computed
//     here. allocate.go gives each value its memory, so that a step allocates nothing.
//  4. A Machine (machine.go) runs the instructions, for one trajectory or a panel of them.
//     trace.go runs them slowly, to find where a NaN began.
package formula
