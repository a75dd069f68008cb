/* Reading a Hugging Face tokenizer.json, by way of jsonb. */
#include "onnx/text/tokenizer_json.h"

#include "onnx/text/utf8.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"

/* For a tokenizer that sets no length. BERT and its descendants have this many positions. */
#define DEFAULT_MAX_TOKENS 512
#define MAX_SPECIAL_TOKENS 64

/* The current memory context is a temporary one. What the tokenizer keeps goes into `memory`. */
typedef struct Reader
{
	Tokenizer *tokenizer;
	MemoryContext memory;
} Reader;

static __attribute__((noreturn)) void
report_malformed(const char *part)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_BINARY_REPRESENTATION), errmsg("could not load the tokenizer"),
			 errdetail("Its \"%s\" is missing or malformed.", part),
			 errhint("Pass the contents of a Hugging Face tokenizer.json.")));
}

static bool
is_object(const JsonbValue *value)
{
	return value != NULL && value->type == jbvBinary &&
		   JsonContainerIsObject(value->val.binary.data);
}

/* NULL if the member is absent or null, or if `object` is not an object. */
static JsonbValue *
member(const JsonbValue *object, const char *key)
{
	JsonbValue *value =
		is_object(object)
			? getKeyJsonValueFromContainer(object->val.binary.data, key, (int) strlen(key), NULL)
			: NULL;

	return value != NULL && value->type != jbvNull ? value : NULL;
}

static int
item_count(const JsonbValue *array, const char *part)
{
	if (array == NULL || array->type != jbvBinary || !JsonContainerIsArray(array->val.binary.data))
		report_malformed(part);
	return (int) JsonContainerSize(array->val.binary.data);
}

static JsonbValue *
item(const JsonbValue *array, int index)
{
	return getIthJsonbValueFromContainer(array->val.binary.data, (uint32) index);
}

static const char *
as_string(const JsonbValue *value, const char *part)
{
	if (value == NULL || value->type != jbvString)
		report_malformed(part);
	return pnstrdup(value->val.string.val, (size_t) value->val.string.len);
}

/* An id or a length. */
static i32
as_count(const JsonbValue *value, const char *part)
{
	f64 number = value != NULL && value->type == jbvNumeric
					 ? DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow,
														  NumericGetDatum(value->val.numeric)))
					 : -1;

	if (number < 0 || number > INT32_MAX || number != (i32) number)
		report_malformed(part);
	return (i32) number;
}

static const char *
string_member(const JsonbValue *object, const char *key, const char *if_absent)
{
	const JsonbValue *value = member(object, key);

	return value == NULL && if_absent != NULL ? if_absent : as_string(value, key);
}

static i32
count_member(const JsonbValue *object, const char *key, i32 if_absent)
{
	const JsonbValue *value = member(object, key);

	return value != NULL ? as_count(value, key) : if_absent;
}

static bool
flag_member(const JsonbValue *object, const char *key, bool if_absent)
{
	const JsonbValue *value = member(object, key);

	if (value != NULL && value->type != jbvBool)
		report_malformed(key);
	return value != NULL ? value->val.boolean : if_absent;
}

static Piece
utf8_piece(const char *string)
{
	Piece piece = {.length = strlen(string)};

	piece.text = to_utf8(string, &piece.length);
	return piece;
}

static Piece
keep_piece(const Reader *reader, Piece piece)
{
	return (Piece){
		memcpy(MemoryContextAlloc(reader->memory, piece.length), piece.text, piece.length),
		piece.length};
}

static void
require_type(const char *part, const char *type, const char *supported)
{
	if (strcmp(type, supported) != 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("a tokenizer whose %s is %s is not supported", part, type),
						errhint("Only BERT's WordPiece tokenizer is. For another, tokenize in the "
								"client and pass the ids to onnx_predict().")));
}

static void
read_vocabulary(const Reader *reader, const JsonbValue *vocabulary)
{
	Tokenizer *tokenizer = reader->tokenizer;

	if (!is_object(vocabulary))
		report_malformed("vocab");

	JsonbIterator *iterator = JsonbIteratorInit(vocabulary->val.binary.data);
	JsonbValue value;

	tokenizer->vocabulary =
		vocabulary_create(reader->memory, JsonContainerSize(vocabulary->val.binary.data), NULL);
	JsonbIteratorNext(&iterator, &value, true);
	while (JsonbIteratorNext(&iterator, &value, true) == WJB_KEY)
	{
		Piece piece = keep_piece(reader, utf8_piece(as_string(&value, "vocab")));
		bool is_present = false;

		CHECK_FOR_INTERRUPTS();
		JsonbIteratorNext(&iterator, &value, true);
		vocabulary_insert(tokenizer->vocabulary, piece, &is_present)->id =
			as_count(&value, "vocab");
		tokenizer->longest_piece = Max(tokenizer->longest_piece, piece.length);
	}
}

/* Early versions of the format left the type out. Only its members tell. */
static const char *
model_type(const JsonbValue *model)
{
	if (!is_object(model))
		report_malformed("model");
	return string_member(model, "type",
						 member(model, "merges") != NULL					 ? "BPE"
						 : member(model, "max_input_chars_per_word") != NULL ? "WordPiece"
						 : is_object(member(model, "vocab"))				 ? "WordLevel"
																			 : "Unigram");
}

static void
read_model(const Reader *reader, const JsonbValue *model)
{
	Tokenizer *tokenizer = reader->tokenizer;

	require_type("model", model_type(model), "WordPiece");
	read_vocabulary(reader, member(model, "vocab"));
	tokenizer->continuation =
		keep_piece(reader, utf8_piece(string_member(model, "continuing_subword_prefix", "##")));
	tokenizer->max_word_characters = count_member(model, "max_input_chars_per_word", 100);

	const VocabularyEntry *unknown = vocabulary_lookup(
		tokenizer->vocabulary, utf8_piece(string_member(model, "unk_token", "[UNK]")));

	if (unknown == NULL)
		report_malformed("unk_token");
	tokenizer->unknown_id = unknown->id;
}

static Normalizer
read_normalizer(const JsonbValue *normalizer)
{
	if (normalizer == NULL)
		return (Normalizer){0};
	require_type("normalizer", string_member(normalizer, "type", NULL), "BertNormalizer");

	bool lowercases = flag_member(normalizer, "lowercase", true);

	return (Normalizer){.cleans = flag_member(normalizer, "clean_text", true),
						.spaces_chinese = flag_member(normalizer, "handle_chinese_chars", true),
						.strips_accents = flag_member(normalizer, "strip_accents", lowercases),
						.lowercases = lowercases};
}

/*
 * As in Hugging Face's tokenizers, the id in the file is ignored: a token has its id in the
 * vocabulary, or else the next free one. Its lstrip and rstrip swallow only white space, which
 * gives no token in any case.
 */
static void
read_added_tokens(const Reader *reader, const JsonbValue *list)
{
	Tokenizer *tokenizer = reader->tokenizer;
	int count = list != NULL ? item_count(list, "added_tokens") : 0;
	i32 free_id = (i32) tokenizer->vocabulary->members;
	StringInfoData normalized;

	tokenizer->raw_tokens.tokens =
		MemoryContextAlloc(reader->memory, sizeof(AddedToken) * (size_t) count);
	tokenizer->normalized_tokens.tokens =
		MemoryContextAlloc(reader->memory, sizeof(AddedToken) * (size_t) count);
	initStringInfo(&normalized);
	for (int i = 0; i < count; i++)
	{
		const JsonbValue *token = item(list, i);
		Piece piece = utf8_piece(string_member(token, "content", NULL));
		const VocabularyEntry *known = vocabulary_lookup(tokenizer->vocabulary, piece);
		i32 id = known != NULL ? known->id : free_id++;
		AddedTokens *added = &tokenizer->raw_tokens;

		CHECK_FOR_INTERRUPTS();
		if (flag_member(token, "normalized", !flag_member(token, "special", false)))
		{
			resetStringInfo(&normalized);
			normalize(&tokenizer->normalizer, piece.text, piece.length, &normalized);
			piece = (Piece){normalized.data, (size_t) normalized.len};
			added = &tokenizer->normalized_tokens;
		}
		if (piece.length == 0)
			continue;
		added->starts_with[(u8) piece.text[0]] = true;
		added->tokens[added->count++] =
			(AddedToken){keep_piece(reader, piece), id, flag_member(token, "single_word", false)};
	}
}

static void
add_special_id(Tokens *tokens, const JsonbValue *id)
{
	if (tokens->count == MAX_SPECIAL_TOKENS)
		report_malformed("post_processor");
	tokens->ids[tokens->count++] = as_count(id, "post_processor");
}

static void
read_template(Tokenizer *tokenizer, const JsonbValue *processor)
{
	const JsonbValue *template = member(processor, "single");
	int count = item_count(template, "single");
	int sequences = 0;

	for (int i = 0; i < count; i++)
	{
		const JsonbValue *special = member(item(template, i), "SpecialToken");

		if (special == NULL)
		{
			sequences++;
			continue;
		}

		const JsonbValue *ids = member(
			member(member(processor, "special_tokens"), string_member(special, "id", NULL)), "ids");

		for (int j = 0; j < item_count(ids, "special_tokens"); j++)
			add_special_id(sequences == 0 ? &tokenizer->prefix : &tokenizer->suffix, item(ids, j));
	}
	if (sequences != 1)
		report_malformed("single");
}

/* The id of a pair such as ["[CLS]", 101]. */
static const JsonbValue *
id_of_pair(const JsonbValue *processor, const char *key)
{
	const JsonbValue *pair = member(processor, key);

	if (item_count(pair, key) != 2)
		report_malformed(key);
	return item(pair, 1);
}

static void
read_post_processor(const Reader *reader, const JsonbValue *processor)
{
	Tokenizer *tokenizer = reader->tokenizer;

	if (processor == NULL)
		return;

	const char *type = string_member(processor, "type", NULL);

	tokenizer->prefix.ids = MemoryContextAlloc(reader->memory, sizeof(i32) * MAX_SPECIAL_TOKENS);
	tokenizer->suffix.ids = MemoryContextAlloc(reader->memory, sizeof(i32) * MAX_SPECIAL_TOKENS);
	if (strcmp(type, "BertProcessing") == 0 || strcmp(type, "RobertaProcessing") == 0)
	{
		add_special_id(&tokenizer->prefix, id_of_pair(processor, "cls"));
		add_special_id(&tokenizer->suffix, id_of_pair(processor, "sep"));
		return;
	}
	require_type("post_processor", type, "TemplateProcessing");
	read_template(tokenizer, processor);
}

static void
read_truncation(Tokenizer *tokenizer, const JsonbValue *truncation, int model_length)
{
	int most = count_member(truncation, "max_length",
							model_length >= 0 ? model_length : DEFAULT_MAX_TOKENS);

	if (model_length >= 0)
		most = Min(most, model_length);
	tokenizer->max_text_tokens = most - tokenizer->prefix.count - tokenizer->suffix.count;
	tokenizer->keeps_end = strcmp(string_member(truncation, "direction", "Right"), "Left") == 0;
	if (tokenizer->max_text_tokens < 0)
		report_malformed("max_length");
}

Tokenizer *
tokenizer_parse(const char *json, size_t length, int model_length)
{
	Tokenizer *tokenizer = palloc0(sizeof(Tokenizer));
	const Reader reader = {tokenizer, CurrentMemoryContext};
	MemoryContext scratch =
		AllocSetContextCreate(reader.memory, "tokenizer.json", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(scratch);

	const char *text =
		pg_any_to_server(pnstrdup(json, length), (int) strnlen(json, length), PG_UTF8);
	Jsonb *document = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
	const JsonbValue root = {.type = jbvBinary,
							 .val.binary = {(int) (VARSIZE(document) - VARHDRSZ), &document->root}};

	read_model(&reader, member(&root, "model"));
	tokenizer->normalizer = read_normalizer(member(&root, "normalizer"));
	require_type("pre_tokenizer", string_member(member(&root, "pre_tokenizer"), "type", "null"),
				 "BertPreTokenizer");
	read_added_tokens(&reader, member(&root, "added_tokens"));
	read_post_processor(&reader, member(&root, "post_processor"));
	read_truncation(tokenizer, member(&root, "truncation"), model_length);
	tokenizer->pad_id = count_member(member(&root, "padding"), "pad_id", 0);
	MemoryContextSwitchTo(reader.memory);
	MemoryContextDelete(scratch);
	return tokenizer;
}
