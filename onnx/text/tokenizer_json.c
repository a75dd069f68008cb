/*
 * Reading a Hugging Face tokenizer.json, in version 1.0 or 2.0 of the format.
 *
 * What changes the ids and is not implemented is refused by name. The file's truncation is ignored,
 * since it is often not the model's.
 */
#include "onnx/text/tokenizer_json.h"

#include "onnx/text/json.h"

#include "miscadmin.h"

#include <math.h>

/* SentencePiece scores an unknown character this far below its rarest token. */
#define UNKNOWN_PENALTY 10

static __attribute__((noreturn)) void
report_malformed(const char *part)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_BINARY_REPRESENTATION), errmsg("could not load the tokenizer"),
			 errdetail("Its \"%s\" is missing or malformed.", part),
			 errhint("Pass the contents of a Hugging Face tokenizer.json.")));
}

static __attribute__((noreturn)) void
report_unsupported(const char *part, Piece kind)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		 errmsg("a tokenizer whose %s is %s is not supported", part,
				excerpt(kind.text, kind.length).text),
		 errhint("The WordPiece tokenizers of BERT and the Unigram ones of SentencePiece are. For "
				 "another, tokenize in the client and pass the ids to onnx_predict().")));
}

/* Values */

static Piece
piece_of(const char *string)
{
	return (Piece){string, strlen(string)};
}

static Piece
copy_piece(Piece piece)
{
	return (Piece){memcpy(palloc(piece.length), piece.text, piece.length), piece.length};
}

static const Json *
as_kind(const Json *value, JsonKind kind, const char *part)
{
	CHECK_FOR_INTERRUPTS();
	if (!json_is(value, kind))
		report_malformed(part);
	return value;
}

static Piece
as_string(const Json *value, const char *part)
{
	value = as_kind(value, KIND_STRING, part);
	return (Piece){value->text, (size_t) value->length};
}

/* An id or a length. */
static i32
as_count(const Json *value, const char *part)
{
	f64 number = as_kind(value, KIND_NUMBER, part)->number;

	if (number < 0 || number > INT32_MAX || number != (i32) number)
		report_malformed(part);
	return (i32) number;
}

/* The second item of a pair such as ["[CLS]", 101]. */
static const Json *
second_of_pair(const Json *pair, const char *part)
{
	if (as_kind(pair, KIND_ARRAY, part)->length != 2)
		report_malformed(part);
	return json_next(pair + 1);
}

static const Json *
array_member(const Json *object, const char *key)
{
	return as_kind(json_member(object, key), KIND_ARRAY, key);
}

static Piece
string_member(const Json *object, const char *key, const char *if_absent)
{
	const Json *value = json_member(object, key);

	return value == NULL && if_absent != NULL ? piece_of(if_absent) : as_string(value, key);
}

static i32
count_member(const Json *object, const char *key, i32 if_absent)
{
	const Json *value = json_member(object, key);

	return value != NULL ? as_count(value, key) : if_absent;
}

static bool
flag_member(const Json *object, const char *key, bool if_absent)
{
	const Json *value = json_member(object, key);

	if (value != NULL && value->kind != KIND_TRUE && value->kind != KIND_FALSE)
		report_malformed(key);
	return value != NULL ? value->kind == KIND_TRUE : if_absent;
}

static bool
has_type(const Json *component, const char *type)
{
	return json_equals(json_member(component, "type"), type);
}

static __attribute__((noreturn)) void
report_unsupported_type(const char *part, const Json *component)
{
	report_unsupported(part, string_member(component, "type", component == NULL ? "null" : NULL));
}

/* The model */

static void
read_word_piece(Subwords *subwords, const Json *model)
{
	const Json *tokens = as_kind(json_member(model, "vocab"), KIND_OBJECT, "vocab");
	Vocabulary *vocabulary = &subwords->vocabulary;

	vocabulary_start(vocabulary, tokens->length);
	FOR_EACH_KEY (token, tokens)
		vocabulary_add(vocabulary, as_string(token, "vocab"), as_count(token + 1, "vocab"));
	vocabulary_finish(vocabulary);
	subwords->continuation =
		vocabulary_prefix(vocabulary, string_member(model, "continuing_subword_prefix", "##"));
	subwords->max_word_characters = count_member(model, "max_input_chars_per_word", 100);
	subwords->unknown_id = vocabulary_find(vocabulary, string_member(model, "unk_token", "[UNK]"));
	if (subwords->unknown_id < 0)
		report_malformed("unk_token");
}

static void
read_unigram(Subwords *subwords, const Json *model)
{
	const Json *tokens = array_member(model, "vocab");
	f64 least = INFINITY;
	i32 id = 0;

	if (flag_member(model, "byte_fallback", false))
		report_unsupported("byte_fallback", piece_of("true"));
	subwords->unknown_id = as_count(json_member(model, "unk_id"), "unk_id");
	if (subwords->unknown_id >= tokens->length)
		report_malformed("unk_id");
	subwords->scores = palloc(sizeof(f64) * (size_t) tokens->length);
	vocabulary_start(&subwords->vocabulary, tokens->length);
	FOR_EACH_ITEM (token, tokens)
	{
		subwords->scores[id] =
			as_kind(second_of_pair(token, "vocab"), KIND_NUMBER, "vocab")->number;
		least = Min(least, subwords->scores[id]);
		vocabulary_add(&subwords->vocabulary, as_string(token + 1, "vocab"), id++);
	}
	vocabulary_finish(&subwords->vocabulary);
	subwords->unknown_score = least - UNKNOWN_PENALTY;
}

/* Early versions of the format left the type out. Only its members tell. */
static const char *
implied_model_type(const Json *model)
{
	if (json_member(model, "merges") != NULL)
		return "BPE";
	if (json_member(model, "max_input_chars_per_word") != NULL)
		return "WordPiece";
	return json_is(json_member(model, "vocab"), KIND_OBJECT) ? "WordLevel" : "Unigram";
}

static bool
piece_equals(Piece a, Piece b)
{
	return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Returns the first id that is free for an added token. */
static i32
read_model(Subwords *subwords, const Json *model)
{
	Piece type =
		string_member(as_kind(model, KIND_OBJECT, "model"), "type", implied_model_type(model));

	if (piece_equals(type, piece_of("WordPiece")))
	{
		read_word_piece(subwords, model);
		return subwords->vocabulary.count;
	}
	if (!piece_equals(type, piece_of("Unigram")))
		report_unsupported("model", type);
	read_unigram(subwords, model);
	return array_member(model, "vocab")->length;
}

/* The normalizer */

static void
add_step(Normalizer *normalizer, NormalizerStep step)
{
	if (normalizer->count == MAX_NORMALIZER_STEPS)
		report_unsupported("normalizer", piece_of("so long"));
	normalizer->steps[normalizer->count++] = step;
}

static BertOptions
read_bert_options(const Json *step)
{
	bool lowercases = flag_member(step, "lowercase", true);

	return (BertOptions){.cleans = flag_member(step, "clean_text", true),
						 .spaces_chinese = flag_member(step, "handle_chinese_chars", true),
						 .strips_accents = flag_member(step, "strip_accents", lowercases),
						 .lowercases = lowercases};
}

/*
 * The converters from SentencePiece write one regular expression, and only that one is known here.
 */
static Replacement
read_replacement(const Json *step)
{
	const Json *pattern = json_member(step, "pattern");
	const Json *regex = json_member(pattern, "Regex");
	Piece content = copy_piece(string_member(step, "content", NULL));

	if (regex == NULL)
	{
		Piece string = string_member(pattern, "String", NULL);

		if (string.length == 0)
			report_malformed("pattern");
		return (Replacement){copy_piece(string), content, false};
	}
	if (json_is(regex, KIND_OBJECT))
		regex = json_member(regex, "pattern");
	if (!json_equals(regex, " {2,}"))
		report_unsupported("normalizer's pattern", as_string(regex, "Regex"));
	return (Replacement){piece_of(" "), content, true};
}

static CharacterMap
read_character_map(const Json *step)
{
	CharacterMap map;

	if (!character_map_read(string_member(step, "precompiled_charsmap", NULL), &map))
		report_malformed("precompiled_charsmap");
	return map;
}

/* The depth of the JSON bounds the recursion. */
static void
read_normalizer(Normalizer *normalizer, const Json *step) /* NOLINT(misc-no-recursion) */
{
	if (has_type(step, "Sequence"))
	{
		const Json *steps = array_member(step, "normalizers");

		FOR_EACH_ITEM (item, steps)
			read_normalizer(normalizer, item);
	}
	else if (has_type(step, "BertNormalizer"))
		add_step(normalizer, (NormalizerStep){NORMALIZE_BERT, .bert = read_bert_options(step)});
	else if (has_type(step, "Lowercase"))
		add_step(normalizer, (NormalizerStep){NORMALIZE_BERT, .bert = {.lowercases = true}});
	else if (has_type(step, "Precompiled"))
		add_step(normalizer, (NormalizerStep){NORMALIZE_MAP, .map = read_character_map(step)});
	else if (has_type(step, "Replace"))
		add_step(normalizer,
				 (NormalizerStep){NORMALIZE_REPLACE, .replacement = read_replacement(step)});
	else if (has_type(step, "Strip"))
	{
		if (flag_member(step, "strip_left", true))
			add_step(normalizer, (NormalizerStep){.kind = NORMALIZE_STRIP_LEFT});
		if (flag_member(step, "strip_right", true))
			add_step(normalizer, (NormalizerStep){.kind = NORMALIZE_STRIP_RIGHT});
	}
	else if (step != NULL)
		report_unsupported_type("normalizer", step);
}

/* Words */

/* `scheme_key` names the member that says where a marker is put. */
static Metaspace
read_metaspace(const Json *component, const char *scheme_key, bool joins_white_space, bool splits)
{
	Piece marker = copy_piece(string_member(component, "replacement", NULL));
	Piece scheme =
		string_member(component, scheme_key,
					  flag_member(component, "add_prefix_space", true) ? "always" : "never");
	bool is_always = piece_equals(scheme, piece_of("always"));
	bool is_first = piece_equals(scheme, piece_of("first"));
	const char *after = marker.text;

	if (marker.length == 0 || is_white_space(read_character(&after, marker.text + marker.length)) ||
		after != marker.text + marker.length)
		report_malformed("replacement");
	if (!is_always && !is_first && !piece_equals(scheme, piece_of("never")))
		report_malformed(scheme_key);
	if (joins_white_space && !(is_always && splits))
		report_unsupported("Metaspace", piece_of("not at every word"));
	return (Metaspace){marker, joins_white_space, is_always || is_first, is_always, splits};
}

/* In version 2.0, Metaspace only writes the markers, and the pre-tokenizer splits before them. */
static Metaspace
read_piece_normalizer(const Json *component, const Json *splitter)
{
	if (!has_type(component, "Metaspace"))
		report_unsupported_type("piece_normalizer", component);

	Piece match = string_member(component, "whitespace_match", "only_space");
	bool joins_white_space = piece_equals(match, piece_of("any_unicode"));

	if (!joins_white_space && !piece_equals(match, piece_of("only_space")))
		report_malformed("whitespace_match");

	Metaspace metaspace = read_metaspace(component, "prepend", joins_white_space, splitter != NULL);

	if (splitter != NULL &&
		!(has_type(splitter, "Split") &&
		  json_equals(json_member(splitter, "behavior"), "MergedWithNext") &&
		  !flag_member(splitter, "invert", false) &&
		  piece_equals(string_member(json_member(splitter, "pattern"), "String", ""),
					   metaspace.marker)))
		report_unsupported_type("pre_tokenizer", splitter);
	return metaspace;
}

static Metaspace
read_pre_tokenizer(const Json *component)
{
	bool joins_white_space = false;

	if (has_type(component, "Sequence"))
	{
		const Json *steps = array_member(component, "pretokenizers");

		joins_white_space = steps->length == 2 && has_type(steps + 1, "WhitespaceSplit");
		if (joins_white_space)
			component = json_next(steps + 1);
		else if (steps->length == 1)
			component = steps + 1;
	}
	if (has_type(component, "Metaspace"))
		return read_metaspace(component, "prepend_scheme", joins_white_space,
							  flag_member(component, "split", true));
	if (!has_type(component, "BertPreTokenizer"))
		report_unsupported_type("pre_tokenizer", component);
	return (Metaspace){0};
}

/*
 * As in Hugging Face's tokenizers, the id in the file is ignored: a token has its id in the
 * vocabulary, or else the next free one.
 */
static void
read_added_tokens(Tokenizer *tokenizer, const Json *list, i32 free_id)
{
	static const Json none = {.kind = KIND_ARRAY};
	StringInfoData buffers[2];
	int index = 0;

	list = list != NULL ? as_kind(list, KIND_ARRAY, "added_tokens") : &none;
	tokenizer->added = palloc(sizeof(AddedToken) * (size_t) list->length);
	vocabulary_start(&tokenizer->raw_tokens, list->length);
	vocabulary_start(&tokenizer->normalized_tokens, list->length);
	initStringInfo(&buffers[0]);
	initStringInfo(&buffers[1]);
	FOR_EACH_ITEM (token, list)
	{
		Piece content = string_member(token, "content", NULL);
		i32 id = vocabulary_find(&tokenizer->subwords.vocabulary, content);

		tokenizer->added[index] =
			(AddedToken){id >= 0 ? id : free_id++, flag_member(token, "single_word", false),
						 flag_member(token, "lstrip", false), flag_member(token, "rstrip", false)};
		if (flag_member(token, "normalized", !flag_member(token, "special", false)))
			vocabulary_add(&tokenizer->normalized_tokens,
						   normalize(&tokenizer->normalizer, content, buffers), index++);
		else
			vocabulary_add(&tokenizer->raw_tokens, content, index++);
	}
	vocabulary_finish(&tokenizer->raw_tokens);
	vocabulary_finish(&tokenizer->normalized_tokens);
	pfree(buffers[0].data);
	pfree(buffers[1].data);
}

/* Special tokens */

static void
add_part(Template *template, TemplatePart part)
{
	if (template->count == MAX_TEMPLATE_PARTS)
		report_malformed("post_processor");
	template->parts[template->count++] = part;
}

/* Version 2.0 has a special token's ids in the template. Version 1.0 names it there. */
static const Json *
special_ids(const Json *processor, const Json *part)
{
	const Json *special = json_member(part, "SpecialToken");
	const Json *definition = special == NULL ? part : NULL;

	if (special != NULL)
	{
		Piece name = string_member(special, "id", NULL);
		const Json *definitions =
			as_kind(json_member(processor, "special_tokens"), KIND_OBJECT, "special_tokens");

		FOR_EACH_KEY (key, definitions)
			if (piece_equals(as_string(key, "special_tokens"), name))
				definition = key + 1;
	}
	return array_member(definition, "ids");
}

/* The template stays empty unless it has the place of each text once. */
static void
read_template(Template *template, const Json *processor, const Json *parts, int text_count)
{
	int places[2] = {0};

	FOR_EACH_ITEM (part, parts)
	{
		const Json *sequence = json_member(part, "Sequence");
		const Json *special = json_member(part, "SpecialToken");
		const Json *name =
			sequence != NULL ? json_member(sequence, "id") : json_member(part, "seq");
		i32 type = count_member(sequence != NULL  ? sequence
								: special != NULL ? special
												  : part,
								"type_id", 0);

		if (name != NULL)
		{
			int text = json_equals(name, "B") ? 1 : 0;

			places[text]++;
			add_part(template, (TemplatePart){text, 0, type});
			continue;
		}

		const Json *ids = special_ids(processor, part);

		FOR_EACH_ITEM (id, ids)
			add_part(template, (TemplatePart){-1, as_count(id, "ids"), type});
	}
	if (places[0] != 1 || places[1] != text_count - 1)
		template->count = 0;
}

/* RoBERTa has two separators between a pair, and one type of token. */
static void
read_bert_templates(Template *templates, const Json *processor, bool is_roberta)
{
	i32 cls = as_count(second_of_pair(json_member(processor, "cls"), "cls"), "cls");
	i32 sep = as_count(second_of_pair(json_member(processor, "sep"), "sep"), "sep");

	templates[0] = templates[1] = (Template){3, {{-1, cls, 0}, {0, 0, 0}, {-1, sep, 0}}};
	if (is_roberta)
		add_part(&templates[1], (TemplatePart){-1, sep, 0});
	add_part(&templates[1], (TemplatePart){1, 0, !is_roberta});
	add_part(&templates[1], (TemplatePart){-1, sep, !is_roberta});
}

static void
read_post_processor(Template *templates, const Json *processor)
{
	if (processor == NULL)
	{
		templates[0] = (Template){1, {{0, 0, 0}}};
		templates[1] = (Template){2, {{0, 0, 0}, {1, 0, 1}}};
	}
	else if (has_type(processor, "BertProcessing") || has_type(processor, "RobertaProcessing"))
		read_bert_templates(templates, processor, has_type(processor, "RobertaProcessing"));
	else if (has_type(processor, "TemplateProcessing"))
	{
		read_template(&templates[0], processor, array_member(processor, "single"), 1);
		if (templates[0].count == 0)
			report_malformed("single");
		if (json_member(processor, "pair") != NULL)
			read_template(&templates[1], processor, array_member(processor, "pair"), 2);
	}
	else
		report_unsupported_type("post_processor", processor);
}

Tokenizer *
tokenizer_parse(const char *json, size_t length, int model_length)
{
	Tokenizer *tokenizer = palloc0(sizeof(Tokenizer));
	JsonDocument document = json_parse((Piece){json, length});
	const Json *root = document.root;
	const Json *piece_normalizer = json_member(root, "piece_normalizer");
	const Json *pre_tokenizer = json_member(root, "pre_tokenizer");
	i32 free_id = read_model(&tokenizer->subwords, json_member(root, "model"));

	read_normalizer(&tokenizer->normalizer, json_member(root, "normalizer"));
	tokenizer->metaspace = piece_normalizer != NULL
							   ? read_piece_normalizer(piece_normalizer, pre_tokenizer)
							   : read_pre_tokenizer(pre_tokenizer);
	read_added_tokens(tokenizer, json_member(root, "added_tokens"), free_id);
	read_post_processor(tokenizer->templates, json_member(root, "post_processor"));
	tokenizer->pad_id = count_member(json_member(root, "padding"), "pad_id", 0);
	if (model_length >= 0 && model_length < INT32_MAX)
	{
		tokenizer->length_taken = model_length;
		tokenizer->length_refused = model_length + 1;
	}
	json_free(document);
	return tokenizer;
}
