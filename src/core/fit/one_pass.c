/* The state of fit_ridge and fit_pca. */
#include "core/fit/one_pass.h"

#include "core/fit/pca.h"
#include "core/fit/ridge.h"
#include "core/ops/model/samples.h"

static bool
check_same_options(Context *cx, const OnePassState *state, ModelKind kind,
				   const OnePassOptions *options)
{
	return (state->kind == kind && state->options.alpha == options->alpha &&
			state->options.components == options->components &&
			state->options.whiten == options->whiten) ||
		   FAIL(cx, STATUS_PARAMETER, "%sthe options must be the same for every row of a group",
				state->kind == MODEL_PCA ? "k and " : "");
}

static bool
check_components(Context *cx, i32 components, size_t width)
{
	return (components >= 1 && (size_t) components <= width) ||
		   FAIL(cx, STATUS_PARAMETER, "k must be from 1 to %zu, the length of x, and not %d", width,
				components);
}

bool
one_pass_add(Context *cx, OnePassState **given, const OnePassOptions *options, const Tensor *x,
			 const f64 *y)
{
	ModelKind kind = y != NULL ? MODEL_RIDGE : MODEL_PCA;
	Covariance *before = *given != NULL ? one_pass_covariance(*given) : NULL;
	Covariance *after = before;
	f64 largest = 0;

	TRY(check_sample(cx, x, &largest));
	if (y != NULL && !isfinite(*y))
		return FAIL(cx, STATUS_DATA, "y is %s", isnan(*y) ? "NaN" : "infinite");
	if (*given != NULL)
		TRY(check_same_options(cx, *given, kind, options));
	else if (kind == MODEL_PCA)
		TRY(check_components(cx, options->components, x->count) &&
			spectrum_check_side(cx, "fit_pca", x->count));
	TRY(covariance_add_extended(cx, &after, x, y));
	if (after == before)
		return true;

	*given = context_allocate(cx, sizeof(OnePassState) + covariance_size(after));
	TRY(*given != NULL);
	**given = (OnePassState){0, ONE_PASS_VERSION, (u16) kind, *options};
	return context_copy(cx, one_pass_covariance(*given), after, covariance_size(after));
}

bool
one_pass_combine(Context *cx, OnePassState *state, const OnePassState *other)
{
	Covariance *own = one_pass_covariance(state);
	const Covariance *theirs = one_pass_covariance(other);
	i32 extra = state->kind == MODEL_RIDGE;

	return check_same_options(cx, state, other->kind, &other->options) &&
		   check_row_shape(cx, &(Shape){1, {own->width - extra}},
						   &(Shape){1, {theirs->width - extra}}) &&
		   covariance_combine(cx, own, theirs);
}

bool
one_pass_fit(Context *cx, OnePassState *state, StoredModel *stored)
{
	Covariance *covariance = one_pass_covariance(state);
	const OnePassOptions *options = &state->options;
	Scatter scatter;

	TRY(covariance_flush(cx, covariance) && covariance_scatter(cx, covariance, &scatter));
	return state->kind == MODEL_RIDGE
			   ? fit_ridge(cx, &scatter, options->alpha, stored)
			   : fit_pca(cx, &scatter, (size_t) options->components, options->whiten != 0, stored);
}

bool
one_pass_check(Context *cx, const void *value, size_t size, Status status)
{
	const OnePassState *state = value;

	TRY(check_state_size(cx, size, sizeof(OnePassState), status));
	if (state->version != ONE_PASS_VERSION)
		return fail_state(cx, status, "Its format version is unknown.");
	TRY(covariance_check(cx, one_pass_covariance(state), size - sizeof(OnePassState), status));

	const OnePassOptions *options = &state->options;
	i32 width = one_pass_covariance(state)->width;
	bool is_ridge = state->kind == MODEL_RIDGE && width >= 2 && options->alpha >= 0 &&
					options->alpha <= DBL_MAX && options->components == 0 && options->whiten == 0;
	bool is_pca = state->kind == MODEL_PCA && options->alpha == 0 && options->components >= 1 &&
				  options->components <= width && (u32) options->whiten <= 1;

	return is_ridge || is_pca || fail_state(cx, status, "Its kind or its options are not valid.");
}
