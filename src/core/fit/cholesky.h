/* Symmetric matrices of float64, held whole and row by row. */
#pragma once

#include "core/base/context.h"

/*
 * Replaces the lower triangle with its Cholesky factor, and leaves the upper one alone. It stops
 * with `is_factored` false at a pivot that is not above `least_share` of its diagonal element.
 * Unlike LAPACK's, it can be interrupted, and so takes any size.
 */
bool cholesky_factor(Context *cx, f64 *matrix, size_t side, f64 least_share, bool *is_factored);
/* In place. */
bool cholesky_solve(Context *cx, const f64 *factor, size_t side, f64 *vector);

f64 inner_product(const Context *cx, const f64 *a, const f64 *b, size_t count);
/* a += b * factor */
void add_multiple(const Context *cx, f64 *a, const f64 *b, f64 factor, size_t count);
