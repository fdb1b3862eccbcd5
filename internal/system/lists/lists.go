// Package lists has what package slices lacks.
package lists

import "slices"

// AppendNew appends the item unless the list has it already.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
