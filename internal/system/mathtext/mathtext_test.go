package mathtext

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

// shown writes italics in asterisks, and scripts as ^(…) and _(…).
func shown(spans []Span) (text string) {
	for _, s := range spans {
		if s.Style&Italic != 0 {
			s.Text = "*" + s.Text + "*"
		}
		if sign := map[Style]string{Raised: "^", Lowered: "_"}[s.Style&^Italic]; sign != "" {
			s.Text = sign + "(" + s.Text + ")"
		}
		text += s.Text
	}
	return text
}

func TestLabels(t *testing.T) {
	for label, want := range map[string]string{
		`a_b^c \alpha`:                  `a_b^c \alpha`,
		`costs \$5`:                     `costs $5`,
		`$x_k^2 + 1$`:                   `*x*_(*k*)^(2) + 1`,
		`$2x_\lambda - x_{2\lambda}$`:   `2*x*_(*λ*) − *x*_(2)_(*λ*)`,
		`$\Gamma\times\infty$ γ`:        `*Γ*×∞ γ`,
		`$\log k_\text{max}$`:           `log *k*_(max)`,
		`$\frac{2}{k+1}$, $1/\sqrt{k}$`: `2/(*k*+1), 1/√*k*`,
		`$\mathbb{E}[x] \mathbb R^d \mathcal{L}_k \mathbb{1}x$`: `𝔼[*x*] ℝ^(*d*) ℒ_(*k*) 𝟙*x*`,
		`$\bar x$`: "*x\u0304*",
	} {
		if spans, err := Parse(label); err != nil || shown(spans) != want {
			t.Errorf("%s is set as %s, want %s (%v)", label, shown(spans), want, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for label, cause := range map[string]string{
		`$5`: "closing $", `$x^{2$`: "closing }", `$x^$`: "ends", `$}$`: "no group",
		`$\lamda$`: `\lamda`, `$\notit$`: `\notit`, `$e^{x_1}$`: "of its own", `$\`: "closing $", `$\bar$`: "ends",
	} {
		if _, err := Parse(label); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, want %s", label, err, cause)
		}
	}
}

// Unicode decomposes each letter of these alphabets into the plain one, and leaves an unassigned code as it is.
func TestTheAlphabetsAreWhole(t *testing.T) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	for name := range alphabets {
		spans, err := Parse(`$\` + name + "{" + letters + "}$")
		if err != nil || len(spans) != 1 || strings.ContainsAny(spans[0].Text, letters) || norm.NFKC.String(spans[0].Text) != letters {
			t.Errorf("%s gives %v, %v", name, spans, err)
		}
	}
}
