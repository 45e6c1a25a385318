package linear

import (
	"cmp"
	"math"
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

// Calibrate is Platt's scaling: logistic regression on held-out outcomes, by Newton steps along one axis at a time.
func Calibrate(outcomes []Outcome) Calibration {
	const rounds, ridge = 500, 0.1
	c := make(Calibration, len(outcomes[0].Scores)+1)
	for range rounds {
		for axis := range c {
			slope, curvature := ridge*c[axis], ridge
			for _, outcome := range outcomes {
				x, p := 1.0, Sigmoid(c.Odds(outcome.Scores...))
				if axis < len(outcome.Scores) {
					x = outcome.Scores[axis]
				}
				weight := cmp.Or(outcome.Weight, 1)
				if slope, curvature = slope+weight*p*x, curvature+weight*p*(1-p)*x*x; outcome.True {
					slope -= weight * x
				}
			}
			c[axis] -= min(max(slope/curvature, -0.5), 0.5)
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
