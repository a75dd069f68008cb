/* Loops over the blocks of rows that a model is fitted on; see fitting.h. */
#include "kernels/fitting.h"

#include "kernels/wide.h"

/* Enough independent comparisons to hide the latency of each. */
#define NEAREST_VECTORS 4
_Static_assert(LANES(f32) * NEAREST_VECTORS <= NEAREST_OVERRUN, "the padding must suffice");

SCALAR f32_vector
load_f32(const void *in, DType from, size_t i)
{
	return *(const f32_vector *) ((const f32 *) in + i);
}

#define load_f64 load_vector

#define PICK_LANES(mask, a, b) (((a) & (mask)) | ((b) & ~(mask)))

/* Without their signs, floats are in the order of their bits, and NaN is last. */
#define LARGEST_MAGNITUDE(T, Bits, all_but_sign)                                  \
	static f64 largest_magnitude_##T(const void *in, size_t count)                \
	{                                                                             \
		T##_mask lanes = {0};                                                     \
		Bits largest = 0;                                                         \
		T result = 0;                                                             \
                                                                                  \
		for (size_t i = 0; i < count && count >= LANES(T); i += LANES(T))         \
		{                                                                         \
			size_t at = LESSER(i, count - LANES(T));                              \
			T##_mask bits = (all_but_sign) & (T##_mask) load_##T(in, DT_##T, at); \
                                                                                  \
			lanes = PICK_LANES(bits > lanes, bits, lanes);                        \
		}                                                                         \
		for (size_t i = 0; i < count && count < LANES(T); i++)                    \
			largest = GREATER(largest, ((const Bits *) in)[i] & (all_but_sign));  \
		for (size_t lane = 0; lane < LANES(T); lane++)                            \
			largest = GREATER(largest, lanes[lane]);                              \
		memcpy(&result, &largest, sizeof(result));                                \
		return result;                                                            \
	}

/* A row's last vector overlaps the one before it. */
#define CENTER(From, T)                                                                    \
	static void center_##From##_##T(const Centering *how, void *block, const void *stored, \
									size_t rows)                                           \
	{                                                                                      \
		const Centering own = *how;                                                        \
		const T *scale = own.scale;                                                        \
		const T *origin = own.origin;                                                      \
                                                                                           \
		for (size_t row = 0; row < rows; row++)                                            \
		{                                                                                  \
			const From *in = (const From *) stored + row * own.in_stride;                  \
			T *out = (T *) block + row * own.out_stride;                                   \
                                                                                           \
			for (size_t i = 0; i < own.width && own.width >= LANES(T); i += LANES(T))      \
			{                                                                              \
				size_t at = LESSER(i, own.width - LANES(T));                               \
                                                                                           \
				*(T##_vector *) (out + at) =                                               \
					load_##T(in, DT_##From, at) * load_##T(scale, DT_##T, at) -            \
					load_##T(origin, DT_##T, at);                                          \
			}                                                                              \
			for (size_t i = 0; i < own.width && own.width < LANES(T); i++)                 \
				out[i] = (T) in[i] * scale[i] - origin[i];                                 \
		}                                                                                  \
	}

#define NEAREST(T)                                                                                \
	static void nearest_##T(i32 *out, const void *scores, const void *terms, size_t centers,      \
							size_t rows)                                                          \
	{                                                                                             \
		for (size_t row = 0; row < rows; row += NEAREST_VECTORS * LANES(T))                       \
		{                                                                                         \
			T##_vector greatest[NEAREST_VECTORS];                                                 \
			T##_mask best[NEAREST_VECTORS];                                                       \
			T##_mask position = {0};                                                              \
                                                                                                  \
			for (size_t v = 0; v < NEAREST_VECTORS; v++)                                          \
			{                                                                                     \
				greatest[v] = (T##_vector){0} - INFINITY;                                         \
				best[v] = position;                                                               \
			}                                                                                     \
			for (size_t center = 0; center < centers; center++, position += 1)                    \
				for (size_t v = 0; v < NEAREST_VECTORS; v++)                                      \
				{                                                                                 \
					T##_vector margin =                                                           \
						load_##T(scores, DT_##T, center * rows + row + v * LANES(T)) -            \
						((const T *) terms)[center];                                              \
					T##_mask wins = margin > greatest[v];                                         \
                                                                                                  \
					greatest[v] =                                                                 \
						(T##_vector) PICK_LANES(wins, (T##_mask) margin, (T##_mask) greatest[v]); \
					best[v] = PICK_LANES(wins, position, best[v]);                                \
				}                                                                                 \
			for (size_t v = 0; v < NEAREST_VECTORS; v++)                                          \
				for (size_t lane = 0; lane < LANES(T); lane++)                                    \
					out[row + v * LANES(T) + lane] = (i32) best[v][lane];                         \
		}                                                                                         \
	}

#define ADD_ROWS(T)                                                                           \
	static void add_rows_##T(f64 *sums, const void *block, size_t stride, const i32 *targets, \
							 const f64 *weights, size_t rows)                                 \
	{                                                                                         \
		for (size_t row = 0; row < rows; row++)                                               \
		{                                                                                     \
			const T *in = (const T *) block + row * stride;                                   \
			f64 *out = sums + (size_t) targets[row] * stride;                                 \
			f64 weight = weights != NULL ? weights[row] : 1;                                  \
			size_t i = 0;                                                                     \
                                                                                              \
			for (; i + LANES(f64) <= stride; i += LANES(f64))                                 \
				*(f64_vector *) (out + i) += load_vector(in, DT_##T, i) * weight;             \
			for (; i < stride; i++)                                                           \
				out[i] += in[i] * weight;                                                     \
		}                                                                                     \
	}

static void
scale_rows(f64 *out, size_t out_stride, const f64 *in, size_t width, const f64 *factors,
		   size_t rows)
{
	for (size_t row = 0; row < rows; row++, out += out_stride, in += width)
	{
		f64 factor = factors[row];

		INDEPENDENT
		for (size_t i = 0; i < width; i++)
			out[i] = in[i] * factor;
	}
}

LARGEST_MAGNITUDE(f32, i32, INT32_MAX)
LARGEST_MAGNITUDE(f64, i64, INT64_MAX)
CENTER(f32, f32)
CENTER(f32, f64)
CENTER(f64, f64)
NEAREST(f32)
NEAREST(f64)
ADD_ROWS(f32)
ADD_ROWS(f64)

#define BY_DTYPE(name) .name = {[DT_f32] = name##_f32, [DT_f64] = name##_f64}
const FittingKernels AT_LEVEL(fitting) = {
	BY_DTYPE(largest_magnitude),
	.center = {[DT_f32] = {[DT_f32] = center_f32_f32, [DT_f64] = center_f32_f64},
			   [DT_f64] = {[DT_f64] = center_f64_f64}},
	.scale_rows = scale_rows,
	BY_DTYPE(nearest),
	BY_DTYPE(add_rows),
};
