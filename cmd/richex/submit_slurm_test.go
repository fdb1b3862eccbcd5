//go:build slurm

package main

import "testing"

func TestSlurm(t *testing.T) {
	if !onLoopback(t) {
		return
	}
	startSlurm(t)
	t.Log(tool(t, "ss", "-ltnp"))
}
