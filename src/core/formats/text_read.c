/* Reading a tensor's text: the prefix, or the call that Python prints, around its body. */
#include "core/formats/text.h"

#include "core/base/ascii.h"
#include "core/base/number.h"
#include "core/formats/base64.h"
#include "core/formats/binary.h"
#include "core/formats/text_body.h"
#include "core/formats/text_causes.h"

/* Keywords come after the body and are few, so only this much of the end is searched for one. */
#define KEYWORD_SPAN 256

/* "(2,3)", "(2,)" or "()". */
static bool
read_shape(Scanner *in, Shape *shape)
{
	shape->rank = 0;
	if (!scanner_accept(in, "("))
		return FAIL_SYNTAX(in, "expected a shape");
	while (!scanner_accept(in, ")"))
	{
		i64 length = 0;

		if (!is_digit(scanner_peek(in)))
			return FAIL_SYNTAX(in, "expected the length of an axis");
		for (; is_digit(scanner_peek(in)); in->at++)
			length = LESSER(length * 10 + (*in->at - '0'), INT64_MAX / 16);
		TRY(shape_append(in->cx, shape, length));
		if (!scanner_accept(in, ",") && scanner_peek(in) != ')')
			return FAIL_SYNTAX(in, "expected a comma or the end of the shape");
	}
	return true;
}

/* A stated shape may go with a flat body, or with one nested to match. */
static bool
apply_shape(Context *cx, const Shape *shape, Tensor *tensor)
{
	Tensor body = *tensor;

	if (shape_equal(shape, &body.shape))
		return true;
	TRY(shape_check(cx, shape, body.dtype));
	if (body.shape.rank != 1 || body.count != shape_count(shape))
		return FAIL(cx, STATUS_DATA,
					"tensor is declared with shape %s, but its items have shape %s",
					shape_text(shape).text, shape_text(&body.shape).text);
	return tensor_from_data(cx, body.dtype, shape, body.data, tensor);
}

static bool
read_encoded(Scanner *in, DType dtype, const Shape *shape, Tensor *result)
{
	size_t length = (size_t) (in->end - in->at);

	if (length < base64_length(shape_count(shape) * dtype_size(dtype)))
		return FAIL_SYNTAX(in, "the base64 body is too short for the shape");
	TRY(tensor_new(in->cx, dtype, shape, result));
	TRY(base64_decode(in->cx, result->data, tensor_bytes(result), in->at, length));
	in->at = in->end;
	return binary_check_elements(in->cx, result, STATUS_BAD_TEXT);
}

/* dtype[(shape)]:body */
static bool
read_prefixed(Scanner *in, size_t name_length, Tensor *result)
{
	DType dtype = DT_NONE;
	Shape shape = {0};

	TRY(dtype_parse(in->cx, in->at, name_length, &dtype));
	in->at += name_length;
	scanner_skip_space(in);

	bool has_shape = scanner_peek(in) == '(';

	if (has_shape)
		TRY(read_shape(in, &shape) && shape_check(in->cx, &shape, dtype));
	if (!scanner_accept(in, ":"))
		return FAIL_SYNTAX(in, "expected a colon after the prefix");
	if (scanner_accept(in, "base64:"))
		return has_shape ? read_encoded(in, dtype, &shape, result)
						 : FAIL_SYNTAX(in, "a base64 body needs a shape in the prefix");
	TRY(text_read_body(in, dtype, dtype, result));
	return !has_shape || apply_shape(in->cx, &shape, result);
}

static bool
accept_library(Scanner *in)
{
	return scanner_accept(in, "np.") || scanner_accept(in, "numpy.") ||
		   scanner_accept(in, "torch.");
}

static bool
read_dtype_value(Scanner *in, DType *dtype)
{
	bool quoted = scanner_accept(in, "'");

	accept_library(in);

	size_t length = word_length(in->at, in->end);

	TRY(dtype_parse(in->cx, in->at, length, dtype));
	in->at += length;
	return !quoted || scanner_accept(in, "'") || FAIL_SYNTAX(in, "expected a closing quote");
}

/* The dtype is printed after the items, but decides how they are read. */
static bool
look_ahead_for_dtype(const Scanner *in, DType *dtype)
{
	Scanner ahead = *in;

	*dtype = DT_NONE;
	for (const char *at = in->end - LESSER(in->end - in->at, KEYWORD_SPAN); at < in->end; at++)
	{
		ahead.at = at;
		if (*at == 'd' && scanner_accept(&ahead, "dtype") && scanner_accept(&ahead, "="))
			return read_dtype_value(&ahead, dtype);
	}
	return true;
}

static bool
read_keyword(Scanner *in, Tensor *result)
{
	const char *name = in->at;
	size_t length = word_length(name, in->end);
	DType dtype = DT_NONE;
	Shape shape;

	in->at += length;
	if (!scanner_accept(in, "="))
		return FAIL_SYNTAX(in, "expected a keyword such as dtype=");
	if (is_word(name, length, "dtype"))
		return read_dtype_value(in, &dtype) &&
			   (dtype == result->dtype || FAIL_SYNTAX(in, "the dtype does not come last"));
	if (is_word(name, length, "shape") || is_word(name, length, "size"))
		return read_shape(in, &shape) && apply_shape(in->cx, &shape, result);
	if (!is_word(name, length, "device") && !is_word(name, length, "grad_fn") &&
		!is_word(name, length, "requires_grad"))
	{
		in->at = name;
		return FAIL_SYNTAX(in, "unknown keyword");
	}
	while (in->at < in->end && *in->at != ',' && *in->at != ')')
		in->at++;
	return true;
}

/* What follows "array(" or "tensor(". */
static bool
read_call(Scanner *in, DType float_dtype, Tensor *result)
{
	DType dtype = DT_NONE;

	TRY(look_ahead_for_dtype(in, &dtype));
	TRY(text_read_body(in, dtype, float_dtype, result));
	for (int keywords = 0; keywords < 8 && scanner_accept(in, ","); keywords++)
	{
		scanner_skip_space(in);
		TRY(read_keyword(in, result));
	}
	return scanner_accept(in, ")") || FAIL_SYNTAX(in, "expected a closing parenthesis");
}

static bool
read_any_form(Scanner *in, Tensor *result)
{
	if (!is_letter(scanner_peek(in)))
		return text_read_body(in, DT_NONE, DT_f64, result);

	Scanner call = *in;

	scanner_accept(&call, "Parameter containing:");
	accept_library(&call);

	bool is_torch = scanner_accept(&call, "tensor(");

	if (is_torch || scanner_accept(&call, "array("))
	{
		*in = call;
		return read_call(in, is_torch ? DT_f32 : DT_f64, result);
	}

	size_t length = word_length(in->at, in->end);
	Scanner after = *in;

	after.at += length;
	if (scanner_accept(&after, ":") ||
		(scanner_accept(&after, "(") && memchr(after.at, ':', (size_t) (in->end - after.at))))
		return read_prefixed(in, length, result);
	return text_read_body(in, DT_NONE, DT_f64, result);
}

static bool
is_gap(char c)
{
	return is_space(c) || (u8) c >= 0x80;
}

/*
 * The loops over one item or one gap do not ask about interrupts, so neither may fill a whole
 * stretch. In ordinary text this looks at a few bytes of each. base64 is read by a loop that asks.
 */
static bool
check_runs(Context *cx, const char *text, size_t length)
{
	const char *encoded = length > LONGEST_RUN ? memmem(text, LONGEST_RUN, "base64:", 7) : NULL;

	for (; encoded == NULL && length > LONGEST_RUN; text += LONGEST_RUN, length -= LONGEST_RUN)
	{
		size_t run = 0;

		while (run < LONGEST_RUN && is_gap(text[run]) == is_gap(text[0]) && text[run] != ',')
			run++;
		TRY(context_continue(cx) && check_run(cx, run + 1));
	}
	return true;
}

bool
text_read(Context *cx, const char *text, size_t length, Tensor *result)
{
	Scanner in = {cx, text, text, text + length};

	TRY(check_runs(cx, text, length));
	scanner_skip_space(&in);
	if (in.at == in.end)
		return FAIL_SYNTAX(&in, "it is empty");
	TRY(read_any_form(&in, result));
	scanner_skip_space(&in);
	if (in.at == in.end)
		return true;
	scanner_error_unexpected(&in, "unexpected text after the value");
	if (result->shape.rank == 0 && cx->error.hint[0] == '\0')
		error_hint(cx, "Put several items in brackets, and write decimals with a point.");
	return false;
}
