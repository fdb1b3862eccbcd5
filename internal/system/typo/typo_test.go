package typo

import "testing"

func TestAdvice(t *testing.T) {
	valid := []string{"x", "step", "steps", "max-abs"}
	for name, want := range map[string]string{
		"stpe":    "did you mean step?",
		"stepss":  "did you mean steps?", // the nearest, though step is close too
		"MAX_ABS": "did you mean max-abs?",
		"X":       "did you mean x?",
		"y":       "use x, step, steps or max-abs",
		"lambda":  "use x, step, steps or max-abs",
	} {
		if got := Advice(name, valid); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
