/* Putting one input's values for many rows end to end, as the operand of a batch. */
#include "pg/batch/stack.h"

#include "pg/arguments.h"
#include "pg/storage/fetch.h"
#include "pg/type/casts_in.h"

#include "access/detoast.h"

static bool
is_plain_number(const SiteInput *input)
{
	return input->reading == READING_NUMBER && input->is_by_value;
}

bool
can_stack(const SiteInput *input)
{
	return reads_stored_tensor(input) || is_plain_number(input) ||
		   input->reading == READING_ARRAY || input->reading >= READING_FEATURES;
}

void
stack_start(Context *cx, CallSite *site, int input, NullableDatum value)
{
	if (reads_stored_tensor(&site->inputs[input]))
		site->expression->operands[input] =
			(Operand){.kind = OPERAND_TENSOR, .tensor = header_of_datum(cx, value.value)};
	else
		site_read_input(cx, site, input, value);
}

/* The header that each stored value must have lies before the data. */
bool
stack_allocate(Context *cx, CallSite *site, int input, size_t rows)
{
	Tensor *row = &site->expression->operands[input].tensor;
	char *block = context_allocate(cx, HEADER_BYTES(MAX_RANK) + rows * tensor_bytes(row));

	TRY(block != NULL);
	tensor_write_header(row, (StoredHeader *) block);
	row->data = block + HEADER_BYTES(MAX_RANK);
	row->stored = NULL;
	return true;
}

bool
may_stack(const SiteInput *input, const Operand *operand, Datum datum)
{
	const struct varlena *value = (const struct varlena *) DatumGetPointer(datum);

	if (!reads_stored_tensor(input))
		return true;
	return HEADER_BYTES(operand->tensor.shape.rank) + tensor_bytes(&operand->tensor) ==
		   (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)
				? toast_raw_datum_size(datum)
				: VARSIZE_ANY_EXHDR(value) + VARHDRSZ);
}

/* The value has the right size. */
static bool
put_stored(Context *cx, const Tensor *row, void *out, Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	const char *expected = (const char *) row->data - HEADER_BYTES(MAX_RANK) + VARHDRSZ;
	size_t header_size = HEADER_BYTES(row->shape.rank) - VARHDRSZ;

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
		value = flat_value(cx, datum, CurrentMemoryContext);

	bool is_alike = memcmp(VARDATA_ANY(value), expected, header_size) == 0;

	if (is_alike)
		memcpy(out, VARDATA_ANY(value) + header_size, tensor_bytes(row));
	if (PointerGetDatum(value) != datum)
		pfree(value);
	return is_alike;
}

static bool
put_converted(Context *cx, const Tensor *row, void *out, Tensor tensor)
{
	bool is_alike = tensor.dtype == row->dtype && shape_equal(&tensor.shape, &row->shape);

	if (is_alike)
		memcpy(out, tensor.data, tensor_bytes(row));
	context_drop(cx, tensor.stored);
	return is_alike;
}

bool
stack_put(Context *cx, CallSite *site, int input, size_t position, NullableDatum value)
{
	Datum datum = value.value;
	const SiteInput *own = &site->inputs[input];
	const Tensor *row = &site->expression->operands[input].tensor;
	void *out = tensor_at(row, position * row->count);
	Operand number;

	if (reads_stored_tensor(own))
		return put_stored(cx, row, out, datum);
	if (own->reading == READING_ARRAY)
		return put_converted(cx, row, out, tensor_of_array(cx, datum));
	if (own->reading == READING_FEATURES)
		return put_converted(cx, row, out, features_of_array(cx, &own->feature, datum));
	if (own->reading == READING_FEATURE)
		*(f32 *) out = feature_of_number(cx, value, own->type);
	else if (reads_codes(own))
		*(Codes *) out = input_codes(cx, own, value);
	else
	{
		set_number_operand(cx, &number, datum, own->type);
		element_copy(out, &number.element, dtype_size(row->dtype));
		return number.tensor.dtype == row->dtype;
	}
	return true;
}
