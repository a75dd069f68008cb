/* Reading an array along strides: broadcasts, transposes and slices. */
#include "core/base/walk.h"

/* A transposed tile of this side stays within the reach of the TLB and the L2 cache. */
#define TILE 128
#define PIECE ((size_t) 1 << 16)

Walk
walk_of_shape(const Shape *shape)
{
	Walk walk = {.rank = shape->rank};
	i32 stride = 1;

	for (int axis = shape->rank - 1; axis >= 0; axis--)
	{
		walk.lengths[axis] = shape->lengths[axis];
		walk.strides[axis] = stride;
		stride *= GREATER(shape->lengths[axis], 1);
	}
	return walk;
}

Walk
walk_broadcast(const Shape *from, const Shape *to)
{
	Walk source = walk_of_shape(from);
	Walk walk = {.rank = to->rank};

	for (int axis = 0; axis < to->rank; axis++)
	{
		int own = axis - (to->rank - from->rank);

		walk.lengths[axis] = to->lengths[axis];
		walk.strides[axis] = own >= 0 && from->lengths[own] != 1 ? source.strides[own] : 0;
	}
	return walk;
}

Walk
walk_permuted(const Walk *walk, const Shape *axes)
{
	Walk permuted = {.rank = walk->rank};

	ASSERT(axes->rank == walk->rank);
	for (int axis = 0; axis < walk->rank; axis++)
	{
		permuted.lengths[axis] = walk->lengths[axes->lengths[axis]];
		permuted.strides[axis] = walk->strides[axes->lengths[axis]];
	}
	return permuted;
}

Walk
walk_of_rows(const Walk *walk, size_t rows, size_t stride)
{
	Walk of_rows = {walk->rank + 1, {(i32) rows}, {(i32) stride}};

	ASSERT(walk->rank < MAX_RANK);
	ASSERT(rows <= INT32_MAX && stride <= INT32_MAX);
	for (int axis = 0; axis < walk->rank; axis++)
	{
		of_rows.lengths[axis + 1] = walk->lengths[axis];
		of_rows.strides[axis + 1] = walk->strides[axis];
	}
	return of_rows;
}

Walk
walk_merged(const Walk *walk)
{
	Walk merged = {0};

	for (int axis = 0; axis < walk->rank; axis++)
	{
		i32 length = walk->lengths[axis];
		int last = merged.rank - 1;

		if (length == 1)
			continue;
		if (last >= 0 && merged.strides[last] == (i64) walk->strides[axis] * length)
			merged.lengths[last] *= length;
		else
			merged.lengths[last = merged.rank++] = length;
		merged.strides[last] = walk->strides[axis];
	}
	return merged.rank > 0 ? merged : (Walk){1, {1}, {1}};
}

/* Sets the position on each axis, which must start at 0, and gives its offset. */
static ptrdiff_t
locate(const Walk *walk, size_t index, i32 *position)
{
	u32 rest = (u32) index;

	for (int axis = walk->rank - 1; rest > 0; rest /= (u32) walk->lengths[axis--])
		position[axis] = (i32) (rest % (u32) walk->lengths[axis]);
	return walk_offset(walk, index);
}

/* Moves to the start of the next line along the last axis, and gives its offset. */
static inline ptrdiff_t
next_run(const Walk *walk, i32 *position, ptrdiff_t offset)
{
	int inner = walk->rank - 1;

	offset -= (ptrdiff_t) position[inner] * walk->strides[inner];
	position[inner] = 0;
	for (int axis = inner - 1; axis >= 0; axis--)
	{
		offset += walk->strides[axis];
		if (++position[axis] < walk->lengths[axis])
			break;
		offset -= (ptrdiff_t) walk->lengths[axis] * walk->strides[axis];
		position[axis] = 0;
	}
	return offset;
}

void
walk_read(const Kernels *kernels, const Walk *walk, const void *data, size_t size, size_t start,
		  size_t count, void *out)
{
	ASSERT(walk->rank >= 1 && walk->rank <= MAX_RANK);
	ASSERT(size == 1 || size == 2 || size == 4 || size == 8);

	int inner = walk->rank - 1;
	ptrdiff_t stride = walk->strides[inner];
	i32 position[MAX_RANK] = {0};
	ptrdiff_t offset = locate(walk, start, position);

	while (count > 0)
	{
		size_t run = LESSER(count, (size_t) (walk->lengths[inner] - position[inner]));
		const char *from = (const char *) data + offset * (ptrdiff_t) size;

		if (stride == 1)
			memcpy(out, from, run * size);
		else if (stride == 0)
			kernels->layout->splat[size](out, from, run);
		else
			kernels->layout->gather[size](out, from, stride, run);
		out = (char *) out + run * size;
		count -= run;
		offset = next_run(walk, position, offset);
	}
}

static void
scatter(char *out, ptrdiff_t stride, const char *in, size_t size, size_t count)
{
	for (size_t i = 0; i < count; i++)
		element_copy(out + (ptrdiff_t) (i * size) * stride, in + i * size, size);
}

static void
walk_write(const Walk *walk, char *data, size_t size, size_t start, size_t count, const char *in)
{
	int inner = walk->rank - 1;
	i32 position[MAX_RANK] = {0};
	ptrdiff_t offset = locate(walk, start, position);

	while (count > 0)
	{
		size_t run = LESSER(count, (size_t) (walk->lengths[inner] - position[inner]));
		char *to = data + offset * (ptrdiff_t) size;

		if (walk->strides[inner] == 1)
			memcpy(to, in, run * size);
		else
			scatter(to, walk->strides[inner], in, size, run);
		in += run * size;
		count -= run;
		offset = next_run(walk, position, offset);
	}
}

bool
walk_copy(Context *cx, size_t size, const Walk *to, void *out, const Walk *from, const void *in)
{
	Shape shape = walk_shape(to);
	size_t total = shape_count(&shape);
	Walk target = walk_merged(to);
	Walk source = walk_merged(from);
	u64 buffer[1024];
	size_t piece = walk_is_dense(&source) ? PIECE : sizeof(buffer) / size;

	for (size_t done = 0; done < total; done += piece)
	{
		size_t count = LESSER(piece, total - done);
		const char *block = (const char *) buffer;

		TRY(context_continue(cx));
		if (walk_is_dense(&source))
			block = (const char *) in + done * size;
		else
			walk_read(cx->host->kernels, &source, in, size, done, count, buffer);
		walk_write(&target, out, size, done, count, block);
	}
	return true;
}

bool
transpose_matrix(Context *cx, size_t size, void *out, ptrdiff_t out_stride, const void *in,
				 ptrdiff_t in_stride, size_t rows, size_t columns)
{
	ASSERT(size == 1 || size == 2 || size == 4 || size == 8);
	ASSERT(out != in || rows * columns == 0);
	for (size_t r = 0; r < rows; r += TILE)
		for (size_t c = 0; c < columns; c += TILE)
		{
			ptrdiff_t to = (ptrdiff_t) r * out_stride + (ptrdiff_t) c;
			ptrdiff_t from = (ptrdiff_t) c * in_stride + (ptrdiff_t) r;

			TRY(context_continue(cx));
			cx->host->kernels->layout->transpose[size](
				(char *) out + to * (ptrdiff_t) size, out_stride,
				(const char *) in + from * (ptrdiff_t) size, in_stride, LESSER(TILE, rows - r),
				LESSER(TILE, columns - c));
		}
	return true;
}

/* For a walk whose contiguous axis, `dense`, is not the last: those two are copied in tiles. */
static bool
copy_transposing(Context *cx, const Walk *walk, int dense, const char *data, Tensor *result)
{
	int inner = walk->rank - 1;
	ptrdiff_t size = (ptrdiff_t) dtype_size(result->dtype);
	size_t rows = (size_t) walk->lengths[dense];
	size_t columns = (size_t) walk->lengths[inner];
	Shape shape = walk_shape(walk);
	Walk from = *walk;
	Walk to = walk_of_shape(&shape);
	ptrdiff_t in_stride = from.strides[inner];
	ptrdiff_t out_stride = to.strides[dense];

	ASSERT(dense < inner && walk->strides[dense] == 1);
	from.lengths[dense] = from.lengths[inner] = to.lengths[dense] = to.lengths[inner] = 1;
	for (size_t plane = 0; plane < result->count / (rows * columns); plane++)
	{
		const char *in = data + walk_offset(&from, plane) * size;
		char *out = (char *) result->data + walk_offset(&to, plane) * size;

		TRY(transpose_matrix(cx, (size_t) size, out, out_stride, in, in_stride, rows, columns));
	}
	return true;
}

bool
tensor_gather(Context *cx, DType dtype, const Walk *walk, const void *data, Tensor *result)
{
	Shape shape = walk_shape(walk);

	TRY(tensor_new(cx, dtype, &shape, result));
	if (result->count == 0)
		return true;

	Walk merged = walk_merged(walk);
	int inner = merged.rank - 1;

	for (int axis = 0; axis < inner && merged.strides[inner] > 1; axis++)
		if (merged.strides[axis] == 1 && merged.lengths[axis] >= 8 && merged.lengths[inner] >= 8)
			return copy_transposing(cx, &merged, axis, data, result);
	for (size_t done = 0; done < result->count; done += PIECE)
	{
		TRY(context_continue(cx));
		walk_read(cx->host->kernels, &merged, data, dtype_size(dtype), done,
				  LESSER(PIECE, result->count - done), tensor_at(result, done));
	}
	return true;
}
