// Package random derives independent, reproducible streams from a config's seed.
package random

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Source returns the stream that seed, purpose and indices name.
// Hashing keeps neighbouring seeds and indices unrelated.
func Source(seed int64, purpose string, indices ...uint64) *rand.PCG {
	sum := sha256.Sum256(fmt.Append(nil, seed, " ", purpose, " ", indices))
	return rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
}

// Golden is the step between the states of a SplitMix: 2⁶⁴ over the golden ratio.
const Golden = 0x9e3779b97f4a7c15

// A SplitMix is the generator SplitMix64 (Steele, Lea and Flood, 2014). Its state only counts,
// so any position of a stream can be reached at once.
type SplitMix uint64

// Mix is the output at a state.
func Mix(state uint64) uint64 {
	z := (state ^ state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 implements rand.Source.
func (s *SplitMix) Uint64() uint64 {
	*s += Golden
	return Mix(uint64(*s))
}

// Counter returns the generator for two counters within a stream. It is far cheaper than Source.
func Counter(stream, i, j uint64) SplitMix { return SplitMix(Mix(Mix(stream+i*Golden) + j*Golden)) }
