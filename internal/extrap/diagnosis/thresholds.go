package diagnosis

// The thresholds of the diagnosis, each with its source or its reason. Those called calibrated were set on the tuning
// sets of the tests. Numbers in other files are facts of formats, sizes of samples and buffers, and the tolerances
// of numerical solvers.
//
// To see what each rule buys, it was switched off in turn, on 1604 series, tables and solver runs of the tuning set
// and 2800 synthetic sequences. A failure is a true error above 10 times the estimated one, or a convergent sequence
// without a limit; with all the rules there are about 90. Digits are the mean loss over the 1604.
// Going without a rule costs:
//
//   - A slow start that may yet settle (likeK, uniformWithin, slowingExponent, fixedDirection, exactDirection):
//     109 more failures; without the third, growth that turns gets a limit.
//   - Changes of regime (abrupt, partBefore, mostBefore):
//     47 more failures. Without those among the first meshes, refine takes six more runs on an aliased wave.
//   - The two tests that an oscillation fades (notShrinking):
//     14 and 13 more failures.
//   - The allowance for a dead stop (stallsAt):
//     23 more failures.
//   - Leaving out rows lost to rounding (shrunkStep, tinyStep, alike):
//     15 more failures; 0.12 digits.
//   - Doubting few terms that gain under three digits (provenGain, shortSeries):
//     13 more failures.
//   - The allowance for that rounding in the rows kept (roundingGrowth):
//     8 more failures.
//   - Recent travel as the least error (usefulGain, fewSteps):
//     9 more failures.
//   - Rivals that disagree; kinks (usefulGain; abrupt):
//     6 and 4 more failures.
//   - Measuring noise (roughShare, unexplainedShare, fewestLate, mostLate, longestRecurrence):
//     5 more failures; 258 behaviours misnamed.
//   - Smooth means (fewestSmoothed):
//     4 more failures.
//   - The slowest fall from the trend (slowestFall, usualFall):
//     2 more failures; 16 more true errors above error.
//   - Terms that move away and return (steadyResidue):
//     2 more failures.
//   - Levin and rho; logarithms (widestSeries; highestCostly):
//     0.12; 0.03 digits.
//   - Orders past one that fails (patience):
//     0.09 digits.
//   - The sharpest of equal estimates; of earlier ends (sharper):
//     0.06; 0.03 digits.
//   - Nodes in the ratio 1.4 (closeRatio):
//     0.04 digits.
//   - Simple fractions and whole orders (sameExponent, similarExponent, simplestFraction, nearOrder):
//     0.03 and 0.02 digits.
//   - Zigzags; turns; faint noise (belowWalk, alike, tangled; turningDirection; visibleShare):
//     richex run misnames Frank-Wolfe, accelerated descent and SVRG.

// Gains. An estimate's gain is its distance from the last term over its own error.
const (
	usefulGain = 10   // one digit: the estimator's model describes the terms
	provenGain = 1000 // three digits: none of the few hundred models that are tried does so well by chance
)

// Errors.
const (
	// safety widens every error, since the least of many estimates tends to be too low.
	// It is also the factor by which a model's error must be smaller to displace a simpler model.
	safety = 2
	// fullTests is the number of earlier ends that test an estimate in full.
	fullTests = 3
	// An estimate that moves less than this share of what the terms move has found their law.
	steadyResidue = 0.01
	// An estimate's error is taken to fall like a power of 1/k in this range, at the slowest.
	// The upper end is the rate of Monte Carlo, and the lower is calibrated.
	slowestFall, usualFall = 0.1, 0.5
	// sharper is the factor by which an estimate must look better to replace one that has been chosen. Calibrated.
	sharper = 3
	// patience is the number of orders in a row that may fail to lower the error. Calibrated.
	patience = 5
)

// Three and four meshes.
const (
	fewGrids = 4 // values, which leave at most one to spare
	// gridSafety is that of the grid convergence index for three meshes (Roache).
	gridSafety = 1.25
	// spareSafety times the disagreement of two triples of meshes bounds the error of four. Calibrated: 2 covers 95%.
	spareSafety = 5
	// Observed orders outside this range show meshes that are too coarse, or terms that are no meshes.
	// Orders of real schemes run from 1/3, at a crack or a cusp, to 8.
	lowestOrder, highestOrder = 0.3, 8.5
	// An order stands for the whole number within this distance, if it nears that from mesh to mesh.
	nearOrder = 1.0 / 3
)

// Exponents.
const (
	// Those outside this range are not told apart from divergence and from geometric convergence.
	leastExponent, greatestExponent = 0.04, 12
	// Two that differ by less are the same: by a fit to the terms, and by the trend of their moves.
	sameExponent, similarExponent = 0.02, 0.25
	// simplestFraction is the largest denominator of an exponent that theory is likely to give.
	simplestFraction = 4
	// highestCostly is the highest order with a fitted exponent or with logarithms, which are ill-conditioned.
	highestCostly = 8
)

// The shape of the path. All are calibrated.
const (
	// Cosines between two moves: they go the same way, nearly exactly so, and exactly so.
	steadyDirection, fixedDirection, exactDirection = 0.7, 0.98, 0.9995
	// turningDirection is the cosine below which a vector turns: that of 60 degrees.
	turningDirection = 0.5
	// A path so many times longer than the distance that it covers is no longer straight, and is tangled.
	bent, tangled = 1.3, 3
	// A step is abrupt if it is so many times longer than those around it.
	abrupt = 4
	// Sizes within this factor of one another are alike, and a share below notShrinking shrinks.
	alike, notShrinking = 1.25, 0.97
	// Steps of one length have the exponent −1, to within this if they are rounded. Those above the next are slowing.
	uniformWithin, slowingExponent = 0.002, -0.7
	// likeK is the least growth, over a doubling of k, of something that grows like k.
	likeK = 1.5
	// belowWalk is the share of a random walk's spread below which steps make up for one another.
	belowWalk = 0.7
)

// Counts of terms.
const (
	// FewestTerms is the least from which anything can be judged: two steps, and so one rate.
	FewestTerms = 3
	// fewSteps show a pace, a plateau or an oscillation. Calibrated.
	fewSteps = 5
	// A shorter series has too few terms for nodes in a ratio of 2 and their tests: 3, 6, 12, 24.
	shortSeries = 24
	// An abrupt step is compared with one in partBefore of those before it, and with at most mostBefore. Calibrated.
	partBefore, mostBefore = 3, 32
	// Terms of more coordinates are a solver's iterates, and no sums of series.
	widestSeries = 3
	// fewestSmoothed is the least whose mean under a bump is close to its integral.
	fewestSmoothed = 6
)

// Noise.
const (
	coverage = 0.95 // of the margin of a fit
	// Noise above this share of the steps makes them rough. Calibrated.
	roughShare = 0.1
	// Noise below this share of the last move does not change the behaviour. Calibrated.
	visibleShare = 0.03
	// If a recurrence twice as long leaves more than this share of the misfit, that is noise. Calibrated.
	unexplainedShare = 0.3
	// Noise is measured on so many terms, by recurrences up to that length.
	fewestLate, mostLate, longestRecurrence = 12, 64, 8
	// pooledFreedom is the weight of the other indices' variance in each index's own, in repeats.
	pooledFreedom = 2
	// Repeats share their noise if its correlation is so many standard errors above 0: a test at the level of 1%.
	sharedBeyond = 2.5
	// highestFit is the highest order that noisy values are fitted to, unless another is asked for.
	highestFit = 6
)

// Rounding.
const (
	// Terms within so many rounding errors of each other are equal, and so many apart are clear of rounding.
	equalWithin, clearBeyond = 4, 16
	// stallsAt is how near its minimiser a solver that compares values of f can stall, as a share of its size: about √ε.
	stallsAt = 1e-7
	// Rounding may take over once a step is this share of the earlier steps, or this share of the values.
	shrunkStep, tinyStep = 1e-2, 1e-6
	// roundingGrowth is the power of 1/h with which rounding grows: between that of first and second differences.
	roundingGrowth = 1.5
	// Up to fewValues values of shortDigits digits may be exact, as 1.5, 1.4, 1.3 may.
	shortDigits, fewValues = 3, 8
)

// Two gaps between indices that differ by less than this share are equal.
const evenWithin = 0.01

// The nodes of the power laws lie in the ratio 2, or in this one, which is about √2.
const closeRatio = 1.4

// testAges are where the earlier ends lie, as shares of the way back to k/2. Their spacing is irregular,
// so that no oscillation is at the same phase in all. Those up to nearerHalf are the recent ones.
var testAges = []float64{0.11, 0.23, 0.37, 0.5, 0.73, 1}

const nearerHalf = 0.6
