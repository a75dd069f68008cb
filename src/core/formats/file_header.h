/* What the readers of npy and safetensors files share: a header of text, then raw elements. */
#pragma once

#include "core/formats/scanner.h"

typedef struct FileHeader
{
	const char *format;
	Scanner in;
	/* What follows the header. */
	const u8 *data;
	size_t data_size;
} FileHeader;

/* Sets a 22P03 that names the format and the cause. */
void file_error(const FileHeader *header, const char *cause, ...) PRINTF_LIKE(2);
#define FAIL_FILE(...) (file_error(__VA_ARGS__), false)
/* Sets a 22P03 that says what was `expected`, and at which position in the header. */
void file_syntax_error(const FileHeader *header, const char *expected);
#define FAIL_EXPECTED(header, expected) (file_syntax_error(header, expected), false)

/* Finds the header of a file that gives its length at `offset`, in `width` little-endian bytes. */
bool file_open(FileHeader *header, const u8 *file, size_t size, size_t offset, size_t width);

bool file_expect(FileHeader *header, const char *token);
bool file_expect_end(FileHeader *header);
/* Reads a decimal size. It saturates, far above any size that is allowed, and cannot overflow. */
bool file_read_size(FileHeader *header, size_t *size);
/* Lengths with commas between them, in the two brackets given. */
bool file_read_shape(FileHeader *header, const char *opening, const char *closing, Shape *shape);

/* NumPy takes any byte but 0 as true, and writes it unchanged. A tensor holds only 0 and 1. */
bool file_normalize_bools(Context *cx, const Tensor *tensor);
