/* Adding rows to the state of an element-wise aggregate, and combining two states. */
#include "core/aggregate/accumulator.h"

#include "core/aggregate/scaling.h"
#include "core/base/convert.h"
#include "core/base/integers.h"

#define TOTALS_NAME(kind, planes) #kind,
static const char *const kind_names[] = {TOTALS_TABLE(TOTALS_NAME)};

bool
accumulator_expect(Context *cx, const Accumulator *state, TotalsKind kind)
{
	return state->kind == kind ||
		   FAIL(cx, STATUS_PARAMETER, "expected an aggregate state of kind %s, not %s",
				kind_names[kind], kind_names[state->kind]);
}

/* A state of no rows that is ready for `row`. */
static bool
start(Context *cx, TotalsKind kind, const Tensor *row, Accumulator **state)
{
	Accumulator header = {.version = ACCUMULATOR_VERSION_PLAIN,
						  .kind = (u8) kind,
						  .dtypes = dtype_set_of(row->dtype),
						  .shape.rank = row->shape.rank};

	header.plane_dtype = accumulator_plane_dtype(kind, header.dtypes);
	memcpy(header.shape.lengths, row->shape.lengths, sizeof(i32) * (size_t) row->shape.rank);
	TRY(accumulator_allocate(cx, &header, state));
	if (!totals_are_extremes(kind) && kind != TOTALS_moments)
		return true;
	return convert_elements(cx, (*state)->planes, header.plane_dtype, row->data, row->dtype,
							row->count, CAST_ROUND);
}

/* A copy of `state` whose planes hold another dtype. */
static bool
convert_planes(Context *cx, const Accumulator *state, DType plane_dtype, Accumulator **result)
{
	size_t count = shape_count(&state->shape);
	Accumulator header = *state;

	ASSERT(state->plane_dtype != DT_f64 && !accumulator_is_scaled(state));
	header.plane_dtype = plane_dtype;
	TRY(accumulator_allocate(cx, &header, result));
	if (!accumulator_has_integer_totals(state))
		return convert_elements(cx, (*result)->planes, plane_dtype, state->planes,
								state->plane_dtype, count, CAST_ROUND);
	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(cx, i));
		(*result)->planes[i] = (f64) accumulator_total(state, count, i);
	}
	return true;
}

static bool
admit_dtypes(Context *cx, Accumulator **state, DTypeSet dtypes)
{
	dtypes |= (*state)->dtypes;
	if (dtypes == (*state)->dtypes)
		return true;

	DType plane_dtype = accumulator_plane_dtype((*state)->kind, dtypes);

	if (plane_dtype != (*state)->plane_dtype)
		TRY(convert_planes(cx, *state, plane_dtype, state));
	(*state)->dtypes = dtypes;
	return true;
}

/* The dtype in which the kernels take a row of this one. */
static DType
dtype_for_kernels(const Accumulator *state, DType dtype)
{
	if (accumulator_is_scaled(state))
		return DT_f64;
	if (totals_are_moments(state->kind) && dtype_exceeds_f64(dtype))
		return dtype;
	if (state->plane_dtype == DT_f64)
		return dtype_computed_in(dtype) == DT_f32 ? DT_f32 : DT_f64;
	return dtype == DT_u64 ? DT_u64 : (DType) state->plane_dtype;
}

static void
add_integers(const Kernels *kernels, TotalsKind kind, f64 *planes, size_t stride, DType dtype,
			 const void *row, size_t count)
{
	int operation = kind == TOTALS_min || kind == TOTALS_nanmin ? OP_minimum : OP_maximum;

	ASSERT(dtype_exceeds_f64(dtype) && (totals_are_sums(kind) || totals_are_extremes(kind)));
	if (totals_are_sums(kind))
		kernels->accumulators->add_exactly((u64 *) planes, (u64 *) planes + stride, row, count,
										   dtype == DT_i64);
	else
		kernel_for_operation(kernels, operation, dtype)(planes, (const void *[]){planes, row},
														count);
}

static TotalsKernel
kernel_for_totals(const Kernels *kernels, TotalsKind kind, DType dtype)
{
	const AccumulatorKernels *all = kernels->accumulators;

	return dtype == DT_f32	 ? all->of_f32[kind]
		   : dtype == DT_f64 ? all->of_f64[kind]
		   : dtype == DT_i64 ? all->of_i64[kind]
							 : all->of_u64[kind];
}

static bool
add_elements(Context *cx, Accumulator **state, const Tensor *row, f64 share)
{
	const Kernels *kernels = cx->host->kernels;
	TotalsKind kind = (*state)->kind;
	bool extreme_weight = kind == TOTALS_weighted && scaling_is_extreme_weight(share);
	DType dtype = extreme_weight ? DT_f64 : dtype_for_kernels(*state, row->dtype);
	f64 converted[ROW_BLOCK];

	ASSERT(row->count == shape_count(&(*state)->shape));
	for (size_t done = 0; done < row->count; done += ROW_BLOCK)
	{
		size_t count = LESSER(ROW_BLOCK, row->count - done);
		const void *data = tensor_at(row, done);

		if (done > 0)
			TRY(context_continue(cx));
		if (row->dtype != dtype)
		{
			kernels_cast(kernels, converted, dtype, data, row->dtype, count);
			data = converted;
		}
		if (kind == TOTALS_weighted && !accumulator_is_compensated(*state) &&
			dtype_exceeds_f64(row->dtype) && scaling_was_rounded(kernels, row, done, count, data))
			TRY(scaling_upgrade(cx, *state, ACCUMULATOR_VERSION_COMPENSATED, state));

		f64 *planes = (*state)->planes + done;

		if (extreme_weight || accumulator_is_scaled(*state))
			TRY(scaling_add(cx, state, row, done, count, data, share));
		else if (row->dtype == DT_f64 && !totals_are_extremes(kind))
		{
			size_t added = kernels->accumulators->guarded[kind](planes, row->count, data, count,
																share, scaling_safe_range(kind));

			if (added < count)
				TRY(scaling_add(cx, state, row, done + added, count - added,
								(const f64 *) data + added, share));
		}
		else if ((*state)->plane_dtype == DT_f64)
			kernel_for_totals(kernels, kind, dtype)(planes, row->count, data, count, share);
		else
			add_integers(kernels, kind, planes, row->count, dtype, data, count);
	}
	return true;
}

static bool
count_rows(Context *cx, Accumulator *state, i64 rows, f64 weight)
{
	state->weight += weight;
	return !__builtin_add_overflow(state->rows, rows, &state->rows) ||
		   FAIL(cx, STATUS_RANGE, "too many rows for one aggregate");
}

bool
accumulator_add(Context *cx, Accumulator **state, TotalsKind kind, const Tensor *row, f64 weight)
{
	if (*state == NULL)
		TRY(start(cx, kind, row, state));
	TRY(accumulator_expect(cx, *state, kind));
	TRY(check_row_shape(cx, &(*state)->shape, &row->shape));
	TRY(admit_dtypes(cx, state, dtype_set_of(row->dtype)));
	TRY(count_rows(cx, *state, 1, weight));
	return add_elements(cx, state, row, kind == TOTALS_moments ? 1 / (f64) (*state)->rows : weight);
}

/* Chan's formula for one element, of which `a` has seen `in_a` values and `b` has seen `in_b`. */
static void
combine_moments(f64 *a, f64 in_a, const f64 *b, f64 in_b, size_t stride)
{
	if (in_b == 0)
		return;
	if (in_a == 0)
		a[0] = b[0];

	f64 gap = (b[0] - a[0]) + (b[stride] - a[stride]);
	f64 step = gap * (in_b / (in_a + in_b));

	a[stride] += step;
	a[2 * stride] += b[2 * stride] + gap * (step * in_a);
}

static void
combine_element(const Kernels *kernels, Accumulator *state, const Accumulator *other, size_t count,
				size_t index)
{
	f64 *a = state->planes + index;
	const f64 *b = other->planes + index;

	if (accumulator_has_integer_totals(state))
	{
		unsigned __int128 total = (unsigned __int128) accumulator_total(state, count, index) +
								  (unsigned __int128) accumulator_total(other, count, index);

		((u64 *) a)[0] = (u64) total;
		((u64 *) a)[count] = (u64) (total >> 64);
	}
	else if (accumulator_is_compensated(state))
		kernels->accumulators->add_compensated(a, a + remainder_offset(count, 0), b,
											   b + remainder_offset(count, 0), 1, 1);
	else if (state->kind == TOTALS_moments)
		combine_moments(a, (f64) state->rows, b, (f64) other->rows, count);
	else if (state->kind == TOTALS_nanmoments)
	{
		combine_moments(a, a[3 * count], b, b[3 * count], count);
		a[3 * count] += b[3 * count];
	}
	else
		for (size_t plane = 0; plane < totals_planes(state->kind); plane++)
			a[plane * count] += b[plane * count];
}

bool
accumulator_combine(Context *cx, Accumulator **state, const Accumulator *other)
{
	TRY(accumulator_expect(cx, other, (*state)->kind));
	TRY(check_row_shape(cx, &(*state)->shape, &other->shape));
	TRY(admit_dtypes(cx, state, other->dtypes));
	if (other->plane_dtype != (*state)->plane_dtype)
	{
		Accumulator *converted = NULL;

		TRY(convert_planes(cx, other, (*state)->plane_dtype, &converted));
		other = converted;
	}
	if (accumulator_is_scaled(*state) || accumulator_is_scaled(other))
		TRY(scaling_match(cx, state, &other));

	size_t count = shape_count(&other->shape);

	ASSERT(other->version == (*state)->version && other->plane_dtype == (*state)->plane_dtype);
	if (totals_are_extremes(other->kind))
	{
		Tensor extremes = {
			.dtype = other->plane_dtype, .count = count, .data = (void *) other->planes};

		TRY(add_elements(cx, state, &extremes, 0));
	}
	else
		for (size_t i = 0; i < count; i++)
		{
			TRY(context_continue_at(cx, i));
			combine_element(cx->host->kernels, *state, other, count, i);
		}
	return count_rows(cx, *state, other->rows, other->weight);
}
