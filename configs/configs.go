// Package configs holds the default pipeline, beside example configurations and sample inputs.
package configs

import _ "embed"

// Default is the pipeline that every configuration starts from.
//
//go:embed default.hcl
var Default []byte
