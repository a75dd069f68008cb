/* The aggregates fit_ridge and fit_pca, and their state type. */
#include "pg/aggregates/flat_state.h"
#include "pg/fit/options.h"
#include "pg/fit/site.h"
#include "pg/functions/models.h"

#include "core/fit/one_pass.h"

STATE_TYPE(tensor_fit_state, one_pass_check, one_pass_check)

static OnePassOptions
options_of_row(FunctionCallInfo fcinfo, ModelKind kind)
{
	FitOptions given = read_options(kind, options_arg(fcinfo, OPTIONS_ARGUMENT));

	return kind == MODEL_RIDGE ? (OnePassOptions){.alpha = given.alpha}
							   : (OnePassOptions){.whiten = given.whiten};
}

/* Not STRICT, since the state of no rows is NULL. */
static inline Datum
add_row(FunctionCallInfo fcinfo, ModelKind kind)
{
	if (has_null_input(fcinfo))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	FitSite *site = fit_site(fcinfo);
	OnePassState *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo, one_pass_check);
	OnePassOptions options =
		state != NULL && site->has_fixed_options ? state->options : options_of_row(fcinfo, kind);
	Tensor x = sample_arg(cx, fcinfo, site);
	f64 y = kind == MODEL_RIDGE ? PG_GETARG_FLOAT8(2) : 0;

	options.components = kind == MODEL_PCA ? PG_GETARG_INT32(2) : 0;
	CHECK(one_pass_add(cx, &state, &options, &x, kind == MODEL_RIDGE ? &y : NULL));
	return STATE_RESULT(cx, fcinfo, state, one_pass_size);
}

ENTRY_POINT(tensor_fit_ridge_add)
{
	return add_row(fcinfo, MODEL_RIDGE);
}

ENTRY_POINT(tensor_fit_pca_add)
{
	return add_row(fcinfo, MODEL_PCA);
}

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_fit_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	OnePassState *state = PG_ARGISNULL(0) ? copied_state_arg(cx, fcinfo, 1, one_pass_check)
										  : writable_state(cx, fcinfo, one_pass_check);

	CHECK(PG_ARGISNULL(0) || one_pass_combine(cx, state, state_arg(cx, fcinfo, 1, one_pass_check)));
	return STATE_RESULT(cx, fcinfo, state, one_pass_size);
}

ENTRY_POINT(tensor_fit_state_final)
{
	BEGIN_CALL(cx);
	StoredModel stored;

	CHECK(one_pass_fit(cx, writable_state(cx, fcinfo, one_pass_check), &stored));
	return model_result(cx, &stored);
}
