/*
 * MaxSim: the sum, over the query's rows, of the best similarity with a row of the document.
 *
 * A float32 product shows which rows of the document could be the best for each row of the query.
 * Only those are measured in float64, so the score has the bits that measuring every pair gives.
 */
#include "core/ops/distance/maxsim.h"

#include "core/ops/distance/pairwise.h"
#include "core/ops/distance/product_error.h"
#include "kernels/cache_line.h"
#include "kernels/products.h"

/* This many rows of the query are taken together. It is a whole number of panels at every level. */
#define GROUP_ROWS ((size_t) 64)
/* A block of the document has no more rows or elements than this. */
#define BLOCK_ROWS ((size_t) 192)
#define BLOCK_ELEMENTS ((size_t) 1 << 18)
/* With fewer rows on either side, it is quicker to measure every pair. */
#define FEWEST_QUERY_ROWS 4
#define FEWEST_DOCUMENT_ROWS 6

typedef struct Matching
{
	Measurement measurement;
	const Tensor *query;
	const Tensor *document;

	/* The group of the query's rows at hand, and the best similarity of each so far. */
	size_t first;
	size_t count;
	f64 best[GROUP_ROWS];

	/* The rest is for the product. `panels` is NULL if there is none. */
	size_t block_rows;
	f32 *panels;
	f32 *products;
	/* Room for a group or a block in float32; NULL if both are of that dtype already. */
	f32 *converted;
	/* The sum of the magnitudes in each row of the group. */
	f32 norms[GROUP_ROWS];
} Matching;

static inline f64
better(f64 best, f64 similarity)
{
	return similarity > best || isnan(similarity) ? similarity : best;
}

/* Measures the group against the document's rows in [start, end). */
static bool
match_every_pair(Matching *matching, size_t start, size_t end)
{
	const Measurement *measurement = &matching->measurement;
	f64 sign = measurement->metric == METRIC_HAMMING ? -1 : 1;
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(CACHE_LINE)));
	f64 measured[ROWS_PER_STEP];

	for (size_t i = 0; i < matching->count; i++)
	{
		Vector query = query_for_rows(measurement, row_of(matching->query, matching->first + i),
									  matching->document->dtype, buffer);
		f64 best = matching->best[i];

		for (size_t row = start; row < end; row += ROWS_PER_STEP)
		{
			size_t count = LESSER(ROWS_PER_STEP, end - row);

			TRY(measure_rows(measurement, row_of(matching->document, row), count, query, 0,
							 measured));
			for (size_t j = 0; j < count; j++)
				best = better(best, sign * measured[j]);
		}
		matching->best[i] = best;
	}
	return true;
}

static bool
allocate_for_product(Context *cx, Matching *matching)
{
	size_t length = matching->measurement.length;
	size_t panel = cx->host->kernels->products->panel_bytes / sizeof(f32);
	size_t group_rows = LESSER(GROUP_ROWS, row_count_of(matching->query));
	size_t panel_elements = (group_rows + panel - 1) / panel * panel * length;
	void *block = NULL;

	matching->block_rows =
		LESSER(LESSER(BLOCK_ROWS, BLOCK_ELEMENTS / length), row_count_of(matching->document));
	block = context_allocate(cx, CACHE_LINE + (panel_elements + matching->block_rows * group_rows) *
												  sizeof(f32));
	TRY(block != NULL);
	matching->panels = line_start(block);
	matching->products = matching->panels + panel_elements;
	return (matching->query->dtype == DT_f32 && matching->document->dtype == DT_f32) ||
		   ALLOCATE(cx, matching->converted, GREATER(group_rows, matching->block_rows) * length);
}

static const f32 *
rows_in_f32(const Matching *matching, const Tensor *rows, size_t first, size_t count)
{
	if (rows->dtype == DT_f32)
		return row_of(rows, first).data;
	(void) kernels_cast(matching->measurement.cx->host->kernels, matching->converted, DT_f32,
						row_of(rows, first).data, rows->dtype,
						count * matching->measurement.length);
	return matching->converted;
}

/* False if the group has an element that is too large for the product, or NaN. */
static bool
pack_group(Matching *matching)
{
	const Kernels *kernels = matching->measurement.cx->host->kernels;
	size_t length = matching->measurement.length;
	const f32 *group = rows_in_f32(matching, matching->query, matching->first, matching->count);

	for (size_t i = 0; i < matching->count; i++)
	{
		matching->norms[i] =
			kernels->distances->screening->sum_magnitudes(group + i * length, length);
		TRY(matching->norms[i] <= GREATEST_NORM);
	}
	kernels->products->pack[DT_f32](matching->panels, &(Weights){group, true, length},
									matching->count, length);
	return true;
}

/* Measures the pairs that the product cannot rule out, among `rows` rows from `start` on. */
static bool
match_block(Matching *matching, size_t start, size_t rows)
{
	const Measurement *measurement = &matching->measurement;
	const Kernels *kernels = measurement->cx->host->kernels;
	const ScreeningKernels *screening = kernels->distances->screening;
	size_t length = measurement->length;
	size_t count = matching->count;
	const f32 *block = rows_in_f32(matching, matching->document, start, rows);
	f64 largest = screening->largest_magnitude(block, rows * length);
	f32 least[GROUP_ROWS];

	TRY(context_continue(measurement->cx));
	if (!(largest <= GREATEST_NORM))
		return match_every_pair(matching, start, start + rows);
	kernels->products->chain_packed[DT_f32](
		&(ProductBlock){rows, count, length, block, length, matching->products, count},
		matching->panels);

	/*
	 * A pair can be the best only if its product, plus the error, reaches what another surely has.
	 */
	screening->column_maxima(least, matching->products, rows, count);
	for (size_t i = 0; i < count; i++)
	{
		f64 error =
			product_error(length) * (matching->norms[i] + LEAST_NORM) * (largest + LEAST_NORM);

		/* The best of an earlier block may be far larger, so its own rounding is allowed for. */
		f64 earlier = matching->best[i] - fabs(matching->best[i]) * 0x1p-22;

		least[i] = (f32) (GREATER(earlier, least[i] - error) - error);
	}
	for (size_t row = 0; row < rows; row++)
		for (size_t i = 0; (i = screening->next_candidate(matching->products + row * count, least,
														  1, 0, i, count)) < count;
			 i++)
		{
			f64 inner = 0;

			TRY(measure_pair(measurement, row_of(matching->document, start + row),
							 row_of(matching->query, matching->first + i), 0, &inner));
			matching->best[i] = better(matching->best[i], inner);
		}
	return true;
}

static bool
match_group(Matching *matching)
{
	size_t rows = row_count_of(matching->document);

	for (size_t i = 0; i < matching->count; i++)
		matching->best[i] = -INFINITY;
	if (matching->panels == NULL || matching->count < FEWEST_QUERY_ROWS || !pack_group(matching))
		return match_every_pair(matching, 0, rows);
	for (size_t start = 0; start < rows; start += matching->block_rows)
		TRY(match_block(matching, start, LESSER(matching->block_rows, rows - start)));
	return true;
}

static bool
product_pays(const Context *cx, const Matching *matching)
{
	size_t length = matching->measurement.length;

	return matching->measurement.metric == METRIC_INNER && length > 0 &&
		   length <= MAX_SCREENED_LENGTH && row_count_of(matching->query) >= FEWEST_QUERY_ROWS &&
		   row_count_of(matching->document) >= FEWEST_DOCUMENT_ROWS &&
		   cx->host->kernels->distances->screening->has_fast_product;
}

bool
distance_maxsim(Context *cx, Metric metric, const Tensor *query, const Tensor *document, f64 *score)
{
	Matching matching = {.query = query, .document = document};
	int mark = cx->held_count;

	if (metric != METRIC_INNER && metric != METRIC_HAMMING)
		return FAIL(cx, STATUS_PARAMETER, "the metric of maxsim must be inner_product or hamming");
	TRY(measurement_of_rows(cx, metric, query, document, &matching.measurement));
	if (row_count_of(document) == 0)
		return FAIL(cx, STATUS_DATA, "a document of shape %s has no row to match",
					shape_text(&document->shape).text);
	TRY(!product_pays(cx, &matching) || allocate_for_product(cx, &matching));
	*score = 0;
	for (; matching.first < row_count_of(query); matching.first += GROUP_ROWS)
	{
		matching.count = LESSER(GROUP_ROWS, row_count_of(query) - matching.first);
		TRY(match_group(&matching));
		for (size_t i = 0; i < matching.count; i++)
			*score += matching.best[i];
	}
	context_release(cx, mark);
	return true;
}

/* The call's state is its metric. */
static bool
infer_maxsim(Context *cx, const Call *call, Operand *result)
{
	infer_number(result, DT_f64);
	return call_metric(cx, call, 2, METRIC_INNER, call->state);
}

static bool
run_maxsim(Context *cx, const Call *call, Tensor *result)
{
	return distance_maxsim(cx, *(const Metric *) call->state, &call->args[0]->tensor,
						   &call->args[1]->tensor, result->data);
}

OPERATOR(maxsim) = {
	.name = "maxsim",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(query, TENSOR), PARAMETER(document, TENSOR), OPTIONAL(metric, TEXT)),
	.cost = 2,
	.state_size = sizeof(Metric),
	.infer = infer_maxsim,
	.run = run_maxsim,
};
