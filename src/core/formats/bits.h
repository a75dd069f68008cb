/* Booleans packed eight to a byte, the first in the highest bit, as NumPy and SQL's bit do. */
#pragma once

#include "core/base/tensor.h"

static inline size_t
packed_bytes(size_t bits)
{
	return (bits + 7) / 8;
}

/* Any element that is not zero is a 1. The last byte is filled up with zeros. */
bool bits_pack(Context *cx, u8 *out, const void *elements, DType dtype, size_t count);
bool bits_unpack(Context *cx, b8 *out, const u8 *packed, size_t count);
