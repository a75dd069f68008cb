/*
 * conv2d: a convolutional layer, as a matrix product in tiles.
 *
 * The weights are a matrix with a row for each output channel. The other factor has a column for
 * each output pixel, which holds the patch of the image under the kernel. That factor would be as
 * large as image times kernel, so only one tile of it is built at a time.
 */
#include "core/base/convert.h"
#include "core/graph/operator.h"
#include "core/ops/promotion.h"
#include "core/product/exact.h"
#include "kernels/cache_line.h"
#include "kernels/products.h"

/* A longer patch is summed in parts of this length. The bits depend on it, but on no other size. */
#define TILE_DEPTH ((size_t) 1024)
/* A tile is as wide as fits this, which is a part of the L1 cache, but at least MIN_TILE_PIXELS. */
#define TILE_BYTES ((size_t) 24 << 10)
#define MIN_TILE_PIXELS ((size_t) 32)
#define TILE_CHANNELS ((size_t) 192)

typedef struct Extent
{
	i64 height;
	i64 width;
} Extent;

/* The state of a call. */
typedef struct Layer
{
	Extent image;
	Extent kernel;
	Extent output;
	i64 stride;
	i64 padding;
	size_t out_channels;
	/* The elements of a patch: input channels times the kernel's area. */
	size_t depth;
} Layer;

/* A range of the patches' elements, for a range of the output's pixels. */
typedef struct Patches
{
	size_t first_element;
	size_t elements;
	size_t first_pixel;
	size_t pixels;
} Patches;

static bool
fail_shapes(Context *cx, const Call *call, const char *detail)
{
	error_set(cx, STATUS_DATA, "cannot apply a weight of shape %s to an image of shape %s",
			  shape_text(&call->args[1]->tensor.shape).text,
			  shape_text(&call->args[0]->tensor.shape).text);
	return FAIL_DETAIL(cx, "%s", detail);
}

static Extent
extent_of(const Shape *shape)
{
	return (Extent){shape->lengths[shape->rank - 2], shape->lengths[shape->rank - 1]};
}

static bool
infer_conv2d(Context *cx, const Call *call, Operand *result)
{
	Layer *layer = call->state;
	const Tensor *x = &call->args[0]->tensor;
	const Tensor *weight = &call->args[1]->tensor;
	Shape *shape = &result->tensor.shape;

	layer->stride = option_i32(call->args[2], 1);
	layer->padding = option_i32(call->args[3], 0);
	if (layer->stride < 1 || layer->padding < 0)
		return FAIL(cx, STATUS_PARAMETER,
					"conv2d needs a positive stride and a padding of at least 0, not %d and %d",
					(int) layer->stride, (int) layer->padding);
	if ((x->shape.rank != 3 && x->shape.rank != 4) || weight->shape.rank != 4)
		return fail_shapes(cx, call,
						   "An image is (channels, height, width) or a batch of them, and a weight "
						   "is (outputs, channels, height, width).");
	if (weight->shape.lengths[1] != x->shape.lengths[x->shape.rank - 3])
		return fail_shapes(cx, call, "They have different numbers of input channels.");
	layer->image = extent_of(&x->shape);
	layer->kernel = extent_of(&weight->shape);
	layer->out_channels = (size_t) weight->shape.lengths[0];
	layer->depth = shape_span(&weight->shape, 1, 4);

	Extent room = {layer->image.height + 2 * layer->padding - layer->kernel.height,
				   layer->image.width + 2 * layer->padding - layer->kernel.width};

	if (layer->depth == 0)
		return fail_shapes(cx, call, "The kernel is empty.");
	if (room.height < 0 || room.width < 0)
		return fail_shapes(cx, call, "The kernel is larger than the padded image.");
	layer->output = (Extent){room.height / layer->stride + 1, room.width / layer->stride + 1};
	result->tensor.dtype = dtype_computed_in(product_dtype(x->dtype, weight->dtype));
	shape->rank -= 3;
	return shape_append(cx, shape, (i64) layer->out_channels) &&
		   shape_append(cx, shape, layer->output.height) &&
		   shape_append(cx, shape, layer->output.width);
}

/* `count` elements of an image's row, a stride apart from `column` on, with zeros outside it. */
static void
read_row(const Kernels *kernels, const Layer *layer, const char *row, size_t size, i64 column,
		 i64 count, char *out)
{
	i64 stride = layer->stride;
	i64 width = layer->image.width;
	i64 begin = column >= 0 ? 0 : LESSER((stride - 1 - column) / stride, count);
	i64 end = column + (count - 1) * stride < width
				  ? count
				  : GREATER((width - column + stride - 1) / stride, begin);
	char *inside = out + (size_t) begin * size;

	if (end - begin < count)
		memset(out, 0, (size_t) count * size);
	if (end == begin)
		return;
	row += (size_t) (column + begin * stride) * size;
	if (stride == 1)
		memcpy(inside, row, (size_t) (end - begin) * size);
	else
		kernels->layout->gather[size](inside, row, stride, (size_t) (end - begin));
}

/* Writes a matrix in the image's dtype, with a row for each element and a column for each pixel. */
static void
read_patches(const Kernels *kernels, const Layer *layer, const Tensor *image, const Patches *part,
			 char *out)
{
	size_t size = dtype_size(image->dtype);
	i64 first_y = (i64) part->first_pixel / layer->output.width;
	i64 first_x = (i64) part->first_pixel % layer->output.width;
	i64 across = (i64) part->first_element % layer->kernel.width;
	i64 down = (i64) part->first_element / layer->kernel.width % layer->kernel.height;
	i64 channel = (i64) part->first_element / layer->kernel.width / layer->kernel.height;

	for (size_t element = 0; element < part->elements; element++)
	{
		for (i64 left = (i64) part->pixels, y = first_y, x = first_x; left > 0; y++, x = 0)
		{
			i64 count = LESSER(left, layer->output.width - x);
			i64 row = y * layer->stride + down - layer->padding;
			i64 start = (channel * layer->image.height + row) * layer->image.width;

			if (row < 0 || row >= layer->image.height)
				memset(out, 0, (size_t) count * size);
			else
				read_row(kernels, layer, tensor_at(image, (size_t) start), size,
						 x * layer->stride + across - layer->padding, count, out);
			out += (size_t) count * size;
			left -= count;
		}
		across = across + 1 < layer->kernel.width ? across + 1 : 0;
		if (across == 0 && ++down == layer->kernel.height)
		{
			down = 0;
			channel++;
		}
	}
}

typedef struct LayerJob
{
	Context *cx;
	const Layer *layer;
	size_t pixels;
	/* One image, and its result. */
	Tensor image;
	Tensor out;
	/* In the dtype `computed`, unless that is int64. */
	Tensor weight;
	DType computed;
	size_t tile_pixels;
	/* A tile as it is read, after conversion, and packed for the product. */
	char *read;
	char *converted;
	char *panels;
	/* For sums that cannot go straight to the result. */
	char *sums;
} LayerJob;

/* For integers whose sums a float might round. */
static bool
apply_exactly(const LayerJob *job)
{
	const Layer *layer = job->layer;
	size_t size = dtype_size(job->image.dtype);
	IntegerLine patch = {job->read, job->image.dtype, 1};
	size_t work = 0;

	for (size_t pixel = 0; pixel < job->pixels; pixel++)
	{
		for (size_t done = 0; done < layer->depth; done += TILE_DEPTH)
		{
			TRY(context_continue(job->cx));
			read_patches(job->cx->host->kernels, layer, &job->image,
						 &(Patches){done, LESSER(TILE_DEPTH, layer->depth - done), pixel, 1},
						 job->read + done * size);
		}
		for (size_t channel = 0; channel < layer->out_channels; channel++)
		{
			IntegerLine weights = {tensor_at(&job->weight, channel * layer->depth),
								   job->weight.dtype, 1};

			TRY(exact_dot(job->cx, "convolution", &weights, &patch, layer->depth, &work,
						  tensor_at(&job->out, channel * job->pixels + pixel)));
		}
	}
	return true;
}

/* Adds one channel's sums over a part of the patches to its result, or starts that result. */
static void
add_sums(const LayerJob *job, const Patches *part, const void *sums, void *out)
{
	const Kernels *kernels = job->cx->host->kernels;
	DType dtype = job->out.dtype;
	const void *terms[MAX_ARITY] = {out, job->converted, out, out};

	kernels_cast(kernels, part->first_element == 0 ? out : job->converted, dtype, sums,
				 job->computed, part->pixels);
	if (part->first_element > 0)
		kernel_for_operation(kernels, OP_add, dtype)(out, terms, part->pixels);
}

static bool
multiply_tile(const LayerJob *job, const Patches *part)
{
	const Layer *layer = job->layer;
	const Kernels *kernels = job->cx->host->kernels;
	bool is_direct = part->first_element == 0 && job->computed == job->out.dtype;
	bool converts = job->image.dtype != job->computed;

	read_patches(kernels, layer, &job->image, part, job->read);
	if (converts)
		kernels_cast(kernels, job->converted, job->computed, job->read, job->image.dtype,
					 part->elements * part->pixels);
	kernels->products->pack[job->computed](
		job->panels, &(Weights){converts ? job->converted : job->read, false, part->pixels},
		part->pixels, part->elements);
	for (size_t channel = 0; channel < layer->out_channels; channel += TILE_CHANNELS)
	{
		size_t corner = channel * job->pixels + part->first_pixel;
		ProductBlock block = {
			.rows = LESSER(TILE_CHANNELS, layer->out_channels - channel),
			.outputs = part->pixels,
			.depth = part->elements,
			.vectors = tensor_at(&job->weight, channel * layer->depth + part->first_element),
			.vector_stride = layer->depth,
			.out = is_direct ? tensor_at(&job->out, corner) : job->sums,
			.out_stride = is_direct ? job->pixels : part->pixels};

		TRY(context_continue(job->cx));
		kernels->products->chain_packed[job->computed](&block, job->panels);
		for (size_t row = 0; !is_direct && row < block.rows; row++)
			add_sums(job, part, job->sums + row * part->pixels * dtype_size(job->computed),
					 tensor_at(&job->out, corner + row * job->pixels));
	}
	return true;
}

static bool
apply_in_tiles(const LayerJob *job)
{
	size_t depth = job->layer->depth;

	for (size_t pixel = 0; pixel < job->pixels; pixel += job->tile_pixels)
		for (size_t element = 0; element < depth; element += TILE_DEPTH)
			TRY(multiply_tile(job, &(Patches){element, LESSER(TILE_DEPTH, depth - element), pixel,
											  LESSER(job->tile_pixels, job->pixels - pixel)}));
	return true;
}

static bool
prepare_tiles(LayerJob *job, const Operand *weight)
{
	Context *cx = job->cx;
	size_t depth = LESSER(job->layer->depth, TILE_DEPTH);
	size_t fitting = TILE_BYTES / dtype_size(job->computed) / depth;
	const void *cached = NULL;

	/* MIN_TILE_PIXELS is a multiple of every panel's width. */
	job->tile_pixels = (LESSER(fitting, job->pixels - 1) / MIN_TILE_PIXELS + 1) * MIN_TILE_PIXELS;

	size_t row_bytes = job->tile_pixels * sizeof(Element);
	size_t channels = LESSER(job->layer->out_channels, TILE_CHANNELS);
	void *block = context_allocate(cx, CACHE_LINE + (3 * depth + channels) * row_bytes);

	TRY(block != NULL);
	job->read = line_start(block);
	job->converted = job->read + depth * row_bytes;
	job->panels = job->converted + depth * row_bytes;
	job->sums = job->panels + depth * row_bytes;
	TRY(job->weight.dtype == job->computed ||
		operand_converted(cx, weight, job->computed, &cached));
	if (cached == NULL)
		return tensor_convert(cx, &weight->tensor, job->computed, CAST_ROUND, &job->weight);
	job->weight.data = (void *) cached;
	job->weight.dtype = job->computed;
	return true;
}

static bool
run_conv2d(Context *cx, const Call *call, Tensor *result)
{
	const Layer *layer = call->state;
	Tensor x = call_tensor(call, 0);

	TRY(tensor_allocate(cx, result));
	if (result->count == 0)
		return true;

	LayerJob job = {.cx = cx,
					.layer = layer,
					.pixels = (size_t) (layer->output.height * layer->output.width),
					.image = x,
					.out = *result,
					.weight = call->args[1]->tensor,
					.computed = result->dtype};
	size_t images = shape_span(&x.shape, 0, x.shape.rank - 3);

	TRY(result->dtype != DT_i64 || exact_dtype(cx, &x, &job.weight, layer->depth, &job.computed));
	TRY(job.computed == DT_i64 ? ALLOCATE(cx, job.read, layer->depth * dtype_size(x.dtype))
							   : prepare_tiles(&job, call->args[1]));
	for (size_t image = 0; image < images; image++)
	{
		job.image.data = tensor_at(&x, image * (x.count / images));
		job.out.data = tensor_at(result, image * layer->out_channels * job.pixels);
		TRY(job.computed == DT_i64 ? apply_exactly(&job) : apply_in_tiles(&job));
	}
	return true;
}

OPERATOR(conv2d) = {
	.name = "conv2d",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(x, TENSOR), PARAMETER(weight, TENSOR), OPTIONAL(stride, INTEGER),
			   OPTIONAL(padding, INTEGER)),
	.cost = 20,
	.state_size = sizeof(Layer),
	.infer = infer_conv2d,
	.run = run_conv2d,
	.batch = run_conv2d,
};
