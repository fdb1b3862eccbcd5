package experiment

import (
	"slices"
	"sync"
)

// A Cache shares loaded data among experiments. It is safe for concurrent use, and a nil one shares nothing.
type Cache struct {
	Size    int // how many of the most recently used data sets it keeps
	mutex   sync.Mutex
	entries []cacheEntry // the most recently used last
}

type cacheEntry struct {
	key  string
	load func() (preparedData, error) // does its work once
}

// data returns the data for key, which only the first caller loads.
func (c *Cache) data(key string, load func() (preparedData, error)) (preparedData, error) {
	if c == nil {
		return load()
	}
	entry := cacheEntry{key, sync.OnceValues(load)}
	c.mutex.Lock() // not held while loading, so that different data sets load side by side
	if i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.key == key }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	c.entries = append(c.entries, entry)
	c.entries = slices.Delete(c.entries, 0, max(len(c.entries)-c.Size, 0))
	c.mutex.Unlock()
	return entry.load()
}
