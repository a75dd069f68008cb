/* Fuzzes safetensors files. */
#include "fuzz/fuzz.h"

#include "core/formats/safetensors.h"

#include <stdio.h>

static bool
read_file(Context *cx, const u8 *file, size_t size)
{
	NamedTensor *entries = NULL;
	size_t count = 0;

	TRY(safetensors_list(cx, file, size, &entries, &count));
	for (const NamedTensor *entry = entries; entry < entries + count; entry++)
	{
		Tensor tensor;

		INSIST(memchr(entry->name, '\0', entry->name_length) == NULL);
		TRY(safetensors_load(cx, entry, &tensor));
		if (entry->float8 != FLOAT8_NONE || entry->dtype == DT_b8)
			INSIST(tensor.count == entry->size);
		else
			INSIST(tensor_bytes(&tensor) == entry->size &&
				   memcmp(tensor.data, entry->data, entry->size) == 0);
		TRY(round_trip(cx, &tensor));
	}
	return true;
}

/* A header that has grown or shrunk seldom matches its length, so try it with that mended too. */
bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	const u8 *last_brace = size > sizeof(u64) ? memrchr(data + sizeof(u64), '}', size - 8) : NULL;
	u8 *mended = NULL;

	if (read_file(cx, data, size))
		return true;
	TRY(last_brace != NULL);
	MUST(ALLOCATE(cx, mended, size));
	memcpy(mended, data, size);
	memcpy(mended, &(u64){(u64) (last_brace + 1 - data) - sizeof(u64)}, sizeof(u64));
	return read_file(cx, mended, size);
}

static void
add_file(const char *type, size_t width)
{
	u8 file[512] = {0};
	u64 length = (u64) snprintf(
		(char *) file + sizeof(u64), 400,
		"{\"__metadata__\":{\"k\":\"v\\n\"},"
		"\"b\\u00e9\\ud83d\\ude00\":{\"dtype\":\"%s\",\"shape\":[2,1],\"data_offsets\":[1,%zu]},"
		"\"\":{\"shape\":[0,7], \"dtype\":\"F32\", \"data_offsets\":[1,1]},"
		"\"a\":{\"data_offsets\":[0,1],\"dtype\":\"U8\",\"shape\":[]}}  ",
		type, 1 + 2 * width);

	memcpy(file, &length, sizeof(length));
	add_seed(file, sizeof(length) + length + 1 + 2 * width);
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const types[DTYPE_COUNT] = {"BOOL", "I8",  "I16", "I32",	 "I64", "U8", "U16",
												   "U32",  "U64", "F16", "BF16", "F32", "F64"};

	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		add_file(types[dtype], dtype_size(dtype));
	add_file("F8_E4M3", 1);
	add_file("F8_E5M2FNUZ", 1);
	return true;
}
