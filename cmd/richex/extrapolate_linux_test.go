package main

import (
	endian "encoding/binary"
	"fmt"
	"math"
	"os"
	"syscall"
	"testing"
)

func TestExtrapolateNeedsLessMemoryThanTheFile(t *testing.T) {
	const count, width = 1000, 100_000
	w := newWorkspace(t)
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}\n", count, width)
	w.write("iterates.npy", fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s", len(header), header))
	file, err := os.OpenFile(w.path("iterates.npy"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	row := make([]byte, 4*width)
	for k := 1; k <= count; k++ {
		for j := range width {
			endian.LittleEndian.PutUint32(row[4*j:], math.Float32bits(float32(float64(j)/width+float64(j%7)/float64(k))))
		}
		if _, err := file.Write(row); err != nil {
			t.Fatal(err)
		}
	}

	cmd := w.command("extrapolate", "iterates.npy", "--json")
	e := parseExtrapolated(t, w.finish(0, cmd))
	if peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > 4*count*width {
		t.Errorf("the peak was %d bytes", peak)
	}
	for j, v := range e.Limit {
		if math.Abs(v-float64(j)/width) > 1e-6 {
			t.Fatalf("coordinate %d is %v", j, v)
		}
	}
}
