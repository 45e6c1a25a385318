package iace

import (
	"math"
	"math/rand/v2"
	"testing"
)

// graph is a core as the paper has it: labelled nodes, and labelled edges between them.
type graph struct {
	labels []uint32
	edges  [][3]int
}

func (c core) graph(view int) (g graph) {
	for i, node := range c {
		if g.labels = append(g.labels, node.labels[view]); i > 0 {
			g.edges = append(g.edges, [3]int{i - 1, i, int(node.edge)})
		}
	}
	for i, node := range c {
		for _, leaf := range node.leaves {
			if leaf != 0 {
				g.labels, g.edges = append(g.labels, 1000+leaf), append(g.edges, [3]int{i, len(g.labels), -1})
			}
		}
	}
	return g
}

// directProduct sums λˡAˡ over the product graph. A lone side node is no walk of ours, so none starts at one.
func directProduct(a, b graph) (sum float64) {
	walks := map[[2]int]float64{}
	for i, left := range a.labels {
		for j, right := range b.labels {
			if left == right && left < 1000 {
				walks[[2]int{i, j}] = 1
			}
		}
	}
	for len(walks) > 0 {
		longer := map[[2]int]float64{}
		for end, weight := range walks {
			sum += weight
			for _, e := range a.edges {
				for _, f := range b.edges {
					if e[0] == end[0] && f[0] == end[1] && e[2] == f[2] && a.labels[e[1]] == b.labels[f[1]] {
						longer[[2]int{e[1], f[1]}] += decay * weight
					}
				}
			}
		}
		walks = longer
	}
	return sum
}

func TestWalksGiveTheDirectProductKernel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	newCore := func() core {
		c := make(core, 1+random.IntN(maxPath+1))
		for i := range c {
			c[i] = coreNode{[2]uint32{10 + random.Uint32N(2), 20 + random.Uint32N(3)}, 1 + random.Uint32N(2), [2]uint32{2 * random.Uint32N(3), random.Uint32N(2)}}
		}
		return c
	}
	for range 500 {
		a, b, got := newCore(), newCore(), 0.0
		for _, left := range a.walks(nil) {
			for _, right := range b.walks(nil) {
				if left.Index == right.Index {
					got += float64(left.Value * right.Value)
				}
			}
		}
		if want := directProduct(a.graph(0), b.graph(0)) + directProduct(a.graph(1), b.graph(1)); math.Abs(got-want) > 1e-4 {
			t.Fatalf("%v and %v: got %v, want %v", a, b, got, want)
		}
	}
}
