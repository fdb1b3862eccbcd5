//go:build unix

package digest

import "golang.org/x/sys/unix"

// statusChange is a file's ctime, which unlike its time of modification cannot be set back.
func statusChange(name string) int64 {
	var status unix.Stat_t
	_ = unix.Stat(name, &status) // 0 if it has just gone
	return status.Ctim.Nano()
}
