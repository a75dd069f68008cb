/* Between a vector of booleans and SQL's bit strings, which pgvector can index. */
#include "pg/storage/fetch.h"

#include "core/formats/bits.h"

#include "utils/varbit.h"

ENTRY_POINT(tensor_to_bit)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);

	if (source.dtype != DT_b8)
	{
		error_set(cx, STATUS_PARAMETER, "tensor_to_bit needs bool, not %s",
				  dtype_name(source.dtype));
		CHECK(FAIL_HINT(cx, "Use greater(t, 0) for signs, or unpackbits(t) for packed bits."));
	}
	CHECK(source.shape.rank == 1 ||
		  FAIL(cx, STATUS_DATA, "tensor_to_bit needs a vector, not shape %s",
			   shape_text(&source.shape).text));

	VarBit *bits = allocate_result(cx, VARBITTOTALLEN(source.count));

	SET_VARSIZE(bits, VARBITTOTALLEN(source.count));
	VARBITLEN(bits) = (int32) source.count;
	CHECK(bits_pack(cx, VARBITS(bits), source.data, DT_b8, source.count));
	return end_call(cx, VarBitPGetDatum(bits));
}

ENTRY_POINT(tensor_from_bit)
{
	BEGIN_CALL(cx);
	VarBit *bits = PG_GETARG_VARBIT_P(0);
	Tensor result;

	CHECK(tensor_new(cx, DT_b8, &(Shape){1, {VARBITLEN(bits)}}, &result) &&
		  bits_unpack(cx, result.data, VARBITS(bits), result.count));
	return tensor_result(cx, &result);
}
