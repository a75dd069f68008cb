/* NumPy's spellings of dtypes. numpy.save() writes only the form "<f4", but others write more. */
#include "core/formats/npy_dtype.h"

#include "core/base/ascii.h"

typedef struct Spellings
{
	/* Each may follow a byte order. */
	const char *letters;
	/* Besides the name that we use too. These take no byte order. */
	const char *names[5];
} Spellings;

static const Spellings spellings[DTYPE_COUNT] = {
	[DT_b8] = {"?", {"bool_"}},
	[DT_i8] = {"b", {"byte"}},
	[DT_i16] = {"h", {"short"}},
	[DT_i32] = {"i", {"intc"}},
	[DT_i64] = {"lqnp", {"int", "int_", "intp", "long", "longlong"}},
	[DT_u8] = {"B", {"ubyte"}},
	[DT_u16] = {"H", {"ushort"}},
	[DT_u32] = {"I", {"uintc"}},
	[DT_u64] = {"LQNP", {"uint", "uintp", "ulong", "ulonglong"}},
	[DT_f16] = {"e", {"half"}},
	[DT_f32] = {"f", {"single"}},
	[DT_f64] = {"d", {"double", "float"}},
};

NpyTypeCode
npy_type_code(DType dtype)
{
	static const char kinds[] = {[CLASS_BOOLEAN] = 'b',
								 [CLASS_UNSIGNED] = 'u',
								 [CLASS_SIGNED] = 'i',
								 [CLASS_FLOATING] = 'f'};

	return (NpyTypeCode){{kinds[dtype_class(dtype)], (char) ('0' + dtype_size(dtype)), '\0'}};
}

static bool
is_one_of(char c, const char *characters)
{
	return c != '\0' && strchr(characters, c) != NULL;
}

static size_t
byte_order_length(const char *text, size_t length)
{
	return length > 1 && is_one_of(text[0], "<>=|");
}

static bool
equals(const char *text, size_t length, const char *name)
{
	return name != NULL && strlen(name) == length && memcmp(text, name, length) == 0;
}

static bool
is_name_of(DType dtype, const char *text, size_t length)
{
	for (int i = 0; i < COUNT_OF(spellings[dtype].names); i++)
		if (equals(text, length, spellings[dtype].names[i]))
			return true;
	return equals(text, length, dtype_name(dtype));
}

/* One letter, or a kind and a size. */
static bool
is_code_of(DType dtype, const char *text, size_t length)
{
	if (length < 2)
		return length == 1 && is_one_of(text[0], spellings[dtype].letters);

	NpyTypeCode code = npy_type_code(dtype);
	const char *last = text + length - 1;
	const char *at = text + 1;

	/* NumPy reads the size with strtol(), which allows spaces, a sign and leading zeros. */
	while (at < last && is_space(*at))
		at++;
	at += at < last && *at == '+';
	while (at < last && *at == '0')
		at++;
	return text[0] == code.text[0] && at == last && *last == code.text[1];
}

DType
npy_parse_dtype(const char *text, size_t length, bool *big_endian)
{
	size_t order = byte_order_length(text, length);

	*big_endian = order > 0 && text[0] == '>';
	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		if (spellings[dtype].letters != NULL &&
			(is_name_of(dtype, text, length) || is_code_of(dtype, text + order, length - order)))
			return dtype;
	return DT_NONE;
}

const char *
npy_describe_unsupported(const char *text, size_t length)
{
	switch (length > 0 ? text[byte_order_length(text, length)] : '\0')
	{
		case 'O':
			return "Python objects";
		case 'c':
			return "complex numbers";
		case 'S':
		case 'U':
			return "strings";
		case 'M':
		case 'm':
			return "dates or times";
		case 'V':
			return "opaque bytes";
		default:
			return "elements of an unsupported type";
	}
}
