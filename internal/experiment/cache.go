package experiment

import (
	"slices"
	"sync"
)

// A Cache shares loaded data among experiments. It is safe for concurrent use, and a nil one shares nothing.
type Cache struct {
	// Size is how many of the most recently used values it keeps.
	Size int

	mutex   sync.Mutex
	entries []cacheEntry // the most recently used last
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
	if i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.key == key }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	c.entries = append(c.entries, entry)
	c.entries = slices.Delete(c.entries, 0, max(len(c.entries)-c.Size, 0))
	c.mutex.Unlock()
	return entry.get.(func() (T, error))()
}
