//go:build slurm

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const slurmConf = `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$CONTROLLER_PORT
SlurmdPort=$NODE_PORT
SlurmUser=$USER
SlurmdUser=$USER
AuthInfo=socket=$D/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool
SlurmctldPidFile=$D/slurmctld.pid
SlurmdPidFile=$D/slurmd.pid
SlurmctldLogFile=$D/slurmctld.log
SlurmdLogFile=$D/slurmd.log
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=1000
PartitionName=debug Nodes=ALL Default=YES State=UP
`

// onLoopback reports whether the host's name, whose address Slurm's daemons bind, is loopback in /etc/hosts.
// If it is not, it runs the test again in namespaces where it is, and reports false.
func onLoopback(t *testing.T) bool {
	host, _ := os.Hostname()
	hosts, _ := os.ReadFile("/etc/hosts")
	for line := range strings.Lines(string(hosts)) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 && slices.Contains(words[1:], host) && net.ParseIP(words[0]).To4() != nil {
			if net.ParseIP(words[0]).IsLoopback() {
				return true
			}
			break
		}
	}
	if host == "localhost" {
		t.Fatal("/etc/hosts does not give localhost a loopback address")
	}
	const setUp = `hostname localhost && ip link set lo up && ip addr add 127.0.0.2/8 dev lo && exec "$@"`
	if out, err := exec.Command("unshare", "--net", "--uts", "sh", "-c", setUp, "sh", os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
		t.Fatalf("in a network namespace: %v\n%s", err, out)
	}
	return false
}

// startSlurm runs a one-node cluster on loopback until the test ends.
func startSlurm(t *testing.T) {
	dir, err := os.MkdirTemp("", "slurm") // short, for the sockets
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, name := range []string{"slurmctld.log", "slurmd.log"} {
			if log, _ := os.ReadFile(filepath.Join(dir, name)); t.Failed() {
				t.Logf("%s ends:\n%s", name, log[max(len(log)-3000, 0):])
			}
		}
		os.RemoveAll(dir)
	})
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	ports := freePorts(t, 2)
	values := map[string]string{"D": dir, "USER": me.Username, "CONTROLLER_PORT": ports[0], "NODE_PORT": ports[1]}
	scratch := workspace{t, dir}
	scratch.write("slurm.conf", os.Expand(slurmConf, func(name string) string { return values[name] }))
	t.Setenv("SLURM_CONF", scratch.path("slurm.conf"))
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	tool(t, "chmod", "755", dir)
	tool(t, "mkdir", scratch.path("state"), scratch.path("spool"))
	tool(t, "mungekey", "-c", "-k", scratch.path("munge.key"))

	daemon(t, "munged", "--foreground", "--origin=127.0.0.1", "--socket="+scratch.path("munge.sock"), "--key-file="+scratch.path("munge.key"),
		"--pid-file="+scratch.path("munged.pid"), "--seed-file="+scratch.path("munged.seed"))
	await(t, "munged", func() bool { return exec.Command("munge", "-n", "-S", scratch.path("munge.sock")).Run() == nil })
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D", "-N", "n1")
	await(t, "an idle node", func() bool {
		state, _ := exec.Command("sinfo", "-ho", "%T").Output()
		return strings.TrimSpace(string(state)) == "idle"
	})
	t.Cleanup(func() {
		tool(t, "scancel", "--partition=debug")
		awaitEmptyQueue(t)
	})
	for _, port := range ports {
		if listening := tool(t, "ss", "-Hltn", "sport", "=", ":"+port); strings.Count(listening, "\n") != 1 || !strings.Contains(listening, " 127.") {
			t.Fatalf("Slurm does not listen on loopback alone:\n%s", listening)
		}
	}
}

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// daemon runs a program until the test ends, even if the test is killed.
func daemon(t *testing.T, name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; install slurmctld, slurmd, slurm-client and munge", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
}

func tool(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func awaitEmptyQueue(t *testing.T) {
	t.Helper()
	await(t, "an empty queue", func() bool { return tool(t, "squeue", "--noheader") == "" })
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
