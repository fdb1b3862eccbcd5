package results

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"richex/internal/system/durable"
	"richex/internal/system/machine"
)

// A Store keeps the pieces of an experiment or of a whole sweep, such as each optimum and each run, under their keys.
// A piece is either finished, or a state from which the work resumes.
// Many goroutines and processes may use one store: each piece appears whole, and equal keys mean equal numbers.
type Store struct {
	folder *Folder
	users  *flock.Flock // shared by all the processes that have joined
	keys   sync.Map     // a *sync.Mutex for each
	made   sync.Map     // the keys that this process has finished
}

// The store's files in the private folder.
const (
	finishedPrefix = "done-"
	statePrefix    = "state-"
	forgetPrefix   = "forget-" // a call of Forget that has not ended
	scratchDir     = "scratch"
)

// build starts the name of each piece, as another executable may compute or encode it differently.
var build = sync.OnceValue(func() string { return cmp.Or(machine.Executable(), rand.Text()) + "-" })

// PeekStore returns the store in dir without locking it. It is only for reading.
func PeekStore(dir string) *Store { return &Store{folder: &Folder{dir: dir}} }

func (s *Store) path(name string) string { return s.folder.path(filepath.Join(privateDir, name)) }

// Join makes this process one of the users of the folder's store until Leave, which may come after Close.
// Unless it may share, it returns ErrBusy if there are others.
// The first user clears away what killed processes and other executables have left.
func (f *Folder) Join(share bool) (*Store, error) {
	s := &Store{folder: f, users: newLock(f.path(usersFile))}
	alone, err := s.users.TryLock()
	if alone {
		s.remove(isLitter)
		err = s.users.Unlock()
	} else if err == nil && !share {
		err = ErrBusy
	}
	if err == nil {
		s.finishForgetting()
		err = cmp.Or(os.MkdirAll(s.Scratch(), 0o777), s.users.RLock())
	}
	return s, f.failure(err)
}

// Leave undoes Join.
func (s *Store) Leave() { _ = s.users.Close() } // the system releases the lock in any case

func isPiece(name string) bool {
	return strings.HasPrefix(name, finishedPrefix) || strings.HasPrefix(name, statePrefix)
}

func isLitter(name string) bool {
	return name == scratchDir || strings.HasPrefix(name, durable.TemporaryPrefix) || isPiece(name) && !strings.Contains(name, build())
}

// Scratch is a folder for files that nothing needs later. Other users of the store have the same one.
func (s *Store) Scratch() string { return s.path(scratchDir) }

// Lock keeps this process's other goroutines waiting, so that one alone computes the piece.
func (s *Store) Lock(key string) (unlock func()) {
	mutex, _ := s.keys.LoadOrStore(key, new(sync.Mutex))
	mutex.(*sync.Mutex).Lock()
	return mutex.(*sync.Mutex).Unlock
}

// Had reports whether a piece was finished by another command than this one. It does not read the piece.
func (s *Store) Had(key string) bool {
	_, isNew := s.made.Load(key)
	return !isNew && exists(s.path(finishedPrefix+build()+key))
}

// Finished returns a finished piece, or nil if there is none that is whole.
func (s *Store) Finished(key string) io.Reader {
	piece, _ := s.load(finishedPrefix, key)
	return piece
}

// State returns the state of an unfinished piece, or nil if there is none or it fails its checksum.
func (s *Store) State(key string) (state io.Reader, damaged bool) { return s.load(statePrefix, key) }

func (s *Store) load(prefix, key string) (piece io.Reader, damaged bool) {
	text, err := os.ReadFile(s.path(prefix + build() + key))
	if err != nil {
		return nil, false // what cannot be read is computed again
	}
	const checksumBytes = 16
	end := max(len(text)-checksumBytes, 0)
	if sum := xxh3.Hash128(text[:end]).Bytes(); !bytes.Equal(sum[:], text[end:]) {
		return nil, true
	}
	return bytes.NewReader(text[:end]), false
}

func withChecksum(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		hash := xxh3.New()
		if err := write(io.MultiWriter(w, hash)); err != nil {
			return err
		}
		sum := hash.Sum128().Bytes()
		_, err := w.Write(sum[:])
		return err
	}
}

// SaveState replaces the state of a piece, whole or not at all.
func (s *Store) SaveState(key string, write func(io.Writer) error) error {
	return s.folder.failure(durable.Replace(s.path(statePrefix+build()+key), withChecksum(write), nil))
}

// Finish saves a finished piece in place of its state.
// It does not wait for the disk: a piece that a crash cuts short fails its checksum.
func (s *Store) Finish(key string, write func(io.Writer) error) error {
	s.made.Store(key, true)
	piece := s.path(finishedPrefix + build() + key)
	err := durable.ReplaceUnsynced(piece, withChecksum(write))
	if err != nil && !exists(piece) { // on Windows, a reader of an equal piece prevents it
		return s.folder.failure(err)
	}
	_ = os.Remove(s.path(statePrefix + build() + key)) // most pieces never had one
	return nil
}

// Forget removes the pieces whose keys have one of the parts between their dashes, or all pieces if none is given.
// It notes the parts first, so that after a kill the next user removes the rest.
func (s *Store) Forget(parts ...string) error {
	err := durable.Replace(s.path(forgetPrefix+rand.Text()), func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(parts, "\n"))
		return err
	}, nil)
	s.finishForgetting()
	return s.folder.failure(err)
}

func (s *Store) finishForgetting() {
	s.remove(func(note string) bool {
		if !strings.HasPrefix(note, forgetPrefix) {
			return false
		}
		text, err := os.ReadFile(s.path(note))
		if err != nil { // another user has finished it
			return false
		}
		parts := slices.Sorted(strings.FieldsSeq(string(text)))
		isListed := func(part string) bool {
			_, found := slices.BinarySearch(parts, part)
			return found
		}
		s.remove(func(name string) bool {
			return isPiece(name) && (len(parts) == 0 || slices.ContainsFunc(strings.Split(name, "-"), isListed))
		})
		return true
	})
}

func (s *Store) remove(unwanted func(name string) bool) {
	entries, _ := os.ReadDir(s.path(""))
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			_ = os.RemoveAll(s.path(entry.Name())) // the folder is writable, or the next write says so
		}
	}
}
