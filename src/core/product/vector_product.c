/* Vectors times one matrix, in blocks that fit the cache and can be cancelled. */
#include "core/product/vector_product.h"

/*
 * These two decide the order of a sum, so changing either changes results that users have stored.
 * A longer sum is cut into chunks, which keeps its rounding error down.
 */
#define CHUNK_DEPTH ((size_t) 4096)
#define FEW_OUTPUTS 32

/* A block's outputs are a multiple of this, which is a whole number of panels at every level. */
#define OUTPUT_UNIT ((size_t) 64)
#define BLOCK_WEIGHTS ((size_t) 1 << 18)
/* A block's vectors stay in the L2 cache while its panels go by. */
#define BLOCK_VECTOR_BYTES ((size_t) 192 << 10)
#define ROW_UNIT ((size_t) 6)
#define MAX_BLOCK_ROWS (16 * ROW_UNIT)
/* Larger weights come from main memory in any layout, so a packed copy would gain little. */
#define MAX_PACKED_BYTES ((size_t) 32 << 20)

typedef struct Blocking
{
	Context *cx;
	const VectorProduct *product;
	const ProductKernels *kernels;
	size_t size;
	bool uses_dot;
	/* The largest block. */
	size_t rows;
	size_t outputs;
	size_t depth;
	/* All the blocks of weights as the kernel reads them, or NULL. */
	const char *prepared;
	/* Buffers, each allocated when it is first needed. */
	void *vectors;
	void *converted;
	void *turned;
	void *sums;
	void *chunk_sums;
} Blocking;

static bool
need_buffer(const Blocking *blocking, void **buffer, size_t count)
{
	return *buffer != NULL ||
		   (*buffer = context_allocate(blocking->cx, count * blocking->size)) != NULL;
}

/* Converts `lines` lines of `length` elements. Strides count elements. */
static bool
convert_lines(Context *cx, void *out, DType to, size_t out_stride, const void *in, DType from,
			  size_t in_stride, size_t lines, size_t length)
{
	if (out_stride == length && in_stride == length)
		return convert_elements(cx, out, to, in, from, lines * length, CAST_ROUND);
	for (size_t line = 0; line < lines; line++)
		TRY(convert_elements(cx, (char *) out + line * out_stride * dtype_size(to), to,
							 (const char *) in + line * in_stride * dtype_size(from), from, length,
							 CAST_ROUND));
	return true;
}

/* A block of the weights in the dtype computed in, and in a layout that the kernel takes. */
static bool
read_weights(Blocking *blocking, size_t first, size_t outputs, size_t done, size_t depth,
			 Weights *block)
{
	const VectorProduct *product = blocking->product;
	size_t most = blocking->outputs * blocking->depth;

	*block = product->weights;
	block->data = (const char *) block->data +
				  (block->by_output ? first * block->stride + done : done * block->stride + first) *
					  dtype_size(product->weights_dtype);
	if (product->weights_dtype != product->computed)
	{
		size_t length = block->by_output ? depth : outputs;

		TRY(need_buffer(blocking, &blocking->converted, most));
		TRY(convert_lines(blocking->cx, blocking->converted, product->computed, length, block->data,
						  product->weights_dtype, block->stride, block->by_output ? outputs : depth,
						  length));
		*block = (Weights){blocking->converted, block->by_output, length};
	}
	if (!blocking->uses_dot || block->by_output)
		return true;
	/* The weights of a single output are contiguous either way. */
	if (outputs > 1)
	{
		TRY(need_buffer(blocking, &blocking->turned, most));
		blocking->cx->host->kernels->layout->transpose[blocking->size](
			blocking->turned, (ptrdiff_t) depth, block->data, (ptrdiff_t) block->stride, outputs,
			depth);
		block->data = blocking->turned;
	}
	*block = (Weights){block->data, true, depth};
	return true;
}

/* The number of outputs that the prepared weights have room for. */
static size_t
padded_outputs(const Blocking *blocking)
{
	size_t spare = blocking->uses_dot ? 0 : blocking->kernels->panel_bytes - 1;

	return ((blocking->product->outputs * blocking->size + spare) & ~spare) /
		   (blocking->size == sizeof(f32) ? sizeof(f32) : sizeof(f64));
}

static size_t
prepared_offset(const Blocking *blocking, size_t first, size_t done, size_t depth)
{
	return (done * padded_outputs(blocking) + first * depth) * blocking->size;
}

static bool
write_prepared(Context *cx, const void *job, void *out)
{
	Blocking *blocking = (Blocking *) job;
	const VectorProduct *product = blocking->product;

	for (size_t done = 0; done < product->depth; done += blocking->depth)
		for (size_t first = 0; first < product->outputs; first += blocking->outputs)
		{
			size_t outputs = LESSER(blocking->outputs, product->outputs - first);
			size_t depth = LESSER(blocking->depth, product->depth - done);
			char *to = (char *) out + prepared_offset(blocking, first, done, depth);
			Weights block;

			TRY(context_continue(cx) &&
				read_weights(blocking, first, outputs, done, depth, &block));
			if (blocking->uses_dot)
				TRY(convert_lines(cx, to, product->computed, depth, block.data, product->computed,
								  block.stride, outputs, depth));
			else
				blocking->kernels->pack[product->computed](to, &block, outputs, depth);
		}
	return true;
}

/* Finds or makes the cache's copy of weights that repeat. */
static bool
prepare_weights(Blocking *blocking)
{
	const VectorProduct *product = blocking->product;
	size_t bytes = padded_outputs(blocking) * product->depth * blocking->size;
	u64 layout = product->outputs << 16 | blocking->kernels->panel_bytes << 1 |
				 (product->weights.by_output ? 1 : 0);
	const void *prepared = conversion_find(product->cached, product->computed, layout);

	if (prepared == NULL &&
		(product->weights_dtype != product->computed || bytes <= MAX_PACKED_BYTES))
		TRY(conversion_add(blocking->cx, product->cached, product->computed, layout, bytes,
						   write_prepared, blocking, &prepared));
	blocking->prepared = prepared;
	return true;
}

/* One chunk of the sums of a block, which starts at this row, output and depth. */
static bool
multiply_chunk(Blocking *blocking, size_t row, size_t first, size_t done, ProductBlock block)
{
	const VectorProduct *product = blocking->product;
	Weights weights = {NULL, true, block.depth};

	block.vectors = (const char *) product->vectors +
					(row * product->depth + done) * dtype_size(product->vector_dtype);
	block.vector_stride = product->depth;
	if (product->vector_dtype != product->computed)
	{
		TRY(need_buffer(blocking, &blocking->vectors, blocking->rows * blocking->depth));
		TRY(convert_lines(blocking->cx, blocking->vectors, product->computed, block.depth,
						  block.vectors, product->vector_dtype, product->depth, block.rows,
						  block.depth));
		block.vectors = blocking->vectors;
		block.vector_stride = block.depth;
	}
	if (blocking->prepared != NULL)
		weights.data = blocking->prepared + prepared_offset(blocking, first, done, block.depth);
	else
		TRY(read_weights(blocking, first, block.outputs, done, block.depth, &weights));

	if (blocking->uses_dot)
		blocking->kernels->dot[product->computed](&block, &weights);
	else if (blocking->prepared != NULL)
		blocking->kernels->chain_packed[product->computed](&block, weights.data);
	else
		blocking->kernels->chain[product->computed](&block, &weights);
	return true;
}

static bool
add_later_chunks(Blocking *blocking, size_t row, size_t first, const ProductBlock *sums)
{
	const VectorProduct *product = blocking->product;
	Kernel add = kernel_for_operation(blocking->cx->host->kernels, OP_add, product->computed);
	ProductBlock chunk = *sums;

	TRY(need_buffer(blocking, &blocking->chunk_sums, blocking->rows * blocking->outputs));
	chunk.out = blocking->chunk_sums;
	chunk.out_stride = chunk.outputs;
	for (size_t done = blocking->depth; done < product->depth; done += blocking->depth)
	{
		chunk.depth = LESSER(blocking->depth, product->depth - done);
		TRY(context_continue(blocking->cx) && multiply_chunk(blocking, row, first, done, chunk));
		for (size_t r = 0; r < chunk.rows; r++)
		{
			char *total = (char *) sums->out + r * sums->out_stride * blocking->size;
			const char *part = (char *) chunk.out + r * chunk.out_stride * blocking->size;

			add(total, (const void *[MAX_ARITY]){total, part, total, total}, chunk.outputs);
		}
	}
	return true;
}

static bool
multiply_block(Blocking *blocking, size_t row, size_t first)
{
	const VectorProduct *product = blocking->product;
	char *out =
		(char *) product->out + (row * product->outputs + first) * dtype_size(product->out_dtype);
	ProductBlock block = {.rows = LESSER(blocking->rows, product->rows - row),
						  .outputs = LESSER(blocking->outputs, product->outputs - first),
						  .depth = blocking->depth,
						  .out = out,
						  .out_stride = product->outputs};

	if (product->out_dtype != product->computed)
	{
		TRY(need_buffer(blocking, &blocking->sums, blocking->rows * blocking->outputs));
		block.out = blocking->sums;
		block.out_stride = block.outputs;
	}
	TRY(multiply_chunk(blocking, row, first, 0, block));
	TRY(product->depth == blocking->depth || add_later_chunks(blocking, row, first, &block));
	return block.out == out ||
		   convert_lines(blocking->cx, out, product->out_dtype, product->outputs, block.out,
						 product->computed, block.out_stride, block.rows, block.outputs);
}

bool
vector_multiply(Context *cx, const VectorProduct *product)
{
	ASSERT(product->depth > 0);
	ASSERT(product->computed == DT_f32 || product->computed == DT_f64);

	int mark = cx->held_count;
	/* With few outputs, one chain each would leave most of the processor's adders idle. */
	Blocking blocking = {.cx = cx,
						 .product = product,
						 .kernels = cx->host->kernels->products,
						 .size = dtype_size(product->computed),
						 .uses_dot = product->outputs < FEW_OUTPUTS &&
									 product->depth >= 4 * product->outputs,
						 .rows = product->rows,
						 .outputs = product->outputs,
						 .depth = LESSER(product->depth, CHUNK_DEPTH)};

	if (blocking.outputs * blocking.depth > BLOCK_WEIGHTS)
		blocking.outputs = BLOCK_WEIGHTS / blocking.depth / OUTPUT_UNIT * OUTPUT_UNIT;
	if (blocking.rows > ROW_UNIT)
		blocking.rows =
			LESSER(BLOCK_VECTOR_BYTES / (blocking.depth * blocking.size), MAX_BLOCK_ROWS) /
			ROW_UNIT * ROW_UNIT;
	ASSERT(blocking.outputs > 0 && blocking.rows > 0 && blocking.rows <= MAX_BLOCK_ROWS);
	TRY(product->cached == NULL || prepare_weights(&blocking));
	for (size_t row = 0; row < product->rows; row += blocking.rows)
		for (size_t first = 0; first < product->outputs; first += blocking.outputs)
			TRY((row + first == 0 || context_continue(cx)) &&
				multiply_block(&blocking, row, first));
	context_release(cx, mark);
	return true;
}
