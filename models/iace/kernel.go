package iace

import (
	"math"

	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/linear"
)

// decay is the paper's λ, by which each further step of a walk counts less.
const decay = 0.9

// core is the paper's dependency subgraph: the path from a candidate to a context term, directed that
// way, with the negations and prepositions that hang from it.
type core []coreNode

type coreNode struct {
	// labels has the node's class (its part of speech or group of terms), and then its word.
	labels [2]uint32
	// edge is the relation and direction by which the path arrives.
	edge uint32
	// leaves label the side nodes, each with its edge. Zero is none.
	leaves [2]uint32
}

// walks appends the explicit feature map of the direct-product kernel. That kernel counts pairs of walks
// with the same labels, each weighted by λ to its length. A core has no cycle, so its walks are few, and
// the inner product of two such lists is the kernel exactly. Logistic regression over them therefore
// needs no training graphs at run time. There is one kernel for classes and one for words.
func (c core) walks(features []linear.Feature) []linear.Feature {
	step := float32(math.Sqrt(decay))
	for view := range 2 {
		for start := range c {
			walk, weight := hashing.Join(uint32(view), c[start].labels[view]), float32(1)
			for end := start; end < len(c); end++ {
				if end > start {
					walk, weight = hashing.Join(walk+c[end].edge, c[end].labels[view]), weight*step
				}
				features = append(features, linear.Feature{Index: walk, Value: weight})
				for _, leaf := range c[end].leaves {
					if leaf != 0 {
						features = append(features, linear.Feature{Index: hashing.Join(walk, leaf), Value: weight * step})
					}
				}
			}
		}
	}
	return features
}
