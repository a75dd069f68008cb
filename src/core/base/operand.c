/* An input of an expression, or the value of one of its nodes. */
#include "core/base/operand.h"

#include "kernels/prefetch.h"

void
operand_set_number(Operand *operand, const Number *number)
{
	bool integer = number->integer && !number->beyond &&
				   number->whole <= (u64) INT64_MAX + (number->negative ? 1 : 0);

	operand->kind = OPERAND_NUMBER;
	operand->memo = NULL;
	operand->expendable = false;
	operand->number = *number;
	if (integer)
		operand->element.as_u64 = number->negative ? 0 - number->whole : number->whole;
	else
		operand->element.as_f64 = number->real;
	operand->tensor.dtype = integer ? DT_i64 : DT_f64;
	operand->tensor.shape.rank = 0;
	operand->tensor.count = 1;
	operand->tensor.data = &operand->element;
	operand->tensor.stored = NULL;
}

void
operand_set_option(Operand *operand, i32 value)
{
	operand->kind = OPERAND_OPTION;
	operand->tensor.shape.rank = 1;
	operand->tensor.shape.lengths[0] = value;
}

bool
operand_converted(Context *cx, const Operand *operand, DType dtype, const void **data)
{
	const Tensor *tensor = &operand->tensor;
	Memo *memo = operand->memo;

	if (memo->converted == NULL)
	{
		void *converted =
			context_allocate_in(cx, memo->pool, tensor->count * dtype_size(dtype) + CACHE_LINE);

		TRY(converted != NULL);
		if (!convert_elements(cx, line_start(converted), dtype, tensor->data, tensor->dtype,
							  tensor->count, CAST_EXPLICIT))
		{
			cx->host->release(converted);
			return false;
		}
		memo->converted = converted;
		memo->converted_dtype = dtype;
	}
	*data = line_start(memo->converted);
	return true;
}
