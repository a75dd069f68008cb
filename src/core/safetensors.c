/*
 * safetensors files: the length of a JSON object, that object, and the elements of the tensors that
 * it describes. Its grammar is fixed and three levels deep, so it is read directly.
 */
#include "core/safetensors.h"

#include "core/ascii.h"
#include "core/binary.h"
#include "core/file_header.h"

#include <stdlib.h>

#define SHORTEST_ENTRY "\"\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}"

typedef struct Reader
{
	FileHeader header;
	/* Strings are unescaped end to end here. None grows, so the header's length is enough. */
	char *strings;
	NamedTensor *entries;
	size_t count;
} Reader;

typedef struct Text
{
	const char *start;
	size_t length;
} Text;

static bool
text_is(Text text, const char *word)
{
	return text.length == strlen(word) && memcmp(text.start, word, text.length) == 0;
}

static bool
read_code_unit(FileHeader *header, u32 *unit)
{
	Scanner *in = &header->in;

	*unit = 0;
	for (int i = 0; i < 4; i++, in->at++)
	{
		char c = scanner_peek(in);
		int letter = (c | 0x20) - 'a';

		if (!is_digit(c) && (letter < 0 || letter > 5))
			return FAIL_EXPECTED(header, "four hexadecimal digits");
		*unit = *unit * 16 + (u32) (is_digit(c) ? c - '0' : letter + 10);
	}
	return true;
}

/* What follows \u, which past the first 65,536 characters is two UTF-16 surrogates. */
static bool
read_code_point(FileHeader *header, u32 *point)
{
	Scanner *in = &header->in;
	u32 low = 0;

	TRY(read_code_unit(header, point));
	if (*point < 0xd800 || *point > 0xdfff)
		return true;
	if (*point < 0xdc00 && in->end - in->at >= 2 && memcmp(in->at, "\\u", 2) == 0)
	{
		in->at += 2;
		TRY(read_code_unit(header, &low));
	}
	if (low < 0xdc00 || low > 0xdfff)
		return FAIL_EXPECTED(header, "a pair of surrogates");
	*point = 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00);
	return true;
}

static char *
put_utf8(char *out, u32 point)
{
	static const u8 marks[] = {0, 0xc0, 0xe0, 0xf0};
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*out++ = (char) (marks[more] | point >> (6 * more));
	while (more-- > 0)
		*out++ = (char) (0x80 | (point >> (6 * more) & 0x3f));
	return out;
}

/* What follows a backslash. */
static bool
read_escape(Reader *reader)
{
	static const char letters[] = "\"\\/bfnrt";
	static const char meanings[] = "\"\\/\b\f\n\r\t";
	Scanner *in = &reader->header.in;
	const char *letter = memchr(letters, scanner_peek(in), sizeof(letters) - 1);
	u32 point = letter != NULL ? (u32) meanings[letter - letters] : 0;

	if (letter == NULL && scanner_peek(in) != 'u')
		return FAIL_EXPECTED(&reader->header, "an escape sequence");
	in->at++;
	if (letter == NULL)
		TRY(read_code_point(&reader->header, &point));
	reader->strings = put_utf8(reader->strings, point);
	return true;
}

static bool
read_string(Reader *reader, Text *text)
{
	Scanner *in = &reader->header.in;

	if (!scanner_accept(in, "\""))
		return FAIL_EXPECTED(&reader->header, "a string");
	text->start = reader->strings;
	while (scanner_peek(in) != '"')
	{
		if ((u8) scanner_peek(in) < ' ')
			return FAIL_EXPECTED(&reader->header, "a closing quote");
		if (*in->at++ == '\\')
			TRY(read_escape(reader));
		else
			*reader->strings++ = in->at[-1];
	}
	in->at++;
	text->length = (size_t) (reader->strings - text->start);
	return true;
}

/* Reads the value that goes with `key`. */
typedef bool (*MemberReader)(Reader *reader, Text key, void *state);

static bool
read_object(Reader *reader, MemberReader read_member, void *state)
{
	FileHeader *header = &reader->header;
	Text key;

	TRY(file_expect(header, "{"));
	if (scanner_accept(&header->in, "}"))
		return true;
	do
		TRY(read_string(reader, &key) && file_expect(header, ":") &&
			read_member(reader, key, state));
	while (scanner_accept(&header->in, ","));
	return file_expect(header, "}");
}

static bool
skip_metadata_member(Reader *reader, Text key, void *unused)
{
	Text value;

	return read_string(reader, &value);
}

static bool
read_dtype(Reader *reader, DType *dtype)
{
	static const char *const names[DTYPE_COUNT] = {
		[DT_b8] = "BOOL",	[DT_i8] = "I8",	  [DT_i16] = "I16", [DT_i32] = "I32", [DT_i64] = "I64",
		[DT_u8] = "U8",		[DT_u16] = "U16", [DT_u32] = "U32", [DT_u64] = "U64", [DT_f16] = "F16",
		[DT_bf16] = "BF16", [DT_f32] = "F32", [DT_f64] = "F64"};
	Text name;

	TRY(read_string(reader, &name));
	for (*dtype = 0; *dtype < DTYPE_COUNT; (*dtype)++)
		if (names[*dtype] != NULL && text_is(name, names[*dtype]))
			return true;
	return FAIL_FILE(&reader->header, "dtype \"%s\" is not supported",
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
read_field(Reader *reader, Text key, void *state)
{
	NamedTensor *entry = state;

	if (text_is(key, "dtype") && entry->dtype == DT_NONE)
		return read_dtype(reader, &entry->dtype);
	if (text_is(key, "shape") && entry->shape.rank < 0)
		return file_read_shape(&reader->header, "[", "]", &entry->shape);
	if (text_is(key, "data_offsets") && entry->data == NULL)
		return read_offsets(&reader->header, entry);
	return FAIL_FILE(&reader->header, "its header has an unknown or repeated field \"%s\"",
					 excerpt(key.start, key.length).text);
}

static bool
read_entry(Reader *reader, Text name, void *unused)
{
	FileHeader *header = &reader->header;
	NamedTensor entry = {name.start, name.length, DT_NONE, {.rank = -1}, NULL, 0};
	Excerpt shown = excerpt(name.start, name.length);

	if (text_is(name, "__metadata__"))
		return scanner_accept(&header->in, "null") ||
			   read_object(reader, skip_metadata_member, NULL);
	if (memchr(name.start, '\0', name.length) != NULL)
		return FAIL_FILE(header, "the name \"%s\" holds a zero byte", shown.text);
	TRY(context_continue(header->in.cx) && read_object(reader, read_field, &entry));
	if (entry.dtype == DT_NONE || entry.shape.rank < 0 || entry.data == NULL)
		return FAIL_FILE(header, "\"%s\" lacks a dtype, a shape or data_offsets", shown.text);
	TRY(shape_check(header->in.cx, &entry.shape, entry.dtype));
	if (entry.size != shape_count(&entry.shape) * dtype_size(entry.dtype))
		return FAIL_FILE(header, "\"%s\" has %zu bytes, which do not match shape %s of %s",
						 shown.text, entry.size, shape_text(&entry.shape).text,
						 dtype_name(entry.dtype));
	reader->entries[reader->count++] = entry;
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
check_places(Reader *reader)
{
	const FileHeader *header = &reader->header;
	const u8 *next = header->data;

	qsort(reader->entries, reader->count, sizeof(NamedTensor), by_place);
	for (size_t i = 0; i < reader->count; i++)
	{
		const NamedTensor *entry = &reader->entries[i];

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
check_names(Reader *reader)
{
	NamedTensor *entries = reader->entries;

	qsort(entries, reader->count, sizeof(NamedTensor), by_name);
	for (size_t i = 1; i < reader->count; i++)
		if (by_name(&entries[i - 1], &entries[i]) == 0)
			return FAIL_FILE(&reader->header, "the name \"%s\" is repeated",
							 excerpt(entries[i].name, entries[i].name_length).text);
	return true;
}

bool
safetensors_list(Context *cx, const u8 *file, size_t size, NamedTensor **entries, size_t *count)
{
	Reader reader = {.header = {.format = "safetensors", .in.cx = cx}};

	TRY(file_open(&reader.header, file, size, 0, sizeof(u64)));

	size_t length = (size_t) (reader.header.in.end - reader.header.in.start);

	TRY(ALLOCATE(cx, reader.strings, length + 1));
	TRY(ALLOCATE(cx, reader.entries, length / strlen(SHORTEST_ENTRY) + 1));
	TRY(read_object(&reader, read_entry, NULL) && file_expect_end(&reader.header));
	TRY(check_places(&reader) && check_names(&reader));
	*entries = reader.entries;
	*count = reader.count;
	return true;
}

bool
safetensors_load(Context *cx, const NamedTensor *entry, Tensor *result)
{
	return tensor_from_data(cx, entry->dtype, &entry->shape, entry->data, result) &&
		   binary_check_elements(cx, result, STATUS_BAD_BINARY);
}
