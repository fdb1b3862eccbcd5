package experiment

import (
	"reflect"
	"slices"
	"sync"
)

// A Cache shares data and optima among experiments. It is safe for concurrent use, and a nil one shares nothing.
type Cache struct {
	// Size is how many of the most recently used values of each type it keeps.
	Size int

	mutex   sync.Mutex
	entries map[reflect.Type][]cacheEntry // the most recently used last
}

type cacheEntry struct {
	key string
	get any // a func() (T, error) that computes once
}

// cached returns the value for key, which only the first caller computes.
func cached[T any](c *Cache, key string, compute func() (T, error)) (T, error) {
	if c == nil {
		return compute()
	}
	entry := cacheEntry{key, sync.OnceValues(compute)}
	c.mutex.Lock()
	if c.entries == nil {
		c.entries = map[reflect.Type][]cacheEntry{}
	}
	entries := c.entries[reflect.TypeFor[T]()]
	if i := slices.IndexFunc(entries, func(e cacheEntry) bool { return e.key == key }); i >= 0 {
		entry = entries[i]
		entries = slices.Delete(entries, i, i+1)
	}
	entries = append(entries, entry)
	c.entries[reflect.TypeFor[T]()] = slices.Delete(entries, 0, max(len(entries)-c.Size, 0))
	c.mutex.Unlock()
	return entry.get.(func() (T, error))()
}
