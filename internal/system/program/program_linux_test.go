package program

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestRunSaysHowTheProgramEnded(t *testing.T) {
	for script, want := range map[string]string{"exit 3": "exit status 3", "exit 127": "exit status 127", "kill -9 $$": "signal: killed"} {
		err := Program{Argv: []string{"sh", "-c", script}}.Run(t.Context())
		if err == nil || err.Error() != want {
			t.Errorf("%s: %v, want %s", script, err, want)
		}
	}
	for _, p := range []Program{{Argv: []string{"not-installed"}}, {Argv: []string{"true"}, Dir: "not-installed"}} {
		if err := p.Run(t.Context()); !errors.Is(err, ErrCannotStart) || !strings.Contains(err.Error(), "not-installed") {
			t.Errorf("%v: %v", p, err)
		}
	}
}

// cancelOnWrite ends a context as soon as the program has printed.
type cancelOnWrite struct {
	text   bytes.Buffer
	cancel func()
}

func (c *cancelOnWrite) Write(text []byte) (int, error) {
	defer c.cancel()
	return c.text.Write(text)
}

func TestNoDescendantIsLeft(t *testing.T) {
	for _, c := range []struct {
		script string
		want   error
	}{
		{"sleep 60 & echo $!", nil},
		{"sleep 60 & echo $!; wait", context.Canceled},
		{"setsid sh -c 'sleep 60 & echo $!; wait' & wait", context.Canceled},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		output := &cancelOnWrite{cancel: func() {}}
		if c.want != nil {
			output.cancel = cancel
		}
		err := Program{Argv: []string{"sh", "-c", c.script}, Stdout: output}.Run(ctx)
		cancel()
		if _, missing := os.Stat("/proc/" + strings.TrimSpace(output.text.String())); !errors.Is(err, c.want) || missing == nil {
			t.Errorf("%s: %v, and its child %s is gone: %v", c.script, err, &output.text, missing != nil)
		}
	}
}
