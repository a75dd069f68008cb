/* The state of fit_ridge and fit_pca, which need only a covariance of their rows. */
#pragma once

#include "core/aggregate/covariance.h"
#include "core/ops/model/model.h"

#define ONE_PASS_VERSION 1

/* What the rows of a group must agree on. Those that the kind lacks are 0. */
typedef struct OnePassOptions
{
	f64 alpha;
	i32 components;
	i32 whiten;
} OnePassOptions;

/* One flat value, like the Covariance that follows it. For a ridge, y is that one's last column. */
typedef struct OnePassState
{
	u32 size_word; /* the caller's, as in a tensor */
	u16 version;
	u16 kind;
	OnePassOptions options;
} OnePassState;

_Static_assert(sizeof(OnePassState) == 24, "the stored form must not change");

static inline Covariance *
one_pass_covariance(const OnePassState *state)
{
	return (Covariance *) (state + 1);
}

static inline size_t
one_pass_size(const OnePassState *state)
{
	return sizeof(OnePassState) + covariance_size(one_pass_covariance(state));
}

/* As covariance_add(). `y` is NULL for a PCA. */
bool one_pass_add(Context *cx, OnePassState **given, const OnePassOptions *options, const Tensor *x,
				  const f64 *y);
bool one_pass_combine(Context *cx, OnePassState *state, const OnePassState *other);

/* Changes how the state is kept, and not what it says. */
bool one_pass_fit(Context *cx, OnePassState *state, StoredModel *stored);

/* A StateCheck. */
bool one_pass_check(Context *cx, const void *value, size_t size, Status status);
