/*
 * The casts of the extension tensor_pgvector. They rely on the layout in which pgvector stores its
 * values, which cannot change without breaking its users' tables, and so need none of its code.
 */
#include "pg/storage/fetch.h"

#include "scalar/half.h"

#define MAX_DIMENSIONS 16000

/* Then float32 elements for a vector, and float16 for a halfvec. */
typedef struct VectorHeader
{
	int32 size_word;
	int16 dimensions;
	int16 unused;
} VectorHeader;

static Datum
tensor_of_vector(FunctionCallInfo fcinfo, DType dtype)
{
	BEGIN_CALL(cx);
	const VectorHeader *vector =
		(const VectorHeader *) flat_value(cx, PG_GETARG_DATUM(0), CurrentMemoryContext);
	size_t size = VARSIZE(vector);
	Tensor result;

	CHECK((size >= sizeof(*vector) && vector->dimensions >= 0 &&
		   size == sizeof(*vector) + (size_t) vector->dimensions * dtype_size(dtype)) ||
		  FAIL(cx, STATUS_DAMAGED, "stored vector has a size that does not match its dimensions"));
	CHECK(tensor_from_data(cx, dtype, &(Shape){1, {vector->dimensions}}, vector + 1, &result));
	return tensor_result(cx, &result);
}

static bool
check_shape(Context *cx, const Shape *shape, const char *type)
{
	if (shape->rank == 1 && shape->lengths[0] >= 1 && shape->lengths[0] <= MAX_DIMENSIONS)
		return true;
	error_set(cx, shape->rank == 1 && shape->lengths[0] > 0 ? STATUS_LIMIT : STATUS_DATA,
			  "cannot cast a tensor of shape %s to %s", shape_text(shape).text, type);
	if (shape->rank != 1)
		error_hint(cx, "To put all its elements on one axis, use flatten().");
	return FAIL_DETAIL(cx, "A %s has one axis, of length 1 to %d.", type, MAX_DIMENSIONS);
}

/* pgvector's functions and indexes count on this. */
static bool
check_finite(Context *cx, const void *data, DType dtype, size_t count, const char *type)
{
	bool finite = true;

	ASSERT(dtype == DT_f32 || dtype == DT_f16);
	for (size_t i = 0; i < count; i++)
		finite &= dtype == DT_f32 ? fabsf(((const f32 *) data)[i]) <= FLT_MAX
								  : fabsf(f16_widen(((const f16 *) data)[i])) <= FLT_MAX;
	if (finite)
		return true;
	error_set(cx, STATUS_DATA, "a %s cannot hold NaN or an infinity", type);
	return FAIL_HINT(cx, "To replace them, use nan_to_num().");
}

static Datum
vector_of_tensor(FunctionCallInfo fcinfo, DType dtype, const char *type)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);

	CHECK(check_shape(cx, &tensor.shape, type));

	size_t size = sizeof(VectorHeader) + tensor.count * dtype_size(dtype);
	VectorHeader *vector = palloc(size);

	*vector = (VectorHeader){.dimensions = (int16) tensor.count};
	SET_VARSIZE(vector, size);
	CHECK(convert_elements(cx, vector + 1, dtype, tensor.data, tensor.dtype, tensor.count,
						   CAST_EXPLICIT));
	CHECK(check_finite(cx, vector + 1, dtype, tensor.count, type));
	return end_call(cx, PointerGetDatum(vector));
}

ENTRY_POINT(tensor_from_vector)
{
	return tensor_of_vector(fcinfo, DT_f32);
}

ENTRY_POINT(tensor_from_halfvec)
{
	return tensor_of_vector(fcinfo, DT_f16);
}

ENTRY_POINT(tensor_to_vector)
{
	return vector_of_tensor(fcinfo, DT_f32, "vector");
}

ENTRY_POINT(tensor_to_halfvec)
{
	return vector_of_tensor(fcinfo, DT_f16, "halfvec");
}
