package sdk

import (
	"fmt"
	"slices"
	"strings"
)

// TLP is a Traffic Light Protocol marking. A greater value is stricter, so max picks the one to keep.
type TLP uint8

// The markings. The agent treats a document that is still unmarked after all steps as TLPClear.
const (
	TLPUnmarked TLP = iota
	TLPClear
	TLPGreen
	TLPAmber
	TLPAmberStrict
	TLPRed
)

var tlpNames = []string{"", "clear", "green", "amber", "amber+strict", "red"}

// TLPNames lists the markings, the least strict first.
func TLPNames() []string { return slices.Clone(tlpNames[1:]) }

// String returns the lower-case name. A value from a newer protocol reads as the strictest.
func (t TLP) String() string {
	return tlpNames[min(t, TLPRed)]
}

// ParseTLP reads a marking such as "amber" or "TLP:WHITE", in any case. The empty string is unmarked.
func ParseTLP(s string) (TLP, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(s, " ", "")), "tlp:")
	if name == "white" {
		return TLPClear, nil
	}
	if i := slices.Index(tlpNames, name); i >= 0 {
		return TLP(i), nil
	}
	return TLPUnmarked, fmt.Errorf("%q is not a TLP marking: use %s", s, strings.Join(tlpNames[1:], ", "))
}
