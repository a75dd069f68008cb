/*
 * safetensors files: the length of a JSON object, that object, and the elements of the tensors that
 * it describes. Its grammar is fixed and three levels deep, so it is read directly.
 */
#include "core/formats/safetensors.h"

#include <stdio.h>
#include <stdlib.h>

#define SHORTEST_ENTRY "\"\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}"

typedef struct Listing
{
	NamedTensor *entries;
	size_t count;
	MemberReader read_metadata;
	void *metadata_state;
} Listing;

/* Adds the tensor's name to the error that is set, and returns false. */
static bool
fail_in_tensor(Context *cx, const NamedTensor *entry)
{
	/* An excerpt() is too short: the names in a model often differ only at their ends. */
	char name[200] = {0};
	size_t used = strlen(cx->error.message);

	for (size_t i = 0; i < LESSER(entry->name_length, sizeof(name) - 1); i++)
		name[i] = excerpt(entry->name + i, 1).text[0];
	(void) snprintf(cx->error.message + used, sizeof(cx->error.message) - used,
					", in tensor \"%s\"", name);
	return false;
}

static bool
skip_metadata_member(JsonHeader *json, Text key, void *unused)
{
	Text value;

	return json_read_string(json, &value);
}

static bool
read_dtype(JsonHeader *json, NamedTensor *entry)
{
	static const char *const names[DTYPE_COUNT] = {
		[DT_b8] = "BOOL",	[DT_i8] = "I8",	  [DT_i16] = "I16", [DT_i32] = "I32", [DT_i64] = "I64",
		[DT_u8] = "U8",		[DT_u16] = "U16", [DT_u32] = "U32", [DT_u64] = "U64", [DT_f16] = "F16",
		[DT_bf16] = "BF16", [DT_f32] = "F32", [DT_f64] = "F64"};
	static const char *const float8_names[] = {[FLOAT8_E4M3] = "F8_E4M3",
											   [FLOAT8_E5M2] = "F8_E5M2",
											   [FLOAT8_E4M3FNUZ] = "F8_E4M3FNUZ",
											   [FLOAT8_E5M2FNUZ] = "F8_E5M2FNUZ"};
	Text name;

	TRY(json_read_string(json, &name));
	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		if (names[dtype] != NULL && text_is(name, names[dtype]))
		{
			entry->dtype = dtype;
			return true;
		}
	for (int format = FLOAT8_E4M3; format < COUNT_OF(float8_names); format++)
		if (text_is(name, float8_names[format]))
		{
			entry->dtype = DT_f16;
			entry->float8 = format;
			return true;
		}
	return FAIL_FILE(&json->header, "dtype \"%s\" is not supported",
					 excerpt(name.start, name.length).text);
}

static bool
read_offsets(FileHeader *header, NamedTensor *entry)
{
	size_t begin = 0;
	size_t end = 0;

	TRY(file_expect(header, "[") && file_read_size(header, &begin) && file_expect(header, ",") &&
		file_read_size(header, &end) && file_expect(header, "]"));
	if (begin > end || end > header->data_size)
	{
		file_error(header, "the data %s", begin > end ? "ends before it begins" : "is truncated");
		return FAIL_DETAIL(header->in.cx, "Its offsets are %zu and %zu, in %zu bytes of data.",
						   begin, end, header->data_size);
	}
	entry->data = header->data + begin;
	entry->size = end - begin;
	return true;
}

static bool
read_field(JsonHeader *json, Text key, void *state)
{
	NamedTensor *entry = state;

	if (text_is(key, "dtype") && entry->dtype == DT_NONE)
		return read_dtype(json, entry);
	if (text_is(key, "shape") && entry->shape.rank < 0)
		return file_read_shape(&json->header, "[", "]", &entry->shape);
	if (text_is(key, "data_offsets") && entry->data == NULL)
		return read_offsets(&json->header, entry);
	return FAIL_FILE(&json->header, "its header has an unknown or repeated field \"%s\"",
					 excerpt(key.start, key.length).text);
}

static bool
read_tensor_description(JsonHeader *json, NamedTensor *entry)
{
	FileHeader *header = &json->header;

	if (memchr(entry->name, '\0', entry->name_length) != NULL)
		return FAIL_FILE(header, "the name holds a zero byte");
	TRY(json_read_object(json, read_field, entry));
	if (entry->dtype == DT_NONE || entry->shape.rank < 0 || entry->data == NULL)
		return FAIL_FILE(header, "the header lacks a dtype, a shape or data_offsets");
	TRY(shape_check(header->in.cx, &entry->shape, entry->dtype));

	bool is_float8 = entry->float8 != FLOAT8_NONE;

	return entry->size == shape_count(&entry->shape) * (is_float8 ? 1 : dtype_size(entry->dtype)) ||
		   FAIL_FILE(header, "%zu bytes do not match shape %s of %s", entry->size,
					 shape_text(&entry->shape).text,
					 is_float8 ? "8-bit floats" : dtype_name(entry->dtype));
}

static bool
read_entry(JsonHeader *json, Text name, void *state)
{
	Listing *listing = state;
	Context *cx = json->header.in.cx;
	NamedTensor entry = {
		.name = name.start, .name_length = name.length, .dtype = DT_NONE, .shape.rank = -1};

	if (text_is(name, "__metadata__"))
		return scanner_accept(&json->header.in, "null") ||
			   json_read_object(json, listing->read_metadata, listing->metadata_state);
	TRY(context_continue(cx));
	if (!read_tensor_description(json, &entry))
		return fail_in_tensor(cx, &entry);
	listing->entries[listing->count++] = entry;
	return true;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int
by_offset(const void *left, const void *right)
{
	const NamedTensor *a = left;
	const NamedTensor *b = right;

	return a->data != b->data ? ORDER(a->data, b->data) : ORDER(a->size, b->size);
}

static int
by_name(const void *left, const void *right)
{
	const NamedTensor *a = left;
	const NamedTensor *b = right;
	int order = memcmp(a->name, b->name, LESSER(a->name_length, b->name_length));

	return order != 0 ? order : ORDER(a->name_length, b->name_length);
}

/* If tensors could share bytes, a small file could unpack to any size. */
static bool
check_offsets(const FileHeader *header, const Listing *listing)
{
	const u8 *next = header->data;

	qsort(listing->entries, listing->count, sizeof(NamedTensor), by_offset);
	for (size_t i = 0; i < listing->count; i++)
	{
		const NamedTensor *entry = &listing->entries[i];

		if (entry->data != next)
		{
			file_error(header, "the data %s",
					   entry->data < next ? "overlaps another's" : "follows a gap");
			return fail_in_tensor(header->in.cx, entry);
		}
		next += entry->size;
	}
	return next == header->data + header->data_size ||
		   FAIL_FILE(header, "it has more data than its header says");
}

static bool
check_names(const FileHeader *header, const Listing *listing)
{
	NamedTensor *entries = listing->entries;

	qsort(entries, listing->count, sizeof(NamedTensor), by_name);
	for (size_t i = 1; i < listing->count; i++)
		if (by_name(&entries[i - 1], &entries[i]) == 0)
		{
			file_error(header, "the name is repeated");
			return fail_in_tensor(header->in.cx, &entries[i]);
		}
	return true;
}

bool
safetensors_list(Context *cx, const u8 *file, size_t size, NamedTensor **entries, size_t *count)
{
	return safetensors_list_with_metadata(cx, file, size, skip_metadata_member, NULL, entries,
										  count);
}

bool
safetensors_list_with_metadata(Context *cx, const u8 *file, size_t size, MemberReader read_metadata,
							   void *state, NamedTensor **entries, size_t *count)
{
	JsonHeader json = {.header = {.format = "safetensors", .in.cx = cx}};
	Listing listing = {.read_metadata = read_metadata, .metadata_state = state};

	TRY(file_open(&json.header, file, size, 0, sizeof(u64)));

	size_t length = (size_t) (json.header.in.end - json.header.in.start);

	TRY(ALLOCATE(cx, json.strings, length + 1));
	TRY(ALLOCATE(cx, listing.entries, length / strlen(SHORTEST_ENTRY) + 1));
	TRY(json_read_object(&json, read_entry, &listing) && file_expect_end(&json.header));
	TRY(check_offsets(&json.header, &listing) && check_names(&json.header, &listing));
	*entries = listing.entries;
	*count = listing.count;
	return true;
}

static bool
load_elements(Context *cx, const NamedTensor *entry, Tensor *result)
{
	if (entry->float8 != FLOAT8_NONE)
		return tensor_new(cx, entry->dtype, &entry->shape, result) &&
			   float8_widen(cx, entry->float8, entry->data, result->count, result->data);
	return tensor_from_data(cx, entry->dtype, &entry->shape, entry->data, result) &&
		   file_normalize_bools(cx, result);
}

bool
safetensors_load(Context *cx, const NamedTensor *entry, Tensor *result)
{
	return load_elements(cx, entry, result) || fail_in_tensor(cx, entry);
}
