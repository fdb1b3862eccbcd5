package experiment

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// ErrState means that a saved state cannot be read.
var ErrState = errors.New("the saved state is damaged")

// A saved state is the driverState and the runs that have tracks, in gob, and then for each track
// its trackState and its batches' raw vectors. Only the executable that wrote it reads it, so it has no version.

func (s *driver) save() error {
	if s.Save == nil {
		return nil
	}
	defer func() { s.saved = time.Now() }()
	return s.Save(func(w io.Writer) error {
		encoder, runs := gob.NewEncoder(w), slices.Sorted(maps.Keys(s.tracks))
		err := errors.Join(encoder.Encode(&s.driverState), encoder.Encode(runs))
		for _, i := range runs {
			err = cmp.Or(err, encoder.Encode(&s.tracks[i].trackState))
			for _, vector := range s.tracks[i].vectors() {
				err = cmp.Or(err, binary.Write(w, binary.NativeEndian, vector))
			}
		}
		return err
	})
}

func (t *track) vectors() (vectors [][]float64) {
	for _, batch := range t.batches {
		vectors = append(vectors, batch.State()...)
	}
	return vectors
}

// restore reads the driver's state, if there is one. The function that it returns reads the tracks', once they are started.
func (s *driver) restore() (restoreTracks func() error, err error) {
	if s.Resume == nil {
		return nil, nil
	}
	source := bufio.NewReader(s.Resume) // from which gob reads no more than it needs
	decoder := gob.NewDecoder(source)
	var runs []int
	if err := errors.Join(decoder.Decode(&s.driverState), decoder.Decode(&runs)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrState, err)
	}
	return func() error {
		for _, i := range runs {
			if s.tracks[i] == nil || decoder.Decode(&s.tracks[i].trackState) != nil {
				return ErrState
			}
			for _, vector := range s.tracks[i].vectors() {
				if binary.Read(source, binary.NativeEndian, vector) != nil {
					return ErrState
				}
			}
		}
		return nil
	}, nil
}
