/* Running a model on texts, or on pairs of texts: for one call, and for a batch. */
#include "onnx/functions/encoder.h"

#include "onnx/text/utf8.h"

#include "core/base/convert.h"

#include "access/detoast.h"
#include "port/pg_bitutils.h"

/* Texts share a run up to this many tokens. More would only push its tensors out of the cache. */
#define RUN_TOKENS 1024
/* A longer text is left to its own call, since tokenizing it may exceed a limit. */
#define MAX_BATCHED_TEXT ((size_t) 1 << 20)

/* The names that Hugging Face's exporters give to an encoder's inputs. */
static const char *const role_names[ROLE_COUNT] = {"input_ids", "attention_mask", "token_type_ids",
												   "position_ids"};

static int
cut_length(const BoundModel *bound)
{
	return bound->max_tokens > 0 ? bound->max_tokens : INT32_MAX;
}

/* The length that the inputs must have on an axis, or -1 if it is free. */
static int
fixed_length(const BoundModel *bound, int axis)
{
	const Shape *shape = &bound->model->session.inputs[0].shape;

	return shape->rank == 2 ? shape->lengths[axis] : -1;
}

bool
need_tokenizer(Context *cx, const BoundModel *bound, int text_count)
{
	const Tokenizer *tokenizer = bound->model->tokenizer;

	if (tokenizer == NULL)
	{
		error_set(cx, STATUS_PARAMETER, "the model has no tokenizer");
		return FAIL_HINT(cx, "Give onnx_import() the contents of its tokenizer.json.");
	}
	if (tokenizer->templates[text_count - 1].count == 0)
		return FAIL(cx, STATUS_PARAMETER,
					"the model's tokenizer has no template for a pair of texts");
	if (cut_length(bound) < special_token_count(tokenizer, text_count))
	{
		error_set(cx, STATUS_PARAMETER,
				  "the model's max_tokens is %d, but it has %d special tokens", bound->max_tokens,
				  special_token_count(tokenizer, text_count));
		return FAIL_HINT(cx, "Import it with a larger max_tokens.");
	}
	return true;
}

Piece
piece_of_datum(Datum datum)
{
	const text *source = DatumGetTextPP(datum);
	Piece piece = {.length = VARSIZE_ANY_EXHDR(source)};

	piece.text = to_utf8(VARDATA_ANY(source), &piece.length);
	return piece;
}

Tokens
tokenize_arguments(const BoundModel *bound, FunctionCallInfo fcinfo, int text_count)
{
	Piece texts[2];

	for (int i = 0; i < text_count; i++)
		texts[i] = piece_of_datum(PG_GETARG_DATUM(1 + i));
	return tokenize(bound->model->tokenizer, texts, text_count, cut_length(bound));
}

static bool
assign_roles(Context *cx, Encoder *encoder)
{
	const Session *session = encoder->session;

	for (int i = 0; i < session->input_count; i++)
	{
		const Port *port = &session->inputs[i];
		Role role = ROLE_IDS;

		while (role < ROLE_COUNT && session->input_count > 1 &&
			   strcmp(port->name, role_names[role]) != 0)
			role++;
		if (role == ROLE_COUNT || i >= ROLE_COUNT ||
			(port->shape.rank != 2 && port->shape.rank != 0))
		{
			error_set(cx, STATUS_DATA, "input \"%s\" of the model cannot be made from text",
					  PORT_NAME(port));
			return FAIL_HINT(cx, "An encoder takes input_ids, and may take attention_mask, "
								 "token_type_ids and position_ids, each of shape (texts, tokens).");
		}
		encoder->roles[i] = role;
	}
	return true;
}

static bool
start_encoder(Context *cx, const TextTask *task, const BoundModel *bound, Encoder *encoder)
{
	Session *session = &bound->model->session;

	*encoder = (Encoder){
		.task = task, .bound = *bound, .session = session, .tokenizer = bound->model->tokenizer};
	TRY(need_tokenizer(cx, bound, task->text_count) && assign_roles(cx, encoder));
	for (const Port *port = session->outputs; port < session->outputs + session->output_count;
		 port++)
		if (port->dtype != DT_NONE && dtype_is_float(port->dtype) &&
			(encoder->output == NULL || strcmp(port->name, task->output_name) == 0))
			encoder->output = port;
	return encoder->output != NULL ||
		   FAIL(cx, STATUS_PARAMETER, "the model has no floating-point output");
}

static i64
input_value(const Encoder *encoder, Role role, const Tokens *tokens, int position)
{
	bool is_padding = position >= tokens->count;

	switch (role)
	{
		case ROLE_IDS:
			return is_padding ? encoder->tokenizer->pad_id : tokens->ids[position];
		case ROLE_MASK:
			return !is_padding;
		case ROLE_POSITIONS:
			return position;
		default:
			return is_padding ? 0 : tokens->types[position];
	}
}

static bool
make_input(Context *cx, const Encoder *encoder, int input, const Sentence *sentences,
		   const Shape *shape, Tensor *result)
{
	TRY(tensor_new(cx, DT_i64, shape, result));

	i64 *value = result->data;

	for (int row = 0; row < shape->lengths[0]; row++)
		for (int position = 0; position < shape->lengths[1]; position++)
			*value++ =
				input_value(encoder, encoder->roles[input], &sentences[row].tokens, position);
	return tensor_convert(cx, result, encoder->session->inputs[input].dtype, CAST_ASSIGN, result);
}

static int
padded_length(const Encoder *encoder, const Sentence *sentence)
{
	return Max(sentence->tokens.count, fixed_length(&encoder->bound, 1));
}

/* The sentences must have one padded length. */
static bool
run_model(Context *cx, const Encoder *encoder, const Sentence *sentences, int count, Tensor *output)
{
	Shape shape = {2, {count, padded_length(encoder, sentences)}};
	Tensor inputs[ROLE_COUNT];

	for (int i = 0; i < encoder->session->input_count; i++)
		TRY(make_input(cx, encoder, i, sentences, &shape, &inputs[i]));
	return session_run(cx, encoder->session, inputs, encoder->output, output);
}

static bool
encode_sentences(Context *cx, const Encoder *encoder, Sentence *sentences, int count)
{
	Tensor output;

	return run_model(cx, encoder, sentences, count, &output) &&
		   encoder->task->read_output(cx, encoder, &output, padded_length(encoder, sentences),
									  sentences, count);
}

/* The longest text */

/* Runs the model on so many unknown tokens. STATUS_NONE if that works. */
static Status
try_length(const Encoder *encoder, int length)
{
	BEGIN_ONNX_CALL(cx);
	Sentence trial = {.tokens = {length, NULL, NULL}};
	Tensor output;

	if (ALLOCATE(cx, trial.tokens.ids, length) && ALLOCATE(cx, trial.tokens.types, length))
	{
		for (int i = 0; i < length; i++)
		{
			trial.tokens.ids[i] = encoder->tokenizer->subwords.unknown_id;
			trial.tokens.types[i] = 0;
		}
		run_model(cx, encoder, &trial, 1, &output);
	}
	raise_if_interrupted(cx);
	context_release(cx, 0);
	return cx->error.status;
}

/*
 * Finds the greatest length that the model takes, if that is less than `wanted`.
 *
 * An ONNX file does not say how many positions a model has, so this is found by trial. A run that
 * is too long fails at once, at the table of positions, and one that succeeds is costly. So the
 * length doubles until it fails, and the next trial is just past the last success: most limits are
 * powers of two. A trial that runs out of memory tells nothing, and its status ends the search.
 */
static Status
search_for_limit(const Encoder *encoder, int wanted)
{
	Tokenizer *tokenizer = encoder->tokenizer;
	int taken = tokenizer->length_taken;
	int refused = tokenizer->length_refused;
	bool has_stepped = false;

	for (i64 length = taken; taken < wanted && refused != taken + 1;)
	{
		if (refused == 0)
			length = Min((i64) pg_nextpower2_64((uint64) length + 1), wanted);
		else
			length = has_stepped ? taken + (refused - taken) / 2 : taken + 1;
		has_stepped = refused != 0;

		Status status = try_length(encoder, (int) length);

		if (status == STATUS_NONE)
			taken = (int) length;
		/* A model may also have a least length. */
		else if (status != STATUS_DATA || (taken == 0 && length == wanted))
			return status;
		else if (taken > 0)
			refused = (int) length;
	}
	tokenizer->length_taken = taken;
	tokenizer->length_refused = refused;
	return STATUS_NONE;
}

static bool
is_too_long(const Encoder *encoder, int length)
{
	return encoder->tokenizer->length_refused > 0 && length >= encoder->tokenizer->length_refused;
}

bool
find_token_limit(Context *cx, const BoundModel *bound, int usual, int *limit)
{
	static const TextTask any = {.text_count = 1, .output_name = ""};
	int fixed = fixed_length(bound, 1);
	Encoder encoder;

	*limit = Min(cut_length(bound), fixed >= 0 ? fixed : INT32_MAX);
	if (bound->max_tokens > 0 || fixed >= 0)
		return true;
	TRY(start_encoder(cx, &any, bound, &encoder));

	Status status = search_for_limit(&encoder, usual);

	*limit = Min(usual, encoder.tokenizer->length_taken);
	if (status == STATUS_NONE)
		return true;
	error_set(cx, status, "could not find how many tokens the model takes");
	return FAIL_HINT(cx, "Import it with max_tokens.");
}

static __attribute__((noreturn)) void
report_too_long(const Encoder *encoder, int length)
{
	int most = encoder->tokenizer->length_taken;

	ereport(
		ERROR,
		(errcode(ERRCODE_STRING_DATA_RIGHT_TRUNCATION), errmsg("text is too long for the model"),
		 errdetail("It has %d tokens, and the model takes %d.", length, most),
		 errhint(
			 "Split it with onnx_chunks(), or import the model with max_tokens => %d to cut it.",
			 most)));
}

Datum
encode_row(Context *cx, const TextTask *task, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	Encoder encoder;
	Tensor output;

	CHECK(start_encoder(cx, task, bound, &encoder));

	Sentence sentence = {.tokens = tokenize_arguments(bound, fcinfo, task->text_count)};
	int length = padded_length(&encoder, &sentence);

	if (is_too_long(&encoder, length))
		report_too_long(&encoder, length);
	if (!run_model(cx, &encoder, &sentence, 1, &output))
	{
		raise_if_interrupted(cx);
		search_for_limit(&encoder, length);
		if (is_too_long(&encoder, length))
			report_too_long(&encoder, length);
		raise_error(cx);
	}
	CHECK(task->read_output(cx, &encoder, &output, length, &sentence, 1));
	return sentence.result;
}

/* Batches */

/* False for the texts whose tokenizing could raise an error. */
static bool
tokenize_row(const Encoder *encoder, const Batch *batch, int row, Tokens *tokens)
{
	int text_count = encoder->task->text_count;
	text *copies[2] = {0};
	Piece texts[2];
	bool is_safe = true;

	for (int i = 0; i < text_count; i++)
		TRY(toast_raw_datum_size(batch_argument(batch, 1 + i, row).value) <= MAX_BATCHED_TEXT);
	for (int i = 0; i < text_count; i++)
	{
		Datum value = batch_argument(batch, 1 + i, row).value;
		text *source = DatumGetTextPP(value);

		copies[i] = PointerGetDatum(source) != value ? source : NULL;
		texts[i] = (Piece){VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source)};
		is_safe &= needs_no_conversion(texts[i].text, texts[i].length);
	}
	if (is_safe)
		*tokens = tokenize(encoder->tokenizer, texts, text_count, cut_length(&encoder->bound));
	for (int i = 0; i < text_count; i++)
		if (copies[i] != NULL)
			pfree(copies[i]);
	return is_safe;
}

/* Returns how many rows it tokenized. */
static int
tokenize_group(const Encoder *encoder, const RowGroup *group, Sentence *sentences)
{
	int count = 0;

	for (int i = 0; i < group->count && group_has_memory(group); i++)
	{
		Tokens tokens;

		if (!tokenize_row(encoder, group->batch, group->rows[i], &tokens))
			continue;
		*group->bytes_used += 4 * sizeof(i32) * (size_t) tokens.count;
		if (!is_too_long(encoder, tokens.count))
			sentences[count++] = (Sentence){.position = group->rows[i], .tokens = tokens};
	}
	return count;
}

static int
compare_lengths(const void *a, const void *b)
{
	const Sentence *left = a;
	const Sentence *right = b;

	return left->tokens.count != right->tokens.count ? left->tokens.count - right->tokens.count
													 : left->position - right->position;
}

/*
 * How many of these sentences, which are sorted by length, make the next run. None is padded for
 * the sake of another, since a model that takes a mask may still pool over the padding.
 */
static int
run_length(const Encoder *encoder, const Sentence *sentences, int count)
{
	int length = padded_length(encoder, &sentences[0]);
	int taken = 1;

	while (taken < count && padded_length(encoder, &sentences[taken]) == length &&
		   (i64) length * (taken + 1) <= RUN_TOKENS)
		taken++;
	return taken;
}

bool
encode_group(const TextTask *task, const RowGroup *group)
{
	BEGIN_ONNX_CALL(cx);
	Encoder encoder;

	TRY(start_encoder(cx, task, &group->bound, &encoder) && fixed_length(&group->bound, 0) == -1);

	Sentence *sentences = palloc(sizeof(Sentence) * (size_t) group->count);
	int total = tokenize_group(&encoder, group, sentences);

	qsort(sentences, (size_t) total, sizeof(Sentence), compare_lengths);
	for (int first = 0, count = 0; first < total && group_has_memory(group); first += count)
	{
		count = run_length(&encoder, &sentences[first], total - first);
		if (encode_sentences(cx, &encoder, &sentences[first], count))
			for (int i = first; i < first + count; i++)
				group_set_result(group, sentences[i].position, sentences[i].result);
		else
			raise_if_interrupted(cx);
		context_release(cx, 0);
	}
	return true;
}
