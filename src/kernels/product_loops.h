/* A template over the float type T; see products.c. */

#define OF_T(name) JOIN(name##_, T)
#define V JOIN(T, _vector)
#define MULTIPLY_ADD JOIN(MULTIPLY_ADD_, T)
#define PANEL (PANEL_VECTORS * LANES(T))
#define PIECE (16 / sizeof(T))
#define Panels OF_T(Panels)

/* The distances between depths and between panels also describe a matrix that is not packed. */
typedef struct Panels
{
	const T *data;
	size_t depth_stride;
	size_t panel_stride;
} Panels;

/* Packs a vector's worth of outputs whose weights are contiguous. Returns the depth reached. */
SCALAR size_t
OF_T(pack_transposing)(T *panel, const T *lines, size_t stride, size_t depth)
{
	size_t done = 0;

#ifdef INTERLEAVE
	for (; done + PIECE <= depth; done += PIECE)
	{
		V square[PIECE];

#pragma GCC unroll 4
		for (size_t i = 0; i < PIECE; i++)
			square[i] = (V) load_pieces((const char *) (lines + i * stride + done), stride * 16);
		OF_T(transpose_pieces)(square);
#pragma GCC unroll 4
		for (size_t i = 0; i < PIECE; i++)
			*(V *) (panel + (done + i) * PANEL) = square[i];
	}
#endif
	return done;
}

static void
OF_T(pack)(void *panels, const Weights *weights, size_t outputs, size_t depth)
{
	size_t output_step = weights->by_output ? weights->stride : 1;
	size_t depth_step = weights->by_output ? 1 : weights->stride;

	for (size_t first = 0; first < (outputs + PANEL - 1) / PANEL * PANEL; first += LANES(T))
	{
		T *to = (T *) panels + first / PANEL * PANEL * depth + first % PANEL;
		size_t count = first < outputs ? LESSER(outputs - first, LANES(T)) : 0;
		const T *from = (const T *) weights->data + (count > 0 ? first * output_step : 0);
		size_t done = 0;

		if (count == LANES(T) && weights->by_output)
			done = OF_T(pack_transposing)(to, from, weights->stride, depth);
		else if (count == LANES(T))
			for (; done < depth; done++)
				*(V *) (to + done * PANEL) = *(const V *) (from + done * depth_step);
		for (size_t i = done; i < depth; i++)
			*(V *) (to + i * PANEL) = (V){0};
		for (size_t output = 0; output < count; output++)
#pragma GCC unroll 1
			for (size_t i = done; i < depth; i++)
				to[i * PANEL + output] = from[output * output_step + i * depth_step];
	}
}

/* Adds to each sum of a tile its term at the first depth of the vectors and weights. */
SCALAR void
OF_T(add_terms)(V sums[][TILE_PANELS * PANEL_VECTORS], const T *vectors, size_t vector_stride,
				size_t rows, Panels weights, size_t panels)
{
	UNROLL_ALL(8)
	for (size_t r = 0; r < rows; r++)
	{
		UNROLL_ALL(8)
		for (size_t v = 0; v < panels * PANEL_VECTORS; v++)
		{
			const T *panel = weights.data + v / PANEL_VECTORS * weights.panel_stride;

			sums[r][v] = MULTIPLY_ADD(*(const V *) (panel + v % PANEL_VECTORS * LANES(T)),
									  vectors[r * vector_stride] - (V){0}, sums[r][v]);
		}
	}
}

/* The micro-kernel. With `resume`, the chains go on from the sums that `out` holds. */
SCALAR void
OF_T(tile)(T *out, size_t out_stride, const T *vectors, size_t vector_stride, size_t rows,
		   Panels weights, size_t panels, size_t depth, bool resume)
{
	V sums[TILE_ROWS][TILE_PANELS * PANEL_VECTORS];

	UNROLL_ALL(8)
	for (size_t r = 0; r < rows; r++)
	{
		UNROLL_ALL(8)
		for (size_t v = 0; v < panels * PANEL_VECTORS; v++)
			sums[r][v] = resume ? *(V *) (out + r * out_stride + v * LANES(T)) : (V){0};
	}
	/* With sixteen registers, unrolling a tall tile makes GCC spill its sums. */
	if (rows > 1 && VECTOR_BYTES == 32)
#pragma GCC unroll 1
		for (size_t i = 0; i < depth; i++, weights.data += weights.depth_stride)
			OF_T(add_terms)(sums, vectors + i, vector_stride, rows, weights, panels);
	else
#pragma GCC unroll 2
		for (size_t i = 0; i < depth; i++, weights.data += weights.depth_stride)
			OF_T(add_terms)(sums, vectors + i, vector_stride, rows, weights, panels);
	UNROLL_ALL(8)
	for (size_t r = 0; r < rows; r++)
	{
		UNROLL_ALL(8)
		for (size_t v = 0; v < panels * PANEL_VECTORS; v++)
			*(V *) (out + r * out_stride + v * LANES(T)) = sums[r][v];
	}
}

/* Picks the micro-kernel that was compiled for this many rows and panels. One of the two is 1. */
static __attribute__((noinline)) void
OF_T(any_tile)(T *out, size_t out_stride, const ProductBlock *block, const T *vectors, size_t rows,
			   const Panels *weights, size_t panels, bool resume)
{
	size_t vector_stride = block->vector_stride;
	size_t depth = block->depth;

#define TILE_CASE(R, P)                                                                     \
	case (R) * (TILE_PANELS + 1) + (P):                                                     \
		OF_T(tile)(out, out_stride, vectors, vector_stride, R, *weights, P, depth, resume); \
		break;

	_Static_assert(TILE_ROWS == 6 && TILE_PANELS == 4, "there is a case for each tile");
	/* clang-format off */
	switch (rows * (TILE_PANELS + 1) + panels)
	{
		TILE_CASE(6, 1) TILE_CASE(5, 1) TILE_CASE(4, 1) TILE_CASE(3, 1) TILE_CASE(2, 1)
		TILE_CASE(1, 1) TILE_CASE(1, 2) TILE_CASE(1, 3) TILE_CASE(1, 4)
		default:
			break;
	}
	/* clang-format on */
#undef TILE_CASE
}

/* Reads whole panels, but writes only the block's outputs. */
static void
OF_T(chain_panels)(const ProductBlock *block, Panels weights, bool resume)
{
	size_t most = (block->rows == 1 ? TILE_PANELS : 1) * PANEL;

	for (size_t first = 0; first < block->outputs; first += most)
	{
		size_t count = LESSER(most, block->outputs - first);
		size_t panels = (count + PANEL - 1) / PANEL;

		for (size_t row = 0; row < block->rows; row += TILE_ROWS)
		{
			size_t rows = LESSER(TILE_ROWS, block->rows - row);
			const T *vectors = (const T *) block->vectors + row * block->vector_stride;
			T *out = (T *) block->out + row * block->out_stride + first;
			bool is_ragged = count % PANEL != 0;
			T padded[TILE_ROWS * PANEL];
			T *sums = is_ragged ? padded : out;
			size_t stride = is_ragged ? PANEL : block->out_stride;

			if (is_ragged && resume)
				memset(padded, 0, sizeof(padded));
			for (size_t r = 0; is_ragged && resume && r < rows; r++)
				memcpy(padded + r * PANEL, out + r * block->out_stride, count * sizeof(T));
			OF_T(any_tile)(sums, stride, block, vectors, rows, &weights, panels, resume);
			for (size_t r = 0; is_ragged && r < rows; r++)
				memcpy(out + r * block->out_stride, padded + r * PANEL, count * sizeof(T));
		}
		weights.data += panels * weights.panel_stride;
	}
}

static void
OF_T(chain_packed)(const ProductBlock *block, const void *panels)
{
	OF_T(chain_panels)(block, (Panels){panels, PANEL, PANEL * block->depth}, false);
}

/* The part of a block that starts at output `first` and at depth `done`. */
SCALAR ProductBlock
OF_T(part_of)(const ProductBlock *block, size_t first, size_t outputs, size_t done, size_t depth)
{
	ProductBlock part = *block;

	part.outputs = LESSER(outputs, block->outputs - first);
	part.depth = LESSER(depth, block->depth - done);
	part.vectors = (const T *) block->vectors + done;
	part.out = (T *) block->out + first;
	return part;
}

/* `width` neighbouring outputs of every row. The compiler makes one short vector of them. */
SCALAR void
OF_T(chain_columns)(const ProductBlock *block, const Weights *weights, size_t first, size_t width)
{
	for (size_t row = 0; row < block->rows; row++)
	{
		const T *vector = (const T *) block->vectors + row * block->vector_stride;
		const T *line = (const T *) weights->data + first;
		T sums[NARROW_OUTPUTS / 2] = {0};

		for (size_t i = 0; i < block->depth; i++, line += weights->stride)
#pragma GCC unroll 1
			for (size_t output = 0; output < width; output++)
				sums[output] = JOIN(FUSED_, T)(line[output], vector[i], sums[output]);
		memcpy((T *) block->out + row * block->out_stride + first, sums, width * sizeof(T));
	}
}

/*
 * For so few outputs that padding them to a panel would take longer than multiplying them. Two
 * groups that overlap cover any number, and the outputs in both get the same value twice.
 */
static void
OF_T(chain_narrow)(const ProductBlock *block, const Weights *weights)
{
#pragma GCC unroll 4
	for (size_t width = NARROW_OUTPUTS / 2; width > 0; width /= 2)
		if (block->outputs / width == 1)
		{
			OF_T(chain_columns)(block, weights, 0, width);
			if (block->outputs > width)
				OF_T(chain_columns)(block, weights, block->outputs - width, width);
		}
}

static void
OF_T(chain)(const ProductBlock *block, const Weights *weights)
{
	const size_t strip_outputs = 2 * PANEL;
	const size_t strip_depth = STRIP_BYTES / sizeof(T) / strip_outputs;
	/* A few lines at a time are streams that the processor can follow. */
	const size_t lines_at_once = 16;
	const T *data = weights->data;
	size_t stride = weights->stride;
	size_t in_place = weights->by_output ? 0 : block->outputs / PANEL * PANEL;
	T strip[STRIP_BYTES / sizeof(T)] __attribute__((aligned(CACHE_LINE)));

	if (!weights->by_output && block->outputs < LESSER(NARROW_OUTPUTS, PANEL) &&
		block->depth <= NARROW_DEPTH)
	{
		OF_T(chain_narrow)(block, weights);
		return;
	}
	for (size_t done = 0; in_place > 0 && done < block->depth; done += lines_at_once)
	{
		ProductBlock part = OF_T(part_of)(block, 0, in_place, done, lines_at_once);

		OF_T(chain_panels)(&part, (Panels){data + done * stride, stride, PANEL}, done > 0);
	}
	for (size_t first = in_place; first < block->outputs; first += strip_outputs)
		for (size_t done = 0; done < block->depth; done += strip_depth)
		{
			ProductBlock part = OF_T(part_of)(block, first, strip_outputs, done, strip_depth);
			Weights corner = *weights;

			corner.data =
				data + (weights->by_output ? first * stride + done : done * stride + first);
			OF_T(pack)(strip, &corner, part.outputs, part.depth);
			OF_T(chain_panels)(&part, (Panels){strip, PANEL, PANEL * part.depth}, done > 0);
		}
}

/* Adds the upper half of a dot product's chains to the lower, until one is left. */
SCALAR T
OF_T(add_chains)(const V *chains)
{
	typedef T Piece __attribute__((vector_size(16)));
	Piece pieces[DOT_BYTES / 16];

	memcpy(pieces, chains, sizeof(pieces));

	Piece sum = (pieces[0] + pieces[2]) + (pieces[1] + pieces[3]);

	return PIECE == 4 ? (sum[0] + sum[PIECE / 2]) + (sum[1] + sum[PIECE - 1]) : sum[0] + sum[1];
}

SCALAR void
OF_T(dot_tile)(T *out, const T *vector, const T *lines, size_t stride, size_t outputs, size_t depth)
{
	size_t whole = depth - depth % (DOT_VECTORS * LANES(T));
	V chains[DOT_OUTPUTS][DOT_VECTORS] = {{{0}}};

	for (size_t i = 0; i < whole; i += DOT_VECTORS * LANES(T))
#pragma GCC unroll 4
		for (size_t v = 0; v < DOT_VECTORS; v++)
		{
			UNROLL_ALL(4)
			for (size_t o = 0; o < outputs; o++)
				chains[o][v] = MULTIPLY_ADD(*(const V *) (lines + o * stride + i + v * LANES(T)),
											*(const V *) (vector + i + v * LANES(T)), chains[o][v]);
		}
	UNROLL_ALL(4)
	for (size_t o = 0; o < outputs; o++)
	{
		T sum = OF_T(add_chains)(chains[o]);

#pragma GCC unroll 1
		for (size_t i = whole; i < depth; i++)
			sum = JOIN(FUSED_, T)(lines[o * stride + i], vector[i], sum);
		out[o] = sum;
	}
}

static void
OF_T(dot)(const ProductBlock *block, const Weights *weights)
{
	size_t stride = weights->stride;

	for (size_t row = 0; row < block->rows; row++)
	{
		const T *vector = (const T *) block->vectors + row * block->vector_stride;
		const T *lines = weights->data;
		T *out = (T *) block->out + row * block->out_stride;
		size_t o = 0;

		for (; o + DOT_OUTPUTS <= block->outputs; o += DOT_OUTPUTS)
			OF_T(dot_tile)(out + o, vector, lines + o * stride, stride, DOT_OUTPUTS, block->depth);
		for (; o < block->outputs; o++)
			OF_T(dot_tile)(out + o, vector, lines + o * stride, stride, 1, block->depth);
	}
}

#undef MULTIPLY_ADD
#undef OF_T
#undef PANEL
#undef Panels
#undef PIECE
#undef V
