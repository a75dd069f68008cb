/*
 * A sort key is an unsigned integer, as wide as its element, that orders as the element does. -0
 * and 0 have the same key, and NaN has the greatest.
 */
#pragma once

#include "core/base/dtype.h"

/* Keys are sorted and searched a byte at a time. */
#define RADIX 256

typedef struct Ordering
{
	size_t size;
	/* The top bit if the dtype has a sign; else 0. */
	u64 sign;
	/* The bits of infinity; 0 for integers. */
	u64 infinity;
	/* Every bit of a key, which is also the key of NaN. */
	u64 last;
	/* `last` for a descending order; else 0. */
	u64 flip;
} Ordering;

static inline Ordering
ordering_of(DType dtype, bool descending)
{
	static const u64 infinities[DTYPE_COUNT] = {
		[DT_f16] = 0x7c00, [DT_bf16] = 0x7f80, [DT_f32] = 0x7f800000, [DT_f64] = 0x7ffULL << 52};
	size_t size = dtype_size(dtype);
	bool is_signed = dtype_class(dtype) == CLASS_SIGNED || dtype_is_float(dtype);
	u64 last = UINT64_MAX >> (64 - 8 * size);

	return (Ordering){size, is_signed ? last / 2 + 1 : 0, infinities[dtype], last,
					  descending ? last : 0};
}

SCALAR u64
load_bits(const void *data, size_t size, size_t index)
{
	return size == 4   ? ((const u32 *) data)[index]
		   : size == 8 ? ((const u64 *) data)[index]
		   : size == 2 ? ((const u16 *) data)[index]
					   : ((const u8 *) data)[index];
}

SCALAR void
store_bits(void *data, size_t size, size_t index, u64 bits)
{
	if (size == 4)
		((u32 *) data)[index] = (u32) bits;
	else if (size == 8)
		((u64 *) data)[index] = bits;
	else if (size == 2)
		((u16 *) data)[index] = (u16) bits;
	else
		((u8 *) data)[index] = (u8) bits;
}

SCALAR u64
key_of_bits(const Ordering *ordering, u64 bits)
{
	if (ordering->infinity == 0)
		return bits ^ ordering->sign ^ ordering->flip;

	/* A branch on the sign would often be mispredicted, so negate without one. */
	u64 magnitude = bits & (ordering->sign - 1);
	u64 negative = 0 - (u64) (bits != magnitude);
	u64 key = (ordering->sign + ((magnitude ^ negative) - negative)) ^ ordering->flip;

	return magnitude > ordering->infinity ? ordering->last : key;
}

SCALAR u64
key_at(const Ordering *ordering, const void *data, size_t index)
{
	return key_of_bits(ordering, load_bits(data, ordering->size, index));
}
