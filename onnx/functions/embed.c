/* Running a model on text: onnx_tokenize() and onnx_embed(). */
#include "onnx/functions/rows.h"
#include "onnx/text/utf8.h"

#include "core/base/convert.h"

#include "access/detoast.h"

#include <math.h>

/* Texts share a run up to this many tokens. More would only push its tensors out of the cache. */
#define RUN_TOKENS 1024
/* A run may be padded by one token in this many. */
#define TOKENS_PER_PAD 32
/* A longer text is left to its own call, since tokenizing it may exceed a limit. */
#define MAX_BATCHED_TEXT ((size_t) 1 << 20)

typedef enum Role
{
	ROLE_IDS,
	ROLE_MASK,
	ROLE_TYPES,
	ROLE_POSITIONS,
	ROLE_COUNT
} Role;

/* The names that Hugging Face's exporters give to an encoder's inputs. */
static const char *const role_names[ROLE_COUNT] = {"input_ids", "attention_mask", "token_type_ids",
												   "position_ids"};

typedef struct Encoder
{
	Session *session;
	const Tokenizer *tokenizer;
	Pooling pooling;
	const Port *output;
	/* The role of each input. */
	Role roles[ROLE_COUNT];
	bool has_mask;
	/* The shape that the inputs must have; a length of -1 is free. */
	int fixed_rows;
	int fixed_tokens;
} Encoder;

typedef struct Sentence
{
	int position;
	Tokens tokens;
	Datum result;
} Sentence;

static bool
need_tokenizer(Context *cx, const Model *model)
{
	if (model->tokenizer != NULL)
		return true;
	error_set(cx, STATUS_PARAMETER, "the model has no tokenizer");
	return FAIL_HINT(cx, "Give onnx_import() the contents of its tokenizer.json.");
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
		encoder->has_mask |= role == ROLE_MASK;
	}
	return true;
}

static bool
start_encoder(Context *cx, const BoundModel *bound, Encoder *encoder)
{
	Session *session = &bound->model->session;
	const Shape *shape = &session->inputs[0].shape;

	*encoder = (Encoder){.session = session,
						 .tokenizer = bound->model->tokenizer,
						 .pooling = bound->pooling,
						 .fixed_rows = shape->rank == 2 ? shape->lengths[0] : -1,
						 .fixed_tokens = shape->rank == 2 ? shape->lengths[1] : -1};
	TRY(need_tokenizer(cx, bound->model) && assign_roles(cx, encoder));
	for (int i = 0; i < session->output_count && encoder->output == NULL; i++)
		if (session->outputs[i].dtype != DT_NONE && dtype_is_float(session->outputs[i].dtype))
			encoder->output = &session->outputs[i];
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
			return 0;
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

/* The mean of `count` vectors, scaled to norm 1. A vector of zeros stays as it is. */
static bool
pool(Context *cx, const f32 *vectors, size_t count, i32 width, Datum *result)
{
	f64 *sums = NULL;
	f64 squares = 0;
	Tensor embedding;

	TRY(ALLOCATE(cx, sums, width));
	memset(sums, 0, sizeof(f64) * (size_t) width);
	for (size_t token = 0; token < count; token++, vectors += width)
		for (i32 i = 0; i < width; i++)
			sums[i] += vectors[i];
	for (i32 i = 0; i < width; i++)
		squares += sums[i] * sums[i];

	f64 scale = squares == 0 ? 0 : 1 / sqrt(squares);

	TRY(tensor_new(cx, DT_f32, &(Shape){1, {width}}, &embedding));
	for (i32 i = 0; i < width; i++)
		((f32 *) embedding.data)[i] = (f32) (sums[i] * scale);
	context_drop(cx, sums);
	*result = tensor_datum(cx, &embedding);
	return true;
}

/* The last sentence must be the longest. An output without an axis of tokens is already pooled. */
static bool
embed_sentences(Context *cx, const Encoder *encoder, Sentence *sentences, int count)
{
	int tokens = Max(sentences[count - 1].tokens.count, encoder->fixed_tokens);
	Tensor inputs[ROLE_COUNT];
	Tensor output;

	for (int i = 0; i < encoder->session->input_count; i++)
		TRY(make_input(cx, encoder, i, sentences, &(Shape){2, {count, tokens}}, &inputs[i]));
	TRY(session_run(cx, encoder->session, inputs, encoder->output, &output));
	TRY(tensor_convert(cx, &output, DT_f32, CAST_ROUND, &output));

	const Shape *shape = &output.shape;
	bool is_pooled = shape->rank == 2;

	if (!(is_pooled || (shape->rank == 3 && shape->lengths[1] == tokens)) ||
		shape->lengths[0] != count)
		return FAIL(cx, STATUS_DATA,
					"output \"%s\" has shape %s, not (texts, tokens, width) or (texts, width)",
					PORT_NAME(encoder->output), shape_text(shape).text);
	for (int row = 0; row < count; row++)
	{
		int length = sentences[row].tokens.count;
		int pooled = is_pooled ? 1 : encoder->pooling == POOLING_CLS ? Min(length, 1) : length;

		TRY(pool(cx, tensor_at(&output, (size_t) row * shape_span(shape, 1, shape->rank)),
				 (size_t) pooled, shape->lengths[shape->rank - 1], &sentences[row].result));
	}
	return true;
}

static Tokens
tokenize_datum(const Tokenizer *tokenizer, Datum datum)
{
	const text *source = DatumGetTextPP(datum);
	size_t length = VARSIZE_ANY_EXHDR(source);
	const char *string = to_utf8(VARDATA_ANY(source), &length);

	return tokenize(tokenizer, string, length);
}

static Datum
tokenize_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	Tensor result;

	CHECK(need_tokenizer(cx, bound->model));

	Tokens tokens = tokenize_datum(bound->model->tokenizer, PG_GETARG_DATUM(1));

	CHECK(tensor_new(cx, DT_i64, &(Shape){1, {tokens.count}}, &result));
	CHECK(convert_elements(cx, result.data, DT_i64, tokens.ids, DT_i32, result.count, CAST_ASSIGN));
	return tensor_datum(cx, &result);
}

ENTRY_POINT(tensor_onnx_tokenize)
{
	return site_call(fcinfo, tokenize_row);
}

static Datum
embed_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	Encoder encoder;

	CHECK(start_encoder(cx, bound, &encoder));

	Sentence sentence = {.tokens = tokenize_datum(encoder.tokenizer, PG_GETARG_DATUM(1))};

	CHECK(embed_sentences(cx, &encoder, &sentence, 1));
	return sentence.result;
}

ENTRY_POINT(tensor_onnx_embed)
{
	return site_call(fcinfo, embed_row);
}

/* Batches */

/* Returns how many it tokenized. It leaves out the texts for which that could raise an error. */
static int
tokenize_group(const RowGroup *group, const Tokenizer *tokenizer, Sentence *sentences)
{
	int count = 0;

	for (int i = 0; i < group->count && group_has_memory(group); i++)
	{
		Datum value = batch_argument(group->batch, 1, group->rows[i]).value;

		if (toast_raw_datum_size(value) > MAX_BATCHED_TEXT)
			continue;

		text *source = DatumGetTextPP(value);

		if (needs_no_conversion(VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source)))
		{
			Tokens tokens = tokenize(tokenizer, VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source));

			sentences[count++] = (Sentence){.position = group->rows[i], .tokens = tokens};
			*group->bytes_used += 2 * sizeof(i32) * (size_t) tokens.count;
		}
		if (PointerGetDatum(source) != value)
			pfree(source);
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

/* How many of these sentences, which are sorted by length, make the next run. */
static int
run_length(const Encoder *encoder, const Sentence *sentences, int count)
{
	i64 real = Max(sentences[0].tokens.count, encoder->fixed_tokens);
	int taken = 1;

	for (; taken < count; taken++)
	{
		i64 length = Max(sentences[taken].tokens.count, encoder->fixed_tokens);
		i64 padded = length * (taken + 1);

		real += length;
		if (padded > RUN_TOKENS ||
			padded - real > (encoder->has_mask ? padded / TOKENS_PER_PAD : 0))
			break;
	}
	return taken;
}

static bool
embed_group(const RowGroup *group)
{
	BEGIN_ONNX_CALL(cx);
	Encoder encoder;

	TRY(start_encoder(cx, &group->bound, &encoder) && encoder.fixed_rows == -1);

	Sentence *sentences = palloc(sizeof(Sentence) * (size_t) group->count);
	int total = tokenize_group(group, encoder.tokenizer, sentences);

	qsort(sentences, (size_t) total, sizeof(Sentence), compare_lengths);
	for (int first = 0, count = 0; first < total && group_has_memory(group); first += count)
	{
		count = run_length(&encoder, &sentences[first], total - first);
		if (embed_sentences(cx, &encoder, &sentences[first], count))
			for (int i = first; i < first + count; i++)
				group_set_result(group, sentences[i].position, sentences[i].result);
		else
			raise_if_interrupted(cx);
		context_release(cx, 0);
	}
	return true;
}

BATCH_ENTRY_POINT(tensor_onnx_embed)
{
	rows_compute(batch, 1, embed_group);
}
