package linear

import (
	"cmp"
	"math"
	"slices"
)

// Calibration turns a few scores into a probability. Its last element is the intercept.
type Calibration []float64

// Odds returns the calibrated log odds.
func (c Calibration) Odds(scores ...float64) float64 {
	odds := c[len(scores)]
	for i, score := range scores {
		odds += c[i] * score
	}
	return odds
}

// Outcome is whether something with these scores proved true.
type Outcome struct {
	Scores []float64
	True   bool
	// Weight is how many outcomes it counts for in [Calibrate]. Zero is one.
	Weight float64
}

// Calibrate is Platt's scaling: logistic regression on held-out outcomes, by Newton's method.
func Calibrate(outcomes []Outcome) Calibration {
	const rounds, ridge = 30, 0.1
	c := make(Calibration, len(outcomes[0].Scores)+1)
	for range rounds {
		// Each row is one of the Hessian's, with the gradient at its end.
		system := make([][]float64, len(c))
		for i := range system {
			system[i] = make([]float64, len(c)+1)
			system[i][i], system[i][len(c)] = ridge, ridge*c[i]
		}
		for _, outcome := range outcomes {
			x, p, weight := append(slices.Clip(outcome.Scores), 1), Sigmoid(c.Odds(outcome.Scores...)), cmp.Or(outcome.Weight, 1)
			miss := p
			if outcome.True {
				miss--
			}
			for i, row := range system {
				for j := range x {
					row[j] += weight * p * (1 - p) * x[i] * x[j]
				}
				row[len(c)] += weight * miss * x[i]
			}
		}
		// The Hessian is positive definite, so elimination needs no pivoting.
		for i, pivot := range system {
			for j, row := range system {
				for k, factor := 0, row[i]/pivot[i]; k < len(row) && j != i; k++ {
					row[k] -= factor * pivot[k]
				}
			}
		}
		for i, row := range system {
			c[i] -= row[len(c)] / row[i]
		}
	}
	return c
}

// CalibrationError is the mean gap between stated probability and share true, over ten bands. The first score is the probability.
func CalibrationError(outcomes []Outcome) float64 {
	var gaps [10]float64
	for _, outcome := range outcomes {
		band := min(int(outcome.Scores[0]*10), 9)
		if gaps[band] += outcome.Scores[0]; outcome.True {
			gaps[band]--
		}
	}
	total := 0.0
	for _, gap := range gaps {
		total += math.Abs(gap)
	}
	return total / float64(len(outcomes))
}
