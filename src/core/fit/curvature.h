/* An approximation to the Hessian of a logistic regression, from a sample of its rows. */
#pragma once

#include "core/fit/loss.h"

/* The best that the number of parameters allows. */
typedef enum CurvatureForm
{
	CURVATURE_FULL,
	/* Nothing between two classes. */
	CURVATURE_BY_CLASS,
	CURVATURE_DIAGONAL
} CurvatureForm;

typedef struct Curvature
{
	Loss *loss;
	CurvatureForm form;
	/* So many matrices of this side. Each lower triangle ends up as a Cholesky factor. */
	size_t matrix_count;
	size_t side;
	f64 *matrices;
	/* They are of the rows less this center, which parts the bias from the weights. */
	f64 *center;
	/* For each parameter: its curvature, and what the earlier parameters leave of that. */
	f64 *diagonal;
	f64 *pivots;
	/* Whether no pivot fell much in the last refresh. */
	bool has_held;

	f64 *squares;
	f64 *sums;
	f64 *ones;
	f64 *centered;
	f64 *scaled;
} Curvature;

bool curvature_start(Loss *loss, Curvature *curvature);

/*
 * Measures it at these parameters. `share` is the part of the objective's rows that the sample has,
 * and so the part of the penalty that goes with them.
 */
bool curvature_refresh(Curvature *curvature, Sample sample, f64 share, const f64 *parameters);

/* Multiplies by the inverse, in place. */
bool curvature_solve(const Curvature *curvature, f64 *vector);

/* The time of a refresh, in passes over the objective's rows. */
f64 curvature_cost(const Curvature *curvature, Sample sample, f64 share);
