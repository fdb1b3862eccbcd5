package config

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

// Problem is the objective: a built-in loss on the data, or formulas (own.go).
type Problem struct {
	Loss       string             `yaml:"loss,omitempty" is:"short" oneof:"losses" doc:"The loss on each row."`
	Params     map[string]float64 `yaml:"params,omitempty,flow" range:"[-1e100,1e100]" doc:"Numbers that the formulas can read, and a sweep can vary."`
	Define     Formula            `yaml:"define,omitempty" doc:"Lines that compute constants, which all other formulas can read."`
	Objective  Formula            `yaml:"objective,omitempty" doc:"In place of loss: lines, of which the last is f(x)."`
	Start      Expression         `yaml:"start,omitempty" doc:"The first iterate, which gives the dimension. Default, with data: zeros(d)."`
	Solution   Expression         `yaml:"solution,omitempty" doc:"The point x* to measure against: a formula, a list or a number."`
	L          float64            `yaml:"L,omitempty" range:"(0,1e100]" doc:"The smoothness of your own objective with its l2 term, for steps such as 1/L."`
	Costs      Costs              `yaml:"costs,omitempty" doc:"For max-margin: zero-one, ordinal, or a matrix with a row for each true class. Default: zero-one."`
	L1         float64            `yaml:"l1" range:"[0,1e100]" doc:"The weight of |x|_1."`
	L2         float64            `yaml:"l2" range:"[0,1e100]" doc:"The weight of |x|^2/2."`
	Intercept  bool               `yaml:"intercept,omitempty" doc:"Adds a constant term to each score, which no penalty counts."`
	Constraint *Constraint        `yaml:"constraint,omitempty,flow" doc:"The feasible set."`
}

// Constraint is the feasible set.
type Constraint struct {
	Set    string  `yaml:"set" is:"required short" oneof:"sets" doc:"Its shape."`
	Radius float64 `yaml:"radius" range:"(0,1e100]" doc:"Its size. Default: 1 for the simplex."`
}

// Costs are what each wrong class costs: a name, or a matrix. Both are empty for a loss without costs.
type Costs struct {
	Name   string
	Matrix [][]float64 // [true class][predicted class]
}

// The names of Costs.
const (
	CostsZeroOne = "zero-one"
	CostsOrdinal = "ordinal"
)

// MaxClasses limits the classes of a multiclass loss.
const MaxClasses = 1000

const defaultClasses = 3 // of synthetic data

var costEntries = field{limits: parseInterval("[0,1e50]"), items: MaxClasses, required: true}

func (c *Costs) decode(r *reader, n *yaml.Node, path string) {
	if n.Kind != yaml.SequenceNode {
		r.read(&c.Name, n, path, field{oneOf: []string{CostsZeroOne, CostsOrdinal}})
		return
	}
	r.read(&c.Matrix, n, path, costEntries)
	if !r.sound(path) {
		return
	}
	for y, row := range c.Matrix {
		if len(row) != len(c.Matrix) {
			r.refuse(path, "needs a row and a column for each class, such as [[0, 1], [5, 0]]; it has %d rows, "+
				"and row %d has length %d", len(c.Matrix), y+1, len(row))
			return
		}
		if row[y] != 0 {
			r.refuse(path, "has %v on the diagonal in row %d; the right class must cost 0", row[y], y+1)
			return
		}
	}
}

// IsZero reports whether there are no costs.
func (c Costs) IsZero() bool { return c.Name == "" && c.Matrix == nil }

// MarshalYAML writes the name or the matrix.
func (c Costs) MarshalYAML() (any, error) {
	if c.Matrix != nil {
		return flow(c.Matrix)
	}
	return c.Name, nil
}

func (r *reader) completeProblem(p *Problem) {
	c := p.Constraint
	if c == nil || !r.sound("problem.constraint") {
		return
	}
	if c.Set == "simplex" {
		c.Radius = cmp.Or(c.Radius, 1)
	}
	if c.Radius == 0 {
		r.refuse("problem.constraint.radius", "is missing; write {set: %s, radius: 1}", c.Set)
	}
	if p.L1 > 0 {
		r.refuse("problem.l1", "cannot go with a constraint; keep one of the two")
	}
	if p.Intercept {
		r.refuse("problem.intercept",
			"cannot go with a constraint; data.bias_column adds a constant term inside the set")
	}
}

// completeClasses fills in the keys that only some losses read, and refuses them beside any other.
// A sweep's cell drops them instead, as other cells may have such a loss.
func (r *reader) completeClasses(c *Config, isCell bool) {
	if c.Problem.Loss == "" || !r.sound("problem.costs", "data") {
		return
	}
	loss := r.catalogue.loss(c.Problem.Loss)
	unread := func(path string, given bool) {
		if given && !isCell {
			r.refuse(path, "has no effect with the %s loss; remove it", loss.Name)
		}
	}
	if costs := &c.Problem.Costs; !loss.Costs {
		unread("problem.costs", !costs.IsZero())
		*costs = Costs{}
	} else if costs.IsZero() {
		costs.Name = CostsZeroOne
	}
	if loss.Multiclass {
		unread("data.positive", c.Data.Positive != "")
		c.Data.Positive = ""
	}
	if s := c.Data.Synthetic; s != nil && loss.Multiclass {
		s.Classes = cmp.Or(s.Classes, len(c.Problem.Costs.Matrix), defaultClasses)
	} else if s != nil {
		unread("data.synthetic.classes", s.Classes > 0)
		s.Classes = 0
	}
}
