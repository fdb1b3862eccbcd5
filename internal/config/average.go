package config

import "gopkg.in/yaml.v3"

// Average says which of a run's iterates are averaged.
type Average int

// The kinds of Average.
const (
	NoAverage   Average = iota
	FullAverage         // x₀, …, x_{k−1}
	TailAverage         // x_{⌊k/2⌋}, …, x_{k−1}
)

const tailWord = "tail"

// Averages reports whether the run's sequence is a mean of its iterates.
func (run *Run) Averages() bool { return run.Average != NoAverage }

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
