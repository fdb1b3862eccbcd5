package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"richex/internal/extrap"

	"gopkg.in/yaml.v3"
)

// The values that have several forms: each reads and writes itself.

const maxValues = 10_000 // of a step or λ

var (
	positive        = field{limits: parseInterval("(0,1e100]"), items: maxValues, required: true}
	anyNumber       = field{limits: parseInterval("[-1e100,1e100]"), items: maxValues, required: true}
	checkpointCount = field{limits: parseInterval("[1,1e6]")}
	checkpointList  = field{limits: parseInterval("[1,1e12]"), required: true}
	exponentValue   = field{limits: parseInterval("[0.01,20]")}
)

func (c *Checkpoints) decode(r *reader, n *yaml.Node, path string) {
	if n.Kind != yaml.SequenceNode {
		r.read(&c.Count, n, path, checkpointCount)
		return
	}
	r.read(&c.List, n, path, checkpointList)
	slices.Sort(c.List)
	c.List = slices.Compact(c.List)
}

// MarshalYAML writes the count or the list.
func (c Checkpoints) MarshalYAML() (any, error) {
	if len(c.List) > 0 {
		return flow(c.List)
	}
	return c.Count, nil
}

func (o *Orders) decode(r *reader, n *yaml.Node, path string) {
	r.read((*[]int)(o), n, path, field{limits: parseInterval("[1,1e9]"), required: true})
	if !r.sound(path) {
		return
	}
	*o = slices.Compact(slices.Sorted(slices.Values(*o)))
	if order := slices.Max(*o); order > extrap.MaxOrder {
		r.refuse(path, "order %d is past the limit of %d: its error amplification, 2^%d − 1, "+
			"would multiply noise and rounding by %.7g; orders 1 to 3 give most of the gain",
			order, extrap.MaxOrder, order+1, math.Exp2(float64(order+1))-1)
	}
}

const tailWord = "tail"

func (a *Average) decode(r *reader, n *yaml.Node, path string) {
	text, ok := r.text(n, path)
	switch i := indexOf(booleans, text); {
	case !ok:
	case fold(text) == tailWord:
		*a = TailAverage
	case i < 0:
		r.refuse(path, "%q is neither true nor false, nor tail", shorten(text))
	case i%2 == 1:
		*a = FullAverage
	}
}

// MarshalYAML writes true, false or tail.
func (a Average) MarshalYAML() (any, error) {
	if a == TailAverage {
		return tailWord, nil
	}
	return a == FullAverage, nil
}

func (e *Exponent) decode(r *reader, n *yaml.Node, path string) {
	if fold(n.Value) != "auto" {
		r.read((*float64)(e), n, path, exponentValue)
	}
}

// MarshalYAML writes a number or auto.
func (e Exponent) MarshalYAML() (any, error) {
	if e == Auto {
		return "auto", nil
	}
	return float64(e), nil
}

// A span is a geometric grid of numbers or steps.
type span[T any] struct {
	From   T   `yaml:"from" is:"required" range:"(0,1e100]" doc:"The first value."`
	To     T   `yaml:"to" is:"required" range:"(0,1e100]" doc:"The last value."`
	Points int `yaml:"points" is:"required" range:"[2,1e4]" doc:"How many values, spaced geometrically."`
}

// readValues reads a value, a list, or a span whose values fill gives. The field limits those that are listed.
func readValues[T comparable](r *reader, n *yaml.Node, path string, f field, fill func(from, to T, points int) []T) (values []T) {
	if n.Kind == yaml.MappingNode {
		var s span[T]
		r.read(&s, n, path, field{})
		if r.sound(path) {
			values = fill(s.From, s.To, s.Points)
		}
	} else {
		r.read(&values, n, path, f)
	}
	refuseRepeats(r, values, path)
	return values
}

func (l *Lambdas) decode(r *reader, n *yaml.Node, path string) {
	*l = slices.Clone(autoLambda)
	if fold(n.Value) != "auto" {
		*l = readValues(r, n, path, positive, geometric)
	}
}

// MarshalYAML writes auto, or the shortest form that gives the same values.
func (l Lambdas) MarshalYAML() (any, error) {
	if slices.Equal(l, autoLambda) {
		return "auto", nil
	}
	return Numbers(l).MarshalYAML()
}

func (v *Numbers) decode(r *reader, n *yaml.Node, path string) {
	*v = readValues(r, n, path, anyNumber, geometric)
}

func refuseRepeats[T comparable](r *reader, values []T, path string) {
	seen := make(map[T]bool, len(values))
	for _, value := range values {
		if seen[value] && r.sound(path) {
			r.refuse(path, "has the value %v twice; keep one", value)
		}
		seen[value] = true
	}
}

// MarshalYAML writes the numbers as Steps writes plain steps.
func (v Numbers) MarshalYAML() (any, error) {
	steps := make(Steps, len(v))
	for i, x := range v {
		steps[i].Factor = x
	}
	return steps.MarshalYAML()
}

// flow writes a list or mapping on one line.
func flow(value any) (*yaml.Node, error) {
	var n yaml.Node
	err := n.Encode(value)
	n.Style = yaml.FlowStyle
	return &n, err
}

func (s *Steps) decode(r *reader, n *yaml.Node, path string) {
	*s = readValues(r, n, path, positive, func(from, to Step, points int) []Step {
		steps := stepsBetween(from, to, points)
		if steps == nil {
			r.refuse(path, "from and to must be numbers of the same form, such as 0.1/L and 2/L")
		}
		return steps
	})
}

// stepsBetween is a geometric grid of steps, or nil unless its ends differ only in their factors.
func stepsBetween(from, to Step, points int) (steps []Step) {
	if from.Rule != "" || from.Unit == UnitAuto || from.scaled(1) != to.scaled(1) {
		return nil
	}
	for _, factor := range geometric(from.Factor, to.Factor, points) {
		steps = append(steps, from.scaled(factor))
	}
	return steps
}

// MarshalYAML writes the shortest form that gives the same steps.
func (s Steps) MarshalYAML() (any, error) {
	switch n := len(s); {
	case n == 1:
		return s[0], nil
	case n > 3 && slices.Equal(s, stepsBetween(s[0], s[n-1], n)): // a span has three values
		return flow(span[Step]{s[0], s[n-1], n})
	}
	return flow([]Step(s))
}

func (s Step) scaled(factor float64) Step {
	s.Factor = factor
	return s
}

// stepForm matches c, c/L and c/(dL), likewise with R2 and Lmax, each perhaps over sqrt(k).
var stepForm = regexp.MustCompile(`^(.+?)(?:/(lmax|l|r\^?2)|/\(([^*()]+?)\*?(lmax|l|r\^?2)\))?(/sqrt\(k\))?$`)

var stepUnits = map[string]string{"l": UnitL, "lmax": UnitLmax, "r2": UnitR2, "r^2": UnitR2}

func (s *Step) decode(r *reader, n *yaml.Node, path string) {
	text, ok := r.text(n, path)
	if !ok {
		return
	}
	rules := r.catalogue.stepRules()
	squeezed := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if i := max(indexOf(rules, text), indexOf(rules, squeezed)); i >= 0 {
		s.Rule = rules[i]
		return
	}
	if squeezed == UnitAuto {
		*s = Step{Factor: 1, Unit: UnitAuto}
		return
	}
	if parts := stepForm.FindStringSubmatch(squeezed); parts != nil {
		factor := strings.TrimSuffix(parts[1]+"/"+parts[3], "/")
		if x, err := parseNumber(factor); err == nil {
			*s = Step{Factor: x, Unit: stepUnits[parts[2]+parts[4]], Decays: parts[5] != ""}
			if err := positive.limits.check(x); err != nil {
				r.refuse(path, "%q %v", shorten(text), err)
			}
			return
		}
	}
	examples := append([]string{"0.1", "0.5/L", "1/R2", "1/R2/sqrt(k)"}, rules...)
	r.refuse(path, "%q is not a step; write it like %s", shorten(text), either(examples))
}

// String is the step as a config writes it.
func (s Step) String() string {
	if s.Rule != "" {
		return s.Rule
	} else if s.Unit == UnitAuto {
		return UnitAuto
	}
	text := strings.TrimSuffix(fmt.Sprintf("%s/%s", FormatNumber(s.Factor), s.Unit), "/")
	if s.Decays {
		text += "/sqrt(k)"
	}
	return text
}

// MarshalYAML writes a number as a number, and any other step as text.
func (s Step) MarshalYAML() (any, error) { return scalar(s.String(), 0), nil }
