//go:build unix && !linux

package program

import (
	"os"
	"syscall"
)

func ownExecutable() (string, error) { return os.Executable() }

// Here a descendant that leaves the program's process group is out of reach.
func adoptOrphans(*syscall.SysProcAttr) {}
func killOrphans()                      {}
