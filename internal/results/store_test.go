package results

import (
	"errors"
	"io"
	"testing"

	"richex/internal/system/durable"
)

func joined(t *testing.T, dir string, share bool) (*Store, error) {
	folder := must(Open(dir))
	defer folder.Close()
	store, err := folder.Join(share)
	t.Cleanup(store.Leave)
	return store, err
}

func TestOnlyTheFirstUserClearsLitter(t *testing.T) {
	dir := t.TempDir()
	first := must(joined(t, dir, false))
	litter := []string{first.path(durable.TemporaryPrefix + "X"), first.path(finishedPrefix + "of-another-build")}
	for _, path := range litter {
		write(t, path, "")
	}
	if _, err := joined(t, dir, false); !errors.Is(err, ErrBusy) {
		t.Error("a second user that may not share got", err)
	}
	second := must(joined(t, dir, true))
	if !exists(litter[0]) {
		t.Error("a file that the first user may be writing was removed")
	}
	first.Leave()
	second.Leave()
	must(joined(t, dir, false))
	if exists(litter[0]) || exists(litter[1]) {
		t.Error("the litter is left")
	}
}

func TestTheNextUserFinishesForgetting(t *testing.T) {
	dir := t.TempDir()
	store := must(joined(t, dir, true))
	for _, key := range []string{"p-a", "p-a-pilot", "p-ab"} {
		check(t, store.Finish(key, func(io.Writer) error { return nil }))
	}
	write(t, store.path(forgetPrefix+"X"), "a") // as a kill leaves it
	next := must(joined(t, dir, true))
	if next.Had("p-a") || next.Had("p-a-pilot") || !next.Had("p-ab") || exists(store.path(forgetPrefix+"X")) {
		t.Error("the wrong pieces are left")
	}
	check(t, next.Forget())
	if next.Had("p-ab") {
		t.Error("a piece outlived Forget")
	}
}
