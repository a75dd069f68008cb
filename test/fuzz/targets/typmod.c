/* Fuzzes type modifiers: the words between the parentheses, and the integers in a catalog. */
#include "fuzz/fuzz.h"

#include "core/formats/typmod.h"

#define MOST_WORDS 20

static bool
parse_words(Context *cx, const char *text, size_t length, i32 *typmod)
{
	const char *words[MOST_WORDS];
	char *rest = NULL;
	int count = 0;

	MUST(ALLOCATE(cx, rest, length + 1));
	memcpy(rest, text, length);
	rest[length] = '\0';
	while (rest != NULL && count < MOST_WORDS)
		words[count++] = strsep(&rest, ",");
	return typmod_parse(cx, words, count, typmod);
}

/* What is printed for `typmod` parses as `*again`, which declares the same. */
static bool
print_and_parse(Context *cx, i32 typmod, i32 *again)
{
	Modifier modifier;

	TRY(typmod_decode(cx, typmod, &modifier));

	ModifierText printed = modifier_text(&modifier);

	if (modifier.dtype == DT_NONE && !modifier.has_shape)
		return printed.text[0] == '\0';
	MUST(parse_words(cx, printed.text + 1, strlen(printed.text) - 2, again));
	MUST(typmod_decode(cx, *again, &modifier));
	INSIST(strcmp(modifier_text(&modifier).text, printed.text) == 0);
	return true;
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	i32 typmod = 0;
	i32 again = 0;

	memcpy(&typmod, data, LESSER(size, sizeof(typmod)));
	INSIST(print_and_parse(cx, typmod, &again) || cx->error.status == STATUS_PARAMETER);

	TRY(parse_words(cx, (const char *) data, size, &typmod));
	MUST(print_and_parse(cx, typmod, &again));
	INSIST(typmod > 0 && again == typmod);
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const modifiers[] = {
		"float32",	 "16000000",		  "BFloat16,-1,128",
		"4096,4096", "uint8,3,224,224",	  "-1,3,32,32",
		"bool,0",	 "int64,4,4,4,4,4,4", "-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1",
	};

	add_text_seeds(modifiers, COUNT_OF(modifiers));
	return true;
}
