/*
 * Weights times one vector, the product that a query computes for each of its rows.
 *
 * Weights that outgrow the L1 cache take longer to read than to multiply. So one reading also
 * serves the rows that the Host expects next. A guess is copied before it is used, and its result
 * is given only to a call that brings those very bytes: a wrong guess costs time and nothing else.
 */
#include "core/executor/layer.h"

#include "kernels/prefetch.h"

#define L1_BYTES ((size_t) 32 << 10)
/* A batch pays if two thirds of it are used. After one that did not, this many calls do without. */
#define PAUSE 100

/* The first of the vectors and of the results are those of the call that made the guesses. */
typedef struct RowsAhead
{
	u64 weights_identity;
	size_t count;
	/* Those before `next` are behind us, and `used` of them were asked for. */
	size_t next;
	size_t used;
	int pause;
	char *vectors;
	char *results;
} RowsAhead;

typedef struct Layer
{
	DType dtype;
	const void *weights;
	size_t rows;
	size_t columns;
	size_t vector_bytes;
	size_t result_bytes;
} Layer;

static bool
rows_ahead_create(Context *cx, const Layer *layer, void *pool, RowsAhead **ahead)
{
	*ahead = context_allocate_in(cx, pool,
								 sizeof(RowsAhead) + CACHE_LINE +
									 MAX_BATCH * (layer->vector_bytes + layer->result_bytes));
	TRY(*ahead != NULL);
	**ahead = (RowsAhead){.vectors = line_start(*ahead + 1)};
	(*ahead)->results = (*ahead)->vectors + MAX_BATCH * layer->vector_bytes;
	return true;
}

static bool
recall(RowsAhead *ahead, const Layer *layer, const void *vector, void *out)
{
	for (size_t i = ahead->next; i < ahead->count; i++)
		if (memcmp(vector, ahead->vectors + i * layer->vector_bytes, layer->vector_bytes) == 0)
		{
			memcpy(out, ahead->results + i * layer->result_bytes, layer->result_bytes);
			ahead->next = i + 1;
			ahead->used++;
			return true;
		}
	return false;
}

/* False if there is nothing to guess. */
static bool
multiply_with_guesses(const Host *host, RowsAhead *ahead, const Layer *layer, const Tensor *vector,
					  void *out)
{
	const void *origins[MAX_BATCH] = {vector->data};

	if (3 * ahead->used < 2 * ahead->count)
		ahead->pause = PAUSE;
	ahead->next = ahead->used = ahead->count = 1;
	if (ahead->pause > 0)
		ahead->pause--;
	else
		ahead->count += host->guess_next_rows(vector, origins + 1, MAX_BATCH - 1);
	if (ahead->count == 1)
		return false;
	for (size_t i = 0; i < ahead->count; i++)
		memcpy(ahead->vectors + i * layer->vector_bytes, origins[i], layer->vector_bytes);
	host->kernels->products->dot_batch[layer->dtype](ahead->results, layer->weights, layer->rows,
													 layer->columns, ahead->vectors, origins,
													 ahead->count);
	memcpy(out, ahead->results, layer->result_bytes);
	return true;
}

bool
layer_multiply(Context *cx, const Operand *weights, const Tensor *vector, void *pool,
			   RowsAhead **ahead, void *out)
{
	const Host *host = cx->host;
	size_t rows = (size_t) weights->tensor.shape.lengths[0];
	Layer layer = {vector->dtype, weights->tensor.data, rows,
				   vector->count, tensor_bytes(vector), rows * dtype_size(vector->dtype)};

	if (worth_aligning(weights) && operand_can_remember(weights, layer.dtype))
		TRY(operand_converted(cx, weights, layer.dtype, &layer.weights));
	if (weights->memo != NULL && host->guess_next_rows != NULL &&
		rows * layer.vector_bytes >= L1_BYTES && layer.vector_bytes * MAX_BATCH <= L1_BYTES)
	{
		if (*ahead == NULL)
			TRY(rows_ahead_create(cx, &layer, pool, ahead));
		if ((*ahead)->weights_identity != weights->memo->identity)
			(*ahead)->next = (*ahead)->count;
		(*ahead)->weights_identity = weights->memo->identity;
		if (recall(*ahead, &layer, vector->data, out) ||
			multiply_with_guesses(host, *ahead, &layer, vector, out))
			return true;
	}
	host->kernels->products->dot_rows[layer.dtype](out, layer.weights, layer.columns, rows,
												   layer.columns, vector->data);
	prefetch_ahead(vector->data, layer.vector_bytes);
	return true;
}
