/* An argument of an operator, and the conversions that are kept for one that repeats. */
#include "core/base/operand.h"

#include "kernels/cache_line.h"

void
operand_set_number(Operand *operand, const Number *number)
{
	bool integer = number->integer && !number->beyond &&
				   number->whole <= (u64) INT64_MAX + (number->negative ? 1 : 0);

	operand->kind = OPERAND_NUMBER;
	operand->cached = NULL;
	operand->may_overwrite = false;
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
operand_set_option(Operand *operand, i64 value)
{
	operand->kind = OPERAND_OPTION;
	operand->element.as_i64 = value;
	operand->tensor.shape.rank = 0;
}

void
operand_set_list(Operand *operand, const Shape *list)
{
	ASSERT(list->rank >= 0 && list->rank <= MAX_RANK);
	operand_set_option(operand, 0);
	operand->tensor.shape = *list;
}

bool
conversion_add(Context *cx, CachedOperand *cached, DType dtype, u64 layout, size_t bytes,
			   ConvertFunction convert, const void *job, const void **data)
{
	size_t total = sizeof(CachedConversion) + CACHE_LINE + bytes;

	*data = NULL;
	if (cached == NULL || cached->reserve == NULL || !cached->reserve(cached, total))
		return true;

	CachedConversion *conversion = context_allocate_in(cx, cached->pool, total);

	TRY(conversion != NULL);
	*conversion =
		(CachedConversion){cached->conversions, dtype, layout, line_start(conversion + 1)};
	if (!convert(cx, job, conversion->data))
	{
		cx->host->release(conversion);
		return false;
	}
	ASSERT(conversion_find(cached, dtype, layout) == NULL);
	cached->conversions = conversion;
	*data = conversion->data;
	return true;
}

typedef struct Widening
{
	const Tensor *source;
	DType dtype;
} Widening;

static bool
widen(Context *cx, const void *job, void *out)
{
	const Widening *widening = job;
	const Tensor *source = widening->source;

	return convert_elements(cx, out, widening->dtype, source->data, source->dtype, source->count,
							CAST_EXPLICIT);
}

bool
operand_converted(Context *cx, const Operand *operand, DType dtype, const void **data)
{
	ASSERT(operand->kind == OPERAND_TENSOR || operand->kind == OPERAND_NUMBER);
	*data = conversion_find(operand->cached, dtype, 0);
	return *data != NULL ||
		   conversion_add(cx, operand->cached, dtype, 0, operand->tensor.count * dtype_size(dtype),
						  widen, &(Widening){&operand->tensor, dtype}, data);
}

void
conversions_release(const Host *host, CachedOperand *cached)
{
	while (cached->conversions != NULL)
	{
		CachedConversion *next = cached->conversions->next;

		host->release(cached->conversions);
		cached->conversions = next;
	}
}
