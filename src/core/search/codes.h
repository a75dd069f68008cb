/*
 * Short codes of vectors, from which bounds.h bounds their distances.
 *
 * A vector is kept as its norm and its direction. The direction, less a centre, is rounded to a
 * byte for each element, in units of the row's own step times that element's scale. The high halves
 * of those bytes alone are a coarser code. The norm of each code's error is kept with the row.
 *
 * Any centre and scales give right answers. Those of similar rows give tight bounds.
 */
#pragma once

#include "core/ops/distance/measure.h"
#include "kernels/codes.h"

#define MAX_CODED_LENGTH 16384

/* A row is padded with zeros, and cut into equal slices. Each slice has a high and a low half. */
typedef struct CodeShape
{
	size_t length;
	size_t padded;
	size_t slices;
	/* Of either half of one slice. */
	size_t slice_bytes;
} CodeShape;

CodeShape code_shape(size_t length);

/* `padded` floats for the centre, and as many for the scales. */
static inline size_t
centering_bytes(const CodeShape *shape)
{
	return 2 * shape->padded * sizeof(f32);
}

typedef struct RowCode
{
	f64 norm;
	/* The inner product of the centre with the direction less the centre. */
	f32 along;
	f32 step;
	bf16 size;
	bf16 coarse_error;
	bf16 fine_error;
	/* The halves of the slices, end to end. They lie in the Coder. */
	const u8 *high;
	const u8 *low;
} RowCode;

/* Codes the rows of one length, and chooses a centering from a sample of them. */
typedef struct Coder
{
	CodeShape shape;
	/* The caller may fill this itself, and must then call coder_use_centering(). */
	f32 *centering;
	f64 *wide_center;
	f32 *inverses;
	size_t sampled;
	f64 *sums;
	f64 *squares;
	f64 *wide_row;
	f32 *residual;
	u8 *bytes;
} Coder;

/* It is one block in `pool`, which is the caller's to release. */
bool coder_create(Context *cx, void *pool, size_t length, Coder **coder);

bool coder_sample(Context *cx, Coder *coder, Vector row);
/* Samples the row that a code stands for under the present centering. */
void coder_sample_code(Coder *coder, const RowCode *code);
/* Makes the sample's centering the present one, and empties the sample. */
void coder_choose_centering(Coder *coder);
void coder_use_centering(Coder *coder);

/* The code lasts until the next. */
bool coder_code(Context *cx, Coder *coder, Vector row, RowCode *code);

/*
 * The norm, or NORM_WITH_NAN, or NORM_WITHOUT_CODE if it is too large or small to work with. The
 * vector may be replaced by a copy in `buffer`, of a dtype that the screening kernels can load.
 */
bool norm_for_coding(Context *cx, Vector *vector, size_t length, f64 *buffer, f64 *norm);

static inline bool
has_direction(f64 norm)
{
	return norm > 0 && norm < NORM_WITHOUT_CODE;
}
