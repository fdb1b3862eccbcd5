// Package diagnosis says how a sequence converges, and finds the estimate of its limit that the terms support best.
//
// An estimate's error is judged on terms that it was not fitted to. The search has five steps.
//
//  1. Choose the terms. After an abrupt step, such as a restart, only the terms since count. If they are too few,
//     the answer is the last term, with an error of four times the move. At step sizes, the rows that rounding
//     dominates are left out. Rounding is read from each coordinate's values, so float32 and short decimals
//     are recognised in any file.
//  2. Make candidates. Each estimator is tried at rising orders, on terms spaced evenly or in a constant ratio,
//     and on local means, which damp noise. Terms of up to three coordinates are also tried with Levin's transform,
//     rho, logarithms and a shifted index.
//  3. Test each. It is made again from up to seven earlier ends, back to k/2. How far it has moved since, and how
//     fast that movement shrinks, give its error. That is at least the amplified rounding and noise, where noise
//     is what a linear recurrence fails to predict.
//  4. Choose. The simpler model wins unless another has half its error. It replaces the last term only if
//     the two lie further apart than its error.
//  5. Widen errors that are poorly tested. With no value to spare, the error is at least the grid convergence index.
//     With less than a digit gained, it is at least the terms' recent travel. It also allows for rivals that
//     disagree, a kink, and a dead stop.
//
// The behaviour comes from the last moves, each over up to a doubling of k:
//
//	power        They shrink by a steady factor along a steady direction, or Richardson cancels them.
//	             Or, as in Frank-Wolfe, rough steps shrink like 1/k and make up for one another.
//	geometric    They shrink ever faster, or a sum of rates fits. Constant terms count too.
//	oscillating  The path turns back, predictably.
//	noisy        Much of each step is unpredictable.
//	unsettled    The moves do not shrink yet, but the run is short or slowing.
//	divergent    The moves do not shrink, the terms grow, or an oscillation does not fade,
//	             by an exact law or over a long run.
//
// richex run makes the same diagnosis from 24 iterates, for its summary and for `exponent: auto`.
package diagnosis
