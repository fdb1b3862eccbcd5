package experiment

import (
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

// A saved state is gob: the sessionState, the runs that have tracks, and for each its trackState and its batches' vectors.
// Only the executable that wrote it reads it, so it has no version.

func (s *session) save() error {
	if s.Save == nil {
		return nil
	}
	defer func() { s.saved = time.Now() }()
	return s.Save(func(w io.Writer) error {
		runs := slices.Sorted(maps.Keys(s.tracks))
		values := []any{&s.sessionState, runs}
		for _, i := range runs {
			values = append(values, &s.tracks[i].trackState)
			for _, vector := range s.tracks[i].vectors() {
				values = append(values, vector)
			}
		}
		encoder := gob.NewEncoder(w)
		for _, value := range values {
			if err := encoder.Encode(value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *track) vectors() (vectors [][]float64) {
	for _, batch := range t.batches {
		vectors = append(vectors, batch.State()...)
	}
	return vectors
}

// restore reads the session's state, if there is one. The function that it returns reads the tracks', once they are started.
func (s *session) restore() (restoreTracks func() error, err error) {
	if s.Resume == nil {
		return nil, nil
	}
	decoder := gob.NewDecoder(s.Resume)
	var runs []int
	if err := errors.Join(decoder.Decode(&s.sessionState), decoder.Decode(&runs)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrState, err)
	}
	return func() error {
		for _, i := range runs {
			if s.tracks[i] == nil || decoder.Decode(&s.tracks[i].trackState) != nil {
				return ErrState
			}
			for _, vector := range s.tracks[i].vectors() {
				saved := vector[:0:len(vector)] // decoded in place
				if decoder.Decode(&saved) != nil || len(saved) != len(vector) {
					return ErrState
				}
			}
		}
		return nil
	}, nil
}
