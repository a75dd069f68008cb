/* The layout and the memory of an element-wise aggregate's state. */
#include "core/aggregate/state.h"

DType
accumulator_plane_dtype(TotalsKind kind, DTypeSet dtypes)
{
	DType dtype = dtype_set_promote(dtypes);

	if (dtype_is_float(dtype) || !(totals_are_sums(kind) || totals_are_extremes(kind)))
		return DT_f64;
	return dtype == DT_u64 && totals_are_extremes(kind) ? DT_u64 : DT_i64;
}

size_t
accumulator_size(const Accumulator *state)
{
	size_t planes = accumulator_has_integer_totals(state) ? 2 : totals_planes(state->kind);

	planes += (size_t) accumulator_is_scaled(state) + (size_t) accumulator_is_compensated(state);
	return sizeof(Accumulator) + planes * shape_count(&state->shape) * sizeof(f64);
}

bool
accumulator_allocate(Context *cx, const Accumulator *header, Accumulator **state)
{
	size_t size = accumulator_size(header);

	if (size > MAX_STATE_BYTES)
	{
		error_set(cx, STATUS_LIMIT, "tensors of shape %s are too large for this aggregate",
				  shape_text(&header->shape).text);
		return FAIL_DETAIL(cx, "Its state would take %zu MiB, and the limit is %zu MiB.",
						   size >> 20, MAX_STATE_BYTES >> 20);
	}

	void *block = state_allocate(cx, size);

	TRY(block != NULL);
	*state = memcpy(block, header, sizeof(Accumulator));
	return true;
}
