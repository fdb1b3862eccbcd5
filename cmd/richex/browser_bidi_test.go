//go:build unix

package main

// This file starts browsers, and speaks WebDriver BiDi to them: https://w3c.github.io/webdriver-bidi/.

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// browsers start each browser in an empty home folder. Neither can look up a host.
var browsers = map[string]func(t *testing.T, home workspace) *session{"chromium": startChromium, "firefox": startFirefox}

func startChromium(t *testing.T, home workspace) *session {
	needs(t, "chromium", "chromedriver")
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=" + home.dir,
		"--remote-debugging-pipe", "--host-resolver-rules=MAP * ^NOTFOUND",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it does not start as root
	}
	program, _ := exec.LookPath("chromium")
	port := serve(t, home, `started successfully on port (\d+)`, "chromedriver", "--port=0")
	return connect(t, port, object{"goog:chromeOptions": object{"binary": program, "args": args}})
}

const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("toolkit.telemetry.enabled", false);
`

func startFirefox(t *testing.T, home workspace) *session {
	needs(t, "firefox-esr")
	home.write("user.js", firefoxPreferences)
	port := serve(t, home, `WebDriver BiDi listening on ws://127.0.0.1:(\d+)`,
		"firefox-esr", "--headless", "--no-remote", "--profile", home.dir, "--remote-debugging-port=0")
	return connect(t, port, object{})
}

// patience ends a browser that hangs. No test that passes waits for it.
const patience = 5 * time.Minute

// serve starts a program that lasts as long as the test, and gives the port that it announces.
func serve(t *testing.T, home workspace, announcement, program string, args ...string) (port string) {
	ctx, stop := context.WithTimeout(context.Background(), patience)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "HOME="+home.dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = writer, writer
	go func() { writer.CloseWithError(cmd.Run()) }()

	// The output ends once every child has ended too. Only then can the home folder be removed.
	var drain sync.WaitGroup
	t.Cleanup(func() { stop(); drain.Wait() })
	var printed strings.Builder
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if found := regexp.MustCompile(announcement).FindStringSubmatch(lines.Text()); found != nil {
			drain.Go(func() { _, _ = io.Copy(io.Discard, output) })
			return found[1]
		}
		printed.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("%s did not start: %v\n%s", program, lines.Err(), &printed)
	return ""
}

// A session is the connection to a browser.
type session struct {
	socket *websocket.Conn
	calls  int
	events []message // since the last action began
}

// A message is the answer to a command, or an event.
type message struct {
	ID             int
	Type, Method   string
	Error, Message string
	Result, Params object
}

// The events for which a test can wait.
const (
	loaded     = "browsingContext.load"
	downloaded = "browsingContext.downloadEnd"
)

func connect(t *testing.T, port string, capabilities object) *session {
	socket, _, err := websocket.Dial(t.Context(), "ws://127.0.0.1:"+port+"/session", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	s := &session{socket: socket}
	s.call(t, "session.new", object{"capabilities": object{"alwaysMatch": capabilities}})
	s.call(t, "session.subscribe", object{"events": []string{loaded, downloaded, "log.entryAdded"}})
	return s
}

// call gives the result of a command, and fails the test if there is none.
func (s *session) call(t *testing.T, method string, params object) object {
	t.Helper()
	s.calls++
	if err := wsjson.Write(t.Context(), s.socket, object{"id": s.calls, "method": method, "params": params}); err != nil {
		t.Fatal(err)
	}
	for {
		m := s.receive(t)
		if m.Type == "error" || m.Result["exceptionDetails"] != nil {
			t.Fatalf("%s: %s %s %v\n%v", method, m.Error, m.Message, m.Result["exceptionDetails"], params)
		}
		if m.ID == s.calls {
			return m.Result
		}
	}
}

// await gives the first event of a kind in a tab since the last action began.
func (s *session) await(t *testing.T, tab, event string) object {
	t.Helper()
	for i := 0; ; i++ {
		for i == len(s.events) {
			s.receive(t)
		}
		if m := s.events[i]; m.Method == event && m.Params["context"] == tab {
			return m.Params
		}
	}
}

// receive reads a message. It fails the test if a page's script has thrown.
func (s *session) receive(t *testing.T) (m message) {
	t.Helper()
	if err := wsjson.Read(t.Context(), s.socket, &m); err != nil {
		t.Fatal("the browser hung or ended:", err)
	}
	if m.Params["type"] == "javascript" && m.Params["level"] == "error" {
		t.Fatal("the page threw:", m.Params["text"])
	}
	if m.Type == "event" {
		s.events = append(s.events, m)
	}
	return m
}
