/* What the readers of npy and safetensors files share. */
#include "core/formats/file_header.h"

#include "core/base/ascii.h"

#include <stdarg.h>
#include <stdio.h>

/* Room for over 100,000 tensors, and little enough to parse without checking for interrupts. */
#define MAX_HEADER_BYTES ((size_t) 16 << 20)
#define HUGE_SIZE ((size_t) 1 << 56)

void
file_error(const FileHeader *header, const char *cause, ...)
{
	char text[sizeof(header->in.cx->error.message)];
	va_list arguments;

	va_start(arguments, cause);
	(void) vsnprintf(text, sizeof(text), cause, arguments);
	va_end(arguments);
	error_set(header->in.cx, STATUS_BAD_BINARY, "invalid %s file: %s", header->format, text);
}

void
file_syntax_error(const FileHeader *header, const char *expected)
{
	Scanner in = header->in;

	file_error(header, "expected %s in its header", expected);
	scanner_locate_error(&in);
}

bool
file_open(FileHeader *header, const u8 *file, size_t size, size_t offset, size_t width)
{
	size_t start = offset + width;
	size_t length = 0;

	if (size < start)
		return FAIL_FILE(header, "it ends before its header");
	memcpy(&length, file + offset, width);
	if (length > size - start)
		return FAIL_FILE(header, "its header of %zu bytes runs past the end", length);
	if (length > MAX_HEADER_BYTES)
		return FAIL(header->in.cx, STATUS_LIMIT, "%s header is longer than %zu MiB", header->format,
					MAX_HEADER_BYTES >> 20);
	header->in.start = header->in.at = (const char *) file + start;
	header->in.end = header->in.start + length;
	header->data = file + start + length;
	header->data_size = size - start - length;
	return true;
}

bool
file_expect(FileHeader *header, const char *token)
{
	char quoted[8];

	if (scanner_accept(&header->in, token))
		return true;
	(void) snprintf(quoted, sizeof(quoted), "\"%s\"", token);
	return FAIL_EXPECTED(header, quoted);
}

bool
file_expect_end(FileHeader *header)
{
	scanner_skip_space(&header->in);
	return header->in.at == header->in.end || FAIL_EXPECTED(header, "nothing more");
}

bool
file_read_size(FileHeader *header, size_t *size)
{
	Scanner *in = &header->in;

	scanner_skip_space(in);
	if (!is_digit(scanner_peek(in)))
		return FAIL_EXPECTED(header, "a size");
	for (*size = 0; is_digit(scanner_peek(in)); in->at++)
		*size = LESSER(*size * 10 + (size_t) (*in->at - '0'), HUGE_SIZE);
	return true;
}

bool
file_read_shape(FileHeader *header, const char *opening, const char *closing, Shape *shape)
{
	shape->rank = 0;
	TRY(file_expect(header, opening));
	while (!scanner_accept(&header->in, closing))
	{
		size_t length = 0;

		TRY(file_read_size(header, &length) && shape_append(header->in.cx, shape, (i64) length));
		/* Python 2 wrote this after a long integer. */
		scanner_accept(&header->in, "L");
		if (!scanner_accept(&header->in, ","))
			return file_expect(header, closing);
	}
	return true;
}

bool
file_normalize_bools(Context *cx, const Tensor *tensor)
{
	u8 *bytes = tensor->data;

	for (size_t i = 0; tensor->dtype == DT_b8 && i < tensor->count; i++)
	{
		TRY(context_continue_at(cx, i));
		bytes[i] = bytes[i] != 0;
	}
	return true;
}
