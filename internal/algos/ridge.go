package algos

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
)

// Ridge regression (Hoerl and Kennard, 1970): x(λ) minimises f + (λ/2)‖x‖².
// One eigendecomposition serves every λ.

var ridge = &Method{
	Method: config.Method{
		Name: "ridge", Keys: []string{"lambda"}, OnlyLoss: problems.Squared{}.Name(), Direct: true, OwnLambda: true,
	},
	Solve: solveRidge, KeepsZeros: true,
	Memory: func(env *Env, job Job, _ int) (Memory, error) {
		p, trajectories := env.Linear, len(job.Trajectories)
		n, d := p.A.Dims()
		filters := 8 * float64(min(n, d)) * float64(trajectories) // for leave-one-out, at most
		return Memory{Own: vectorBytes(p, 2*trajectories) + filters, Shared: Shared{"decomposition", spectrum.FactorBytes(p.A)}}, nil
	},
	Rate: Regime.biasRate,
}

// Solutions are the points of a method that does not iterate.
type Solutions struct {
	Points [][]float64 // by trajectory
	// Assess gives what the method knows of each weighted sum of its points.
	Assess func([]spectrum.Mixture) []Assessment
}

// An Assessment is how well an estimate predicts. NaN stands for unknown.
type Assessment struct {
	Bias, Variance float64 // ‖A(E x − w)‖²/n and E‖A(x − E x)‖²/n, over the noise
	LeaveOneOut    float64 // the mean loss on a row, when that row is left out of the fit
}

func solveRidge(env *Env, job Job) (*Solutions, error) {
	p := env.Linear
	var penalties []float64
	for _, t := range job.Trajectories {
		penalties = append(penalties, p.L2+t.Lambda)
	}
	if err := spectrum.CheckUnits(p.A, slices.Min(penalties)); err != nil {
		return nil, err
	}
	if env.ridge == nil {
		env.ridge = spectrum.Factor(env.Context, env.Pool, p.A, p.Op)
	}
	if err := env.Context.Err(); err != nil {
		return nil, err
	}
	path := env.ridge.Path(p.B)
	assess := func(mixtures []spectrum.Mixture) []Assessment {
		if env.Data.Truth != nil {
			return risks(env, penalties, mixtures)
		}
		var assessments []Assessment
		for _, squares := range path.LeaveOneOut(env.Context, interceptOf(env), penalties, mixtures) {
			assessments = append(assessments, Assessment{math.NaN(), math.NaN(), squares / 2})
		}
		return assessments
	}
	if p.Intercept {
		return &Solutions{env.ridge.WithIntercept(p.B, penalties...), assess}, nil
	}
	return &Solutions{path.At(penalties...), assess}, nil
}

// interceptOf counts a bias column beside centred data as an intercept, since centring has done its work unpenalised.
func interceptOf(env *Env) spectrum.Intercept {
	switch units := env.Data.Units; {
	case env.Linear.Intercept || units.Shift != nil && units.Ones:
		return spectrum.OnOnes
	case units.Shift != nil:
		return spectrum.ByCentring
	}
	return spectrum.NoIntercept
}

// risks uses that ridge keeps the share e/(e + λ) of the targets along an eigenvalue e.
// An intercept keeps q·qᵀ of them besides, for each penalty's spectrum.InterceptTerm q.
func risks(env *Env, penalties []float64, mixtures []spectrum.Mixture) (assessments []Assessment) {
	p, truth := env.Linear, env.Data.Truth
	clean := make([]float64, len(p.B))
	p.Op.Mul(env.Pool, clean, truth.W)
	eigenvalues := env.ridge.Eigenvalues()
	signal := env.ridge.Path(clean).Coordinates() // A·w/√n along each singular vector
	noiseVariance := truth.Noise * truth.Noise / float64(len(p.B))
	var ones []float64
	if p.Intercept {
		ones = env.ridge.Ones().Coordinates()
	}
	for _, mixture := range mixtures {
		var terms [][]float64
		restored := make([]float64, len(signal)) // what the intercept keeps of the signal
		for j, t := range mixture.Of {
			if p.Intercept {
				terms = append(terms, spectrum.InterceptTerm(ones, eigenvalues, penalties[t]))
				floats.AddScaled(restored, mixture.Weights[j]*floats.Dot(terms[j], signal), terms[j])
			}
		}
		a := Assessment{LeaveOneOut: math.NaN()}
		for i, e := range eigenvalues {
			var kept, lost float64 // they sum to 1, but the smaller has more digits this way
			for j, t := range mixture.Of {
				share := mixture.Weights[j] / (e + penalties[t])
				kept, lost = kept+share*e, lost+share*penalties[t]
			}
			a.Bias += lost*lost*signal[i]*signal[i] + restored[i]*(restored[i]-2*lost*signal[i])
			a.Variance += kept * kept * noiseVariance
			for j, q := range terms {
				a.Variance += 2 * kept * mixture.Weights[j] * q[i] * q[i] * noiseVariance
			}
		}
		for j, q := range terms {
			for l, other := range terms {
				overlap := floats.Dot(q, other)
				a.Variance += mixture.Weights[j] * mixture.Weights[l] * overlap * overlap * noiseVariance
			}
		}
		assessments = append(assessments, a)
	}
	return assessments
}
