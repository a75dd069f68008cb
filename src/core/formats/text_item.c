/* Reading one item of a tensor's text, in any spelling. */
#include "core/formats/text_item.h"

#include "core/base/ascii.h"
#include "core/base/parse_float.h"
#include "core/formats/text_causes.h"

static bool
read_boolean(Scanner *in, Number *number)
{
	static const char *const words[] = {"false", "true", "f", "t", "false_", "true_"};
	size_t length = word_length(in->at, in->end);

	for (int i = 0; i < COUNT_OF(words); i++)
		if (is_word(in->at, length, words[i]))
		{
			*number = number_from_i64(i % 2);
			in->at += length;
			return true;
		}
	return false;
}

static bool
fail_item(Scanner *in)
{
	size_t length = word_length(in->at, in->end);

	if (is_word(in->at, length, "null") || is_word(in->at, length, "none"))
	{
		error_set(in->cx, STATUS_NULL, "a tensor cannot hold a null item");
		scanner_locate_error(in);
		return FAIL_HINT(in->cx, "Write NaN for a missing float.");
	}
	return FAIL_UNEXPECTED(in, in->at == in->end ? "it ends where a number should come"
												 : "expected a number");
}

bool
item_read(Scanner *in, Item *item)
{
	char closing = '\0';

	item->start = in->at;
	if (scanner_accept(in, "np."))
	{
		size_t length = word_length(in->at, in->end);

		if (dtype_find(in->at, length) != DT_NONE)
		{
			in->at += length;
			if (!scanner_accept(in, "("))
				return fail_item(in);
			closing = ')';
		}
	}
	else if (scanner_peek(in) == '"' || scanner_peek(in) == '\'')
		closing = *in->at++;
	scanner_skip_space(in);
	if (closing != '\0' && scanner_peek(in) == '[')
	{
		scanner_error(in, "a whole list is inside quotation marks");
		return FAIL_HINT(in->cx,
						 "It may have been quoted twice, or be a CSV cell read as plain text.");
	}
	item->digits = in->at;
	item->is_boolean = read_boolean(in, &item->number);
	if (!item->is_boolean)
	{
		const char *stop = number_scan(in->at, in->end, &item->number);

		if (stop == NULL)
			return fail_item(in);
		in->at = stop;
	}
	if (closing != '\0' && !scanner_accept(in, (char[]){closing, '\0'}))
		return fail_decimal_comma(in, "unexpected text inside an item");
	return true;
}

bool
item_store(Scanner *in, const Item *item, DType dtype, void *out)
{
	Element element;

	if (!number_convert(in->cx, &item->number, dtype, CAST_ASSIGN, &element))
	{
		in->at = item->start;
		scanner_locate_error(in);
		return false;
	}
	/* Rounded from the digits, so that quoting an item cannot change its last bit. */
	if (dtype == DT_f32 && !item->is_boolean && isfinite(item->number.real))
	{
		const char *digits = item->digits;

		while (!is_digit(*digits) && *digits != '.')
			digits++;
		parse_f32(digits, in->end, &element.as_f32);
		element.as_f32 = copysignf(element.as_f32, (f32) item->number.real);
	}
	memcpy(out, &element, dtype_size(dtype));
	return true;
}
