/* onnx_tokenize() and onnx_embed(). */
#include "onnx/functions/encoder.h"

#include "core/base/convert.h"

#include <math.h>

static Datum
tokenize_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	Tensor result;

	CHECK(need_tokenizer(cx, bound, 1));

	Tokens tokens = tokenize_arguments(bound, fcinfo, 1);

	CHECK(tensor_new(cx, DT_i64, &(Shape){1, {tokens.count}}, &result));
	CHECK(convert_elements(cx, result.data, DT_i64, tokens.ids, DT_i32, result.count, CAST_ASSIGN));
	return tensor_datum(cx, &result);
}

ENTRY_POINT(tensor_onnx_tokenize)
{
	return site_call(fcinfo, tokenize_row);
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

/* One number for a text is a score, and so are the logits of a classifier. */
static bool
check_embeddings(Context *cx, const Port *port, const Shape *shape, int length, int count)
{
	if (shape->rank == 1 ||
		(shape->rank == 2 && (shape->lengths[1] == 1 || strcmp(port->name, "logits") == 0)))
	{
		error_set(cx, STATUS_PARAMETER, "the model gives scores, not embeddings");
		error_detail(cx, "Its output \"%s\" has shape %s.", PORT_NAME(port),
					 shape_text(shape).text);
		return FAIL_HINT(cx, "Run a cross-encoder with onnx_score(name, first, second).");
	}
	if (!(shape->rank == 2 || (shape->rank == 3 && shape->lengths[1] == length)) ||
		shape->lengths[0] != count)
		return FAIL(cx, STATUS_DATA,
					"output \"%s\" has shape %s, not (texts, tokens, width) or (texts, width)",
					PORT_NAME(port), shape_text(shape).text);
	return true;
}

/* An output without an axis of tokens is already pooled. */
static bool
read_embeddings(Context *cx, const Encoder *encoder, const Tensor *output, int length,
				Sentence *sentences, int count)
{
	const Shape *shape = &output->shape;
	Tensor vectors;

	TRY(check_embeddings(cx, encoder->output, shape, length, count));
	TRY(tensor_convert(cx, output, DT_f32, CAST_ROUND, &vectors));
	for (int row = 0; row < count; row++)
	{
		int tokens = sentences[row].tokens.count;
		int pooled = shape->rank == 2						 ? 1
					 : encoder->bound.pooling == POOLING_CLS ? Min(tokens, 1)
															 : tokens;

		TRY(pool(cx, tensor_at(&vectors, (size_t) row * shape_span(shape, 1, shape->rank)),
				 (size_t) pooled, shape->lengths[shape->rank - 1], &sentences[row].result));
	}
	return true;
}

/* sentence-transformers exports its own pooling, and any layers after it, under this name. */
static const TextTask task = {1, "sentence_embedding", read_embeddings};

static Datum
embed_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	return encode_row(cx, &task, bound, fcinfo);
}

ENTRY_POINT(tensor_onnx_embed)
{
	return site_call(fcinfo, embed_row);
}

static bool
embed_group(const RowGroup *group)
{
	return encode_group(&task, group);
}

BATCH_ENTRY_POINT(tensor_onnx_embed)
{
	rows_compute(batch, 1, embed_group);
}
