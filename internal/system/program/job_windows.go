package program

import (
	"context"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// run puts the program in a job object, which its descendants inherit.
// Windows kills the whole job when its handle closes: on return, or when richex ends in any way.
func (p Program) run(ctx context.Context) error {
	job, err := newJob()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	defer windows.CloseHandle(job) //nolint:errcheck // the handle is valid
	cmd := p.command(ctx, p.Argv)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process)) // it may have ended already
	})
	return cmd.Wait()
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}
