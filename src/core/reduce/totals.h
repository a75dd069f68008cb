/*
 * Sums, products and means of a Reducer's group. A float64 result is infinite only if an element
 * is, or if the true result is too large. `skip_nan` is for floats only.
 */
#pragma once

#include "core/reduce/fold.h"

bool group_float_sums(Reducer *reducer, bool skip_nan, f64 *sums);
bool group_float_products(Reducer *reducer, bool skip_nan, f64 *products);
/* The mean of 64-bit integers is their exact mean, rounded once. */
bool group_means(Reducer *reducer, bool skip_nan, f64 *means);

/* How many elements take part in each output. */
bool group_counts(Reducer *reducer, bool skip_nan, f64 *counts);
