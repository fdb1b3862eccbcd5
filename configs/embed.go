// Package configs holds the example experiments, so that the executable needs no other file.
package configs

import "embed"

// Files holds each example as NAME.yaml.
//
//go:embed *.yaml
var Files embed.FS
