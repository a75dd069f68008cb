/* safetensors files. */
#pragma once

#include "core/base/tensor.h"
#include "core/formats/float8.h"
#include "core/formats/json_header.h"

typedef struct NamedTensor
{
	/* Not terminated, and free of zero bytes. The caller must check that it is valid UTF-8. */
	const char *name;
	size_t name_length;
	/* The dtype once loaded: float16, if the file holds 8-bit floats. */
	DType dtype;
	Float8Format float8;
	Shape shape;
	/* Where its elements lie in the file, perhaps unaligned. */
	const u8 *data;
	size_t size;
} NamedTensor;

/* Validates the file's whole layout, and lists its tensors in the order of their names' bytes. */
bool safetensors_list(Context *cx, const u8 *file, size_t size, NamedTensor **entries,
					  size_t *count);
/* The same, and `read_metadata` must read the string of each member of the metadata. */
bool safetensors_list_with_metadata(Context *cx, const u8 *file, size_t size,
									MemberReader read_metadata, void *state, NamedTensor **entries,
									size_t *count);
bool safetensors_load(Context *cx, const NamedTensor *entry, Tensor *result);
