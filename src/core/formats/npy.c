/*
 * NumPy's .npy files: a magic string, a version, a Python dict that describes the array, and its
 * elements. The dict is matched against the one grammar that NumPy writes, and never evaluated.
 */
#include "core/formats/npy.h"

#include "core/base/ascii.h"
#include "core/base/convert.h"
#include "core/base/walk.h"
#include "core/formats/file_header.h"
#include "core/formats/npy_dtype.h"

#include <stdio.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
/* The header's length follows the magic string and two bytes of version. */
#define LENGTH_OFFSET 8
#define DATA_ALIGNMENT 64

typedef struct Description
{
	DType dtype;
	bool big_endian;
	bool fortran_order;
	Shape shape;
} Description;

static bool
read_string(FileHeader *header, const char **text, size_t *length)
{
	Scanner *in = &header->in;

	if (!scanner_accept(in, "'") && !scanner_accept(in, "\""))
		return FAIL_EXPECTED(header, "a string");

	const char *closing = memchr(in->at, in->at[-1], (size_t) (in->end - in->at));

	if (closing == NULL)
		return FAIL_EXPECTED(header, "a closing quote");
	*text = in->at;
	*length = (size_t) (closing - in->at);
	in->at = closing + 1;
	return true;
}

static bool
read_dtype(FileHeader *header, Description *array)
{
	const char *text = NULL;
	size_t length = 0;

	if (scanner_accept(&header->in, "[") || scanner_accept(&header->in, "("))
	{
		file_error(header, "it has a structured dtype");
		return FAIL_HINT(header->in.cx, "Save each field as an array of its own.");
	}
	TRY(read_string(header, &text, &length));
	array->dtype = npy_parse_dtype(text, length, &array->big_endian);
	if (array->dtype != DT_NONE)
		return true;
	file_error(header, "it holds %s, as dtype \"%s\"", npy_describe_unsupported(text, length),
			   excerpt(text, length).text);
	return FAIL_HINT(header->in.cx, "Convert the array with astype() before saving it.");
}

static bool
read_order(FileHeader *header, Description *array)
{
	array->fortran_order = scanner_accept(&header->in, "True");
	return array->fortran_order || scanner_accept(&header->in, "False") ||
		   FAIL_EXPECTED(header, "True or False");
}

static bool
read_shape(FileHeader *header, Description *array)
{
	return file_read_shape(header, "(", ")", &array->shape);
}

static bool
read_description(FileHeader *header, Description *array)
{
	struct
	{
		const char *name;
		bool (*read)(FileHeader *header, Description *array);
		bool seen;
	} keys[] = {{"descr", read_dtype, false},
				{"fortran_order", read_order, false},
				{"shape", read_shape, false}};

	TRY(file_expect(header, "{"));
	for (int done = 0; done < COUNT_OF(keys); done++)
	{
		const char *name = NULL;
		size_t length = 0;
		int key = 0;

		if (scanner_accept(&header->in, "}"))
			return FAIL_FILE(header, "its header lacks descr, fortran_order or shape");
		TRY(read_string(header, &name, &length));
		while (key < COUNT_OF(keys) && !is_word(name, length, keys[key].name))
			key++;
		if (key == COUNT_OF(keys) || keys[key].seen)
			return FAIL_FILE(header, "its header has an unknown or repeated key \"%s\"",
							 excerpt(name, length).text);
		keys[key].seen = true;
		TRY(file_expect(header, ":") && keys[key].read(header, array));
		if (!scanner_accept(&header->in, ",") && scanner_peek(&header->in) != '}')
			return FAIL_EXPECTED(header, "a comma");
	}
	return file_expect(header, "}") && file_expect_end(header);
}

static bool
swap_bytes(Context *cx, const Tensor *tensor)
{
	size_t size = dtype_size(tensor->dtype);

	for (size_t i = 0; i < tensor->count && size > 1; i++)
	{
		TRY(context_continue_at(cx, i));
		if (size == 2)
			((u16 *) tensor->data)[i] = __builtin_bswap16(((u16 *) tensor->data)[i]);
		else if (size == 4)
			((u32 *) tensor->data)[i] = __builtin_bswap32(((u32 *) tensor->data)[i]);
		else
			((u64 *) tensor->data)[i] = __builtin_bswap64(((u64 *) tensor->data)[i]);
	}
	return true;
}

/* Rearranges column-major elements into row-major order. */
static bool
undo_fortran_order(Context *cx, Tensor *tensor)
{
	Tensor source = *tensor;
	Walk walk = walk_of_shape(&source.shape);

	for (int axis = 0; axis < walk.rank; axis++)
		walk.strides[axis] = (i32) shape_span(&source.shape, 0, axis);
	TRY(tensor_gather(cx, source.dtype, &walk, source.data, tensor));
	context_drop(cx, source.stored);
	return true;
}

bool
npy_read(Context *cx, const u8 *file, size_t size, Tensor *result)
{
	FileHeader header = {.format = "npy", .in.cx = cx};
	Description array = {0};

	if (size < LENGTH_OFFSET || memcmp(file, MAGIC, MAGIC_BYTES) != 0)
	{
		file_error(&header, "it does not start with the format's magic string and version");
		if (size >= 2 && memcmp(file, "PK", 2) == 0)
			error_hint(cx, "An npz file is a zip archive. Unzip it, and load each npy file.");
		return false;
	}

	int major = file[MAGIC_BYTES];
	int minor = file[MAGIC_BYTES + 1];

	if (major < 1 || major > 3 || minor != 0)
		return FAIL_FILE(&header, "version %d.%d is unknown", major, minor);
	TRY(file_open(&header, file, size, LENGTH_OFFSET, major == 1 ? 2 : 4));
	TRY(read_description(&header, &array) && shape_check(cx, &array.shape, array.dtype));

	size_t needed = shape_count(&array.shape) * dtype_size(array.dtype);

	if (header.data_size != needed)
	{
		file_error(&header, header.data_size < needed ? "its data is truncated"
													  : "it has more data than its header says");
		return FAIL_DETAIL(cx, "Shape %s of %s takes %zu bytes, and there are %zu.",
						   shape_text(&array.shape).text, dtype_name(array.dtype), needed,
						   header.data_size);
	}
	TRY(tensor_from_data(cx, array.dtype, &array.shape, header.data, result));
	if (array.big_endian)
		TRY(swap_bytes(cx, result));
	if (array.fortran_order && array.shape.rank > 1 && result->count > 0)
		TRY(undo_fortran_order(cx, result));
	return file_normalize_bools(cx, result);
}

bool
npy_write(Context *cx, const Tensor *tensor, NpyFile *file)
{
	const size_t start = LENGTH_OFFSET + sizeof(u16);
	DType dtype = tensor->dtype == DT_bf16 ? DT_f32 : tensor->dtype;
	ShapeText shape = shape_text(&tensor->shape);

	TRY(tensor_convert(cx, tensor, dtype, CAST_ROUND, &file->tensor));

	/* A tuple of one needs a comma before its parenthesis. */
	size_t end =
		start + (size_t) snprintf(file->header + start, sizeof(file->header) - start,
								  "{'descr': '%c%s', 'fortran_order': False, 'shape': %.*s%s), }",
								  dtype_size(dtype) == 1 ? '|' : '<', npy_type_code(dtype).text,
								  (int) strlen(shape.text) - 1, shape.text,
								  tensor->shape.rank == 1 ? "," : "");

	file->header_size = (end / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
	memcpy(file->header, MAGIC "\1\0", LENGTH_OFFSET);
	memcpy(file->header + LENGTH_OFFSET, &(u16){(u16) (file->header_size - start)}, sizeof(u16));
	memset(file->header + end, ' ', file->header_size - end);
	file->header[file->header_size - 1] = '\n';
	return true;
}
