package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// errorNames are what this code calls an error, a formula's fault and a config's flaw.
var errorNames = []string{"err", "fault", "flaw"}

// hiddenMutations lists the lines of the if and switch statements whose initialiser changes something, as in
// `if n++; n > 3`. It may declare variables, or assign an error that the condition tests at once.
func hiddenMutations(t *testing.T, path string, source any) (lines []int) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		var initialiser ast.Stmt
		var condition string
		switch node := node.(type) {
		case *ast.IfStmt:
			initialiser, condition = node.Init, types.ExprString(node.Cond)
		case *ast.SwitchStmt:
			initialiser = node.Init
		}
		allowed := initialiser == nil
		if assignment, ok := initialiser.(*ast.AssignStmt); ok {
			last := types.ExprString(assignment.Lhs[len(assignment.Lhs)-1])
			allowed = assignment.Tok == token.DEFINE || slices.Contains(errorNames, last) && strings.HasPrefix(condition, last+" ")
		}
		if !allowed {
			lines = append(lines, positions.Position(node.Pos()).Line)
		}
	}
	return lines
}

func TestNoConditionHidesAMutation(t *testing.T) {
	const example = `package p; func f() {
		if n++; n > 3 {}
		if n = g(); n > 3 {}
		switch g(); {}
		if n := g(); n > 3 {}
		if n, err = g(); err != nil {}
	}`
	if lines := hiddenMutations(t, "example.go", example); !slices.Equal(lines, []int{2, 3, 4}) {
		t.Fatal("the check finds the example's lines", lines)
	}
	for _, root := range []string{".", "../../internal"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".go" {
				for _, line := range hiddenMutations(t, path, nil) {
					t.Errorf("%s:%d: put the first statement on a line of its own", path, line)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
