/*
 * safetensors files: the length of a JSON object, that object, and the elements of the tensors that
 * it describes. Its grammar is fixed and three levels deep, so it is read directly.
 */
#include "core/formats/safetensors.h"

#include "core/formats/binary.h"
#include "core/formats/json_header.h"

#include <stdlib.h>

#define SHORTEST_ENTRY "\"\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}"

typedef struct Listing
{
	NamedTensor *entries;
	size_t count;
} Listing;

static bool
skip_metadata_member(JsonHeader *json, Text key, void *unused)
{
	Text value;

	return json_read_string(json, &value);
}

static bool
read_dtype(JsonHeader *json, DType *dtype)
{
	static const char *const names[DTYPE_COUNT] = {
		[DT_b8] = "BOOL",	[DT_i8] = "I8",	  [DT_i16] = "I16", [DT_i32] = "I32", [DT_i64] = "I64",
		[DT_u8] = "U8",		[DT_u16] = "U16", [DT_u32] = "U32", [DT_u64] = "U64", [DT_f16] = "F16",
		[DT_bf16] = "BF16", [DT_f32] = "F32", [DT_f64] = "F64"};
	Text name;

	TRY(json_read_string(json, &name));
	for (*dtype = 0; *dtype < DTYPE_COUNT; (*dtype)++)
		if (names[*dtype] != NULL && text_is(name, names[*dtype]))
			return true;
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
		file_error(header, "the data of \"%s\" %s", excerpt(entry->name, entry->name_length).text,
				   begin > end ? "ends before it begins" : "is truncated");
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
		return read_dtype(json, &entry->dtype);
	if (text_is(key, "shape") && entry->shape.rank < 0)
		return file_read_shape(&json->header, "[", "]", &entry->shape);
	if (text_is(key, "data_offsets") && entry->data == NULL)
		return read_offsets(&json->header, entry);
	return FAIL_FILE(&json->header, "its header has an unknown or repeated field \"%s\"",
					 excerpt(key.start, key.length).text);
}

static bool
read_entry(JsonHeader *json, Text name, void *state)
{
	Listing *listing = state;
	FileHeader *header = &json->header;
	NamedTensor entry = {name.start, name.length, DT_NONE, {.rank = -1}, NULL, 0};
	Excerpt shown = excerpt(name.start, name.length);

	if (text_is(name, "__metadata__"))
		return scanner_accept(&header->in, "null") ||
			   json_read_object(json, skip_metadata_member, NULL);
	if (memchr(name.start, '\0', name.length) != NULL)
		return FAIL_FILE(header, "the name \"%s\" holds a zero byte", shown.text);
	TRY(context_continue(header->in.cx) && json_read_object(json, read_field, &entry));
	if (entry.dtype == DT_NONE || entry.shape.rank < 0 || entry.data == NULL)
		return FAIL_FILE(header, "\"%s\" lacks a dtype, a shape or data_offsets", shown.text);
	TRY(shape_check(header->in.cx, &entry.shape, entry.dtype));
	if (entry.size != shape_count(&entry.shape) * dtype_size(entry.dtype))
		return FAIL_FILE(header, "\"%s\" has %zu bytes, which do not match shape %s of %s",
						 shown.text, entry.size, shape_text(&entry.shape).text,
						 dtype_name(entry.dtype));
	listing->entries[listing->count++] = entry;
	return true;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int
by_place(const void *left, const void *right)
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
check_places(const FileHeader *header, const Listing *listing)
{
	const u8 *next = header->data;

	qsort(listing->entries, listing->count, sizeof(NamedTensor), by_place);
	for (size_t i = 0; i < listing->count; i++)
	{
		const NamedTensor *entry = &listing->entries[i];

		if (entry->data != next)
			return FAIL_FILE(header, "the data of \"%s\" %s",
							 excerpt(entry->name, entry->name_length).text,
							 entry->data < next ? "overlaps another's" : "follows a gap");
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
			return FAIL_FILE(header, "the name \"%s\" is repeated",
							 excerpt(entries[i].name, entries[i].name_length).text);
	return true;
}

bool
safetensors_list(Context *cx, const u8 *file, size_t size, NamedTensor **entries, size_t *count)
{
	JsonHeader json = {.header = {.format = "safetensors", .in.cx = cx}};
	Listing listing = {0};

	TRY(file_open(&json.header, file, size, 0, sizeof(u64)));

	size_t length = (size_t) (json.header.in.end - json.header.in.start);

	TRY(ALLOCATE(cx, json.strings, length + 1));
	TRY(ALLOCATE(cx, listing.entries, length / strlen(SHORTEST_ENTRY) + 1));
	TRY(json_read_object(&json, read_entry, &listing) && file_expect_end(&json.header));
	TRY(check_places(&json.header, &listing) && check_names(&json.header, &listing));
	*entries = listing.entries;
	*count = listing.count;
	return true;
}

bool
safetensors_load(Context *cx, const NamedTensor *entry, Tensor *result)
{
	return tensor_from_data(cx, entry->dtype, &entry->shape, entry->data, result) &&
		   binary_check_elements(cx, result, STATUS_BAD_BINARY);
}
