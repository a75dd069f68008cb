/* A one-line summary of a tensor. */
#include "core/formats/text.h"

#include "core/base/element_text.h"

#include <stdio.h>

#define SHOWN_VALUES 4
#define LINE_BYTES (sizeof(ShapeText) + (size_t) (SHOWN_VALUES + 2) * MAX_ELEMENT_TEXT + 128)

typedef struct Summary
{
	size_t numbers; /* elements that are not NaN */
	size_t lowest;
	size_t highest;
	long double sum;
} Summary;

static bool
summarise(Context *cx, const Tensor *tensor, Summary *summary)
{
	long double lowest = 0;
	long double highest = 0;

	for (size_t i = 0; i < tensor->count; i++)
	{
		long double value = element_value(tensor->dtype, tensor->data, i);

		TRY(context_continue_at(cx, i));
		if (isnan(value))
			continue;
		if (summary->numbers == 0 || value < lowest)
		{
			lowest = value;
			summary->lowest = i;
		}
		if (summary->numbers == 0 || value > highest)
		{
			highest = value;
			summary->highest = i;
		}
		summary->sum += value;
		summary->numbers++;
	}
	return true;
}

bool
text_describe(Context *cx, const Tensor *tensor, char **text)
{
	const Host *host = cx->host;
	DType dtype = tensor->dtype;
	Summary summary = {0};

	TRY(summarise(cx, tensor, &summary));
	TRY(ALLOCATE(cx, *text, LINE_BYTES));

	char *at = stpcpy(stpcpy(*text, dtype_name(dtype)), shape_text(&tensor->shape).text);

	if (summary.numbers > 0)
	{
		f64 mean = (f64) (summary.sum / (long double) summary.numbers);

		at = element_print(host, dtype, tensor_at(tensor, summary.lowest), stpcpy(at, " min="));
		at = stpcpy(at, " mean=");
		at = isfinite(mean) ? at + snprintf(at, 32, "%.6g", mean)
							: element_print(host, DT_f64, &mean, at);
		at = element_print(host, dtype, tensor_at(tensor, summary.highest), stpcpy(at, " max="));
	}
	at += snprintf(at, 32, " nan=%zu [", tensor->count - summary.numbers);
	for (size_t i = 0; i < LESSER(tensor->count, SHOWN_VALUES); i++)
		at = element_print(host, dtype, tensor_at(tensor, i), stpcpy(at, i > 0 ? "," : ""));
	stpcpy(at, tensor->count > SHOWN_VALUES ? ",...]" : "]");
	return true;
}
