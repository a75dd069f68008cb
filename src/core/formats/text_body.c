/* Reading the body of a tensor's text: nested lists of items. */
#include "core/formats/text_body.h"

#include "core/base/ascii.h"
#include "core/base/integers.h"
#include "core/base/parse_float.h"
#include "core/formats/text_causes.h"
#include "core/formats/text_item.h"

#define MAX_RUN 4096

typedef struct Body
{
	Scanner *in;
	DType dtype;
	/* While the dtype is a guess, an item that it cannot hold sets `wider` and ends the attempt. */
	bool guessing;
	DType float_dtype;
	DType wider;
	bool saw_negative;
	/* Whether an item such as 1.0 counts as an integer. */
	bool whole_floats_are_integers;
	/* Whether an item in plain digits has come that float64 would round. */
	bool saw_long_integer;

	/* The rank is -1 until the first item or empty list; a length, until its first list ends. */
	Shape shape;
	/* Whichever of ',' and ' ' came first between items; mixing them suggests decimal commas. */
	char separator;

	char *data;
	size_t count;
	size_t capacity;
} Body;

static bool
make_room(Body *body)
{
	Context *cx = body->in->cx;
	size_t size = dtype_size(body->dtype);
	size_t most = MAX_DATA_BYTES / size;
	size_t left = (size_t) (body->in->end - body->in->at);
	char *larger = NULL;

	if (body->count == most)
	{
		/* For the usual error. */
		(void) shape_check(cx, &(Shape){1, {(i32) most + 1}}, body->dtype);
		return false;
	}
	/* Few items are written in under 8 bytes, and none in under 2. */
	body->capacity = LESSER(body->count + 16 + left / (body->count == 0 ? 8 : 2), most);
	TRY(ALLOCATE(cx, larger, body->capacity * size));
	TRY(context_copy(cx, larger, body->data, body->count * size));
	if (body->data != NULL)
		context_drop(cx, body->data);
	body->data = larger;
	return true;
}

/* The narrowest of the guessed dtypes that holds this number and those before it. */
static DType
dtype_needed(Body *body, const Number *number)
{
	if (number->beyond || (body->whole_floats_are_integers ? number->fraction : !number->integer))
		return body->float_dtype;
	if (body->whole_floats_are_integers && number->integer)
		body->saw_long_integer |= fabs(number->real) != (long double) number->whole;
	if (number->negative && number->whole != 0)
	{
		body->saw_negative = true;
		return body->dtype == DT_u64 || number->whole > (u64) 1 << 63 ? body->float_dtype : DT_i64;
	}
	if (number->whole > INT64_MAX)
		return body->saw_negative ? body->float_dtype : DT_u64;
	return body->dtype == DT_u64 ? DT_u64 : DT_i64;
}

/* Most items are plain finite decimals on their way to a float, and need no more than this. */
static inline bool
read_plain_float(Scanner *in, DType dtype, void *out)
{
	const char *stop = dtype == DT_f64	 ? parse_f64(in->at, in->end, out)
					   : dtype == DT_f32 ? parse_f32(in->at, in->end, out)
										 : NULL;

	if (stop == NULL || !(dtype == DT_f64 ? isfinite(*(f64 *) out) : isfinite(*(f32 *) out)))
		return false;
	in->at = stop;
	return true;
}

static bool
read_any_item(Body *body, void *out)
{
	Item item;

	TRY(item_read(body->in, &item));
	if (body->guessing && !item.is_boolean && !dtype_is_float(body->dtype))
	{
		body->wider = dtype_needed(body, &item.number);
		TRY(body->wider == body->dtype);
	}
	return item_store(body->in, &item, body->dtype, out);
}

static inline bool
read_item(Body *body, int depth)
{
	Scanner *in = body->in;

	if (body->shape.rank != depth)
	{
		if (body->shape.rank >= 0)
			return FAIL_SYNTAX(in, "rows are ragged: expected a list");
		body->shape.rank = depth;
	}
	if (body->data == NULL || body->count == body->capacity)
		TRY(make_room(body));

	void *out = body->data + body->count * dtype_size(body->dtype);

	TRY(read_plain_float(in, body->dtype, out) || read_any_item(body, out));
	body->count++;
	return true;
}

static inline char
closing_bracket(char opening)
{
	return (char) (opening == '[' ? ']' : opening == '{' ? '}' : opening == '(' ? ')' : '\0');
}

static bool
is_closing_bracket(char c)
{
	return c == ']' || c == '}' || c == ')';
}

/* Reads what follows an entry of a list, and stops at the next entry or the closing bracket. */
static bool
read_separator(Body *body, char closing)
{
	Scanner *in = body->in;
	const char *entry_end = in->at;
	size_t wide_space = scanner_wide_space(in);
	bool spaced = scanner_skip_space(in);
	bool comma = scanner_peek(in) == ',';

	if (comma)
	{
		in->at++;
		scanner_skip_space(in);
	}
	if (scanner_peek(in) == closing)
		return true;
	if (in->at == in->end)
		return FAIL_SYNTAX(in, "a closing bracket is missing");
	if (*in->at == ';')
		return fail_decimal_comma(in, "items are separated by semicolons");
	if (!comma && (!spaced || is_closing_bracket(*in->at)))
		return FAIL_UNEXPECTED(in, in->at == entry_end || is_closing_bracket(*in->at)
									   ? "expected a comma or the closing bracket"
									   : "an invisible character is inside a number");
	if (body->separator == (comma ? ' ' : ','))
		return fail_decimal_comma(in, "items are separated by both commas and spaces");
	body->separator = comma ? ',' : ' ';

	/* No one writes the items 1 and 5 as "1,05", nor separates them with a no-break space alone. */
	bool digit_to_digit = is_digit(entry_end[-1]) && is_digit(*in->at);
	bool leading_zero = *in->at == '0' && in->at + 1 < in->end && is_digit(in->at[1]);

	if (digit_to_digit && in->at == entry_end + GREATER(wide_space, 1) &&
		(leading_zero || wide_space > 0))
		return fail_decimal_comma(in, "a number seems to have a separator inside it");
	return true;
}

/* The usual separator: a bare comma before an item that has no leading zero. */
static inline bool
skip_plain_comma(Body *body)
{
	const char *at = body->in->at;

	if (body->in->end - at < 3 || at[0] != ',' || body->separator != ',')
		return false;

	bool plain =
		(at[1] == '-') | ((at[1] >= '1') & (at[1] <= '9')) | ((at[1] == '0') & (at[2] == '.'));

	body->in->at += plain;
	return plain;
}

/*
 * After an item and a plain comma, reads on for as long as plain floats and commas follow, and
 * gives their number. The sign is taken off here, where it costs no unpredictable branch.
 */
static i32
read_plain_run(Body *body)
{
	Scanner *in = body->in;
	size_t most = LESSER(body->capacity - body->count, MAX_RUN);
	size_t done = 0;

	for (; done < most; done++)
	{
		const char *item = in->at;
		u64 negative = *item == '-';
		Element value;

		in->at += negative;
		if (!is_digit(*in->at) || !read_plain_float(in, body->dtype, &value) ||
			!skip_plain_comma(body))
		{
			in->at = item;
			break;
		}
		if (body->dtype == DT_f32)
			((u32 *) body->data)[body->count + done] = value.as_u32 | (u32) negative << 31;
		else
			((u64 *) body->data)[body->count + done] = value.as_u64 | negative << 63;
	}
	body->count += done;
	return (i32) done;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_RANK */
static bool
read_list(Body *body, int depth)
{
	Scanner *in = body->in;
	char closing = closing_bracket(*in->at);
	i32 length = 0;

	TRY(shape_check_rank(in->cx, depth + 1));
	if (body->shape.rank >= 0 && depth >= body->shape.rank)
		return FAIL_SYNTAX(in, "rows are ragged: expected a number");
	if (closing == ')' && is_accounting_negative(in, depth))
	{
		scanner_error(in, "a number in parentheses could be a list or a negative amount");
		return FAIL_HINT(in->cx, "Write a minus sign, or use square brackets.");
	}
	TRY(context_continue(in->cx));
	in->at++;
	scanner_skip_space(in);
	for (; scanner_peek(in) != closing; length++)
	{
		TRY(context_continue_at(in->cx, (size_t) length));
		TRY(closing_bracket(scanner_peek(in)) != '\0' ? read_list(body, depth + 1)
													  : read_item(body, depth + 1));
		if (!skip_plain_comma(body))
			TRY(read_separator(body, closing));
		else if (depth + 1 == body->shape.rank && (body->dtype == DT_f32 || body->dtype == DT_f64))
		{
			length += read_plain_run(body);
			TRY(context_continue(in->cx));
		}
	}
	if (body->shape.rank < 0)
		body->shape.rank = depth + 1;
	if (body->shape.lengths[depth] >= 0 && body->shape.lengths[depth] != length)
		return FAIL_SYNTAX(in, "rows are ragged: their lengths differ");
	body->shape.lengths[depth] = length;
	in->at++;
	return true;
}
/* NOLINTEND(misc-no-recursion) */

/* Reads the body as `settings` says, again and again while its guess at the dtype is too narrow. */
static bool
read_with(Body settings, Body *body)
{
	Scanner *in = settings.in;
	const char *start = in->at;
	int mark = in->cx->held_count;
	bool read = false;

	memset(&settings.shape, -1, sizeof(settings.shape));
	/* A wrong guess usually shows at the first item, and there are only four to make. */
	do
	{
		context_release(in->cx, mark);
		in->at = start;
		settings.wider = settings.dtype;
		*body = settings;
		read = closing_bracket(scanner_peek(in)) != '\0' ? read_list(body, 0) : read_item(body, 0);
		settings.dtype = body->wider;
	} while (body->wider != body->dtype);
	return read;
}

/* Whether a float64 body is all whole numbers, of which some are large enough to be rounded. */
static bool
may_have_rounded_integers(const Body *body, bool *may)
{
	const f64 *values = (const f64 *) body->data;

	*may = false;
	for (size_t i = 0; i < body->count; i++)
	{
		TRY(context_continue_at(body->in->cx, i));
		if (fabs(values[i]) >= MAX_EXACT_INTEGER)
			*may = true;
		else if (isnan(values[i]) || values[i] != (f64) (i64) values[i])
		{
			*may = false;
			break;
		}
	}
	return true;
}

/*
 * A literal reaches us without its type modifier, so [9007199254740993,1.0] may be on its way to an
 * int64 column. If float64 has rounded an integer, and every item is whole, they become integers.
 */
static bool
keep_long_integers(const char *start, Body *body)
{
	Scanner *in = body->in;
	bool may_have_rounded = false;
	Body exact;

	TRY(may_have_rounded_integers(body, &may_have_rounded));
	if (!may_have_rounded)
		return true;
	in->at = start;
	TRY(read_with((Body){.in = in,
						 .dtype = DT_i64,
						 .guessing = true,
						 .float_dtype = DT_f64,
						 .whole_floats_are_integers = true},
				  &exact));

	bool is_better = exact.dtype != DT_f64 && exact.saw_long_integer;

	context_drop(in->cx, is_better ? body->data : exact.data);
	if (is_better)
		*body = exact;
	return true;
}

bool
text_read_body(Scanner *in, DType dtype, DType float_dtype, Tensor *result)
{
	Body body;

	scanner_skip_space(in);

	const char *start = in->at;

	TRY(read_with((Body){.in = in,
						 .dtype = dtype == DT_NONE ? DT_b8 : dtype,
						 .guessing = dtype == DT_NONE,
						 .float_dtype = float_dtype},
				  &body));
	if (body.guessing && body.dtype == DT_f64)
		TRY(keep_long_integers(start, &body));
	TRY(tensor_from_data(in->cx, body.guessing && body.count == 0 ? float_dtype : body.dtype,
						 &body.shape, body.data, result));
	if (body.data != NULL)
		context_drop(in->cx, body.data);
	return true;
}
