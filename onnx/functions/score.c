/* onnx_score(): a cross-encoder's score for a pair of texts. */
#include "onnx/functions/encoder.h"

#include "core/base/convert.h"

/* A call site remembers results as varlenas, so a score is one until it is returned. */
typedef struct StoredScore
{
	int32 header;
	f64 score;
} StoredScore;

static Datum
score_of(Datum stored)
{
	return Float8GetDatum(((const StoredScore *) DatumGetPointer(stored))->score);
}

static bool
read_scores(Context *cx, const Encoder *encoder, const Tensor *output, int length,
			Sentence *sentences, int count)
{
	Tensor scores;

	if (output->count != (size_t) count || output->shape.rank > 2)
	{
		error_set(cx, STATUS_PARAMETER, "the model does not give one score for a pair of texts");
		error_detail(cx, "Its output \"%s\" has shape %s.", PORT_NAME(encoder->output),
					 shape_text(&output->shape).text);
		return FAIL_HINT(cx, "onnx_score() is for a cross-encoder with one label. With an "
							 "embedding model, compare the results of onnx_embed().");
	}
	TRY(tensor_convert(cx, output, DT_f64, CAST_ROUND, &scores));
	for (int row = 0; row < count; row++)
	{
		StoredScore *stored = palloc0(sizeof(StoredScore));

		SET_VARSIZE(stored, sizeof(StoredScore));
		stored->score = ((const f64 *) scores.data)[row];
		sentences[row].result = PointerGetDatum(stored);
	}
	return true;
}

static const TextTask task = {2, "logits", read_scores};

static Datum
score_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	return encode_row(cx, &task, bound, fcinfo);
}

ENTRY_POINT(tensor_onnx_score)
{
	return score_of(site_call(fcinfo, score_row));
}

static bool
score_group(const RowGroup *group)
{
	return encode_group(&task, group);
}

BATCH_ENTRY_POINT(tensor_onnx_score)
{
	rows_compute(batch, 1, score_group);
	for (int row = 0; row < batch->rows; row++)
		if (batch->is_done[row] && !batch->results[row].isnull)
			batch->results[row].value = score_of(batch->results[row].value);
}
