/* Minimizing the objective of a logistic regression. */
#pragma once

#include "core/fit/curvature.h"

typedef struct Goal
{
	/* The rows of the objective. */
	Sample rows;
	/* Those among them that give the curvature at first. More are taken if they do not suffice. */
	Sample curvature_rows;
	f64 tolerance;
	int most_iterations;
	/* A start whose objective is above this is replaced with `fallback`, unless that is NULL. */
	f64 worst_start;
	const f64 *fallback;
	bool reports;
} Goal;

typedef struct Outcome
{
	bool has_converged;
	int iterations;
	f64 objective;
	/* The estimated gap to the optimum, as a share of the objective. */
	f64 gap;
} Outcome;

/* Starts from the parameters, and changes them in place. */
bool minimize(Curvature *curvature, const Goal *goal, f64 *parameters, Outcome *outcome);
