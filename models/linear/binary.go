package linear

// Binary is a model of two classes, unpacked to one weight a feature.
type Binary struct {
	bias    float32
	weights []float32
}

// Binary unpacks a model of two classes.
func (m *Model) Binary() Binary {
	b := Binary{m.Bias[1] - m.Bias[0], make([]float32, 1<<m.Bits)}
	for i := range b.weights {
		for row := m.row(uint32(i)); len(row) >= entryBytes; row = row[entryBytes:] {
			b.weights[i] += m.Scale * float32(int8(row[2])) * float32(2*int(row[0])-1)
		}
	}
	return b
}

// Share returns what a feature adds to the log odds.
func (b Binary) Share(feature Feature) float64 {
	return float64(feature.Value * b.weights[int(feature.Index)&(len(b.weights)-1)])
}

// Odds returns the log odds of the second class.
func (b Binary) Odds(features []Feature) float64 {
	odds := float64(b.bias)
	for _, feature := range features {
		odds += b.Share(feature)
	}
	return odds
}
