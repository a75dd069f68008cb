/* The aggregates fit_logistic and fit_kmeans. They keep their rows, and fit when they have all. */
#include "pg/aggregates/internal_state.h"
#include "pg/fit/classes.h"
#include "pg/fit/row_store.h"
#include "pg/functions/models.h"
#include "pg/gpu.h"

#include "core/aggregate/row_shape.h"
#include "core/base/convert.h"
#include "core/fit/kmeans.h"

typedef struct IterativeState
{
	RowStore store;
	/* Of x. A classifier's rows have their class after it. */
	Shape shape;
	Jsonb *options;
	int32 centers;
	ClassTable classes;
} IterativeState;

static __attribute__((noinline)) IterativeState *
start_state(FunctionCallInfo fcinfo, ModelKind kind, const Tensor *x)
{
	MemoryContext memory = aggregate_memory(fcinfo);
	IterativeState *state = MemoryContextAllocZero(memory, sizeof(IterativeState));

	state->options = copy_options(options_arg(fcinfo, OPTIONS_ARGUMENT), memory);
	/* A mistake in them need not wait for the last row. */
	(void) read_options(kind, state->options);
	state->shape = x->shape;
	state->centers = kind == MODEL_KMEANS ? PG_GETARG_INT32(2) : 0;
	if (kind == MODEL_KMEANS && state->centers < 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("k must be at least 1, and not %d", state->centers)));
	row_store_start(&state->store, x->count + (kind == MODEL_LOGISTIC), memory);
	return state;
}

/* As in scikit-learn, only floats of 32 bits or fewer are fitted as float32. */
static inline DType
stored_dtype(const RowStore *store, DType given)
{
	return store->rows.dtype == DT_f32 && dtype_computed_in(given) == DT_f32 ? DT_f32 : DT_f64;
}

static inline Datum
add_row(FunctionCallInfo fcinfo, ModelKind kind)
{
	if (has_null_input(fcinfo))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	FitSite *site = fit_site(fcinfo);
	Tensor x = sample_arg(cx, fcinfo, site);
	f64 largest = 0;

	CHECK(check_sample(cx, &x, &largest));

	IterativeState *state =
		PG_ARGISNULL(0) ? start_state(fcinfo, kind, &x) : (IterativeState *) PG_GETARG_POINTER(0);
	RowStore *store = &state->store;

	CHECK(check_row_shape(cx, &state->shape, &x.shape));
	if (!site->has_fixed_options)
		check_same_options(state->options, options_arg(fcinfo, OPTIONS_ARGUMENT));
	if (kind == MODEL_KMEANS && PG_GETARG_INT32(2) != state->centers)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("k must be the same for every row of a group")));

	i32 number =
		kind == MODEL_LOGISTIC ? count_class(fcinfo, 2, &state->classes, store->memory) : 0;
	DType dtype = stored_dtype(store, x.dtype);
	void *row = row_store_append(cx, fcinfo, store, dtype);

	CHECK(x.dtype == dtype
			  ? context_copy(cx, row, x.data, tensor_bytes(&x))
			  : convert_elements(cx, row, dtype, x.data, x.dtype, x.count, CAST_ROUND));
	if (kind == MODEL_LOGISTIC && dtype == DT_f32)
		((f32 *) row)[x.count] = (f32) number;
	else if (kind == MODEL_LOGISTIC)
		((f64 *) row)[x.count] = number;
	store->rows.largest = Max(store->rows.largest, largest);
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_fit_logistic_add)
{
	return add_row(fcinfo, MODEL_LOGISTIC);
}

ENTRY_POINT(tensor_fit_kmeans_add)
{
	return add_row(fcinfo, MODEL_KMEANS);
}

ENTRY_POINT(tensor_fit_logistic_final)
{
	BEGIN_CALL_ON(cx, host_of_aggregate(fcinfo));
	const IterativeState *state = (IterativeState *) PG_GETARG_POINTER(0);
	FitOptions options = read_options(MODEL_LOGISTIC, state->options);
	Classes classes = describe_classes(&state->classes, &options);
	StoredModel stored;

	CHECK(fit_logistic(cx, &state->store.rows, &classes,
					   &(LogisticOptions){options.c, options.tol, (int) options.max_iter},
					   &stored));
	return model_result(cx, &stored);
}

ENTRY_POINT(tensor_fit_kmeans_final)
{
	BEGIN_CALL_ON(cx, host_of_aggregate(fcinfo));
	const IterativeState *state = (IterativeState *) PG_GETARG_POINTER(0);
	FitOptions options = read_options(MODEL_KMEANS, state->options);
	StoredModel stored;

	CHECK(fit_kmeans(cx, &state->store.rows,
					 &(KMeansOptions){(size_t) state->centers, (int) options.n_init,
									  (int) options.max_iter, options.tol,
									  (u64) options.random_state},
					 &stored));
	return model_result(cx, &stored);
}
