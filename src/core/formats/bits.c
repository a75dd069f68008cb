/* Booleans packed eight to a byte. */
#include "core/formats/bits.h"

#define BLOCK_BITS ((size_t) 4096)
/* Multiplying by this moves bit 0 of byte n to bit 63 - n, and bit 7 - n to the top of byte n. */
#define DIAGONAL 0x8040201008040201
#define LOWEST_BITS 0x0101010101010101

bool
bits_pack(Context *cx, u8 *out, const void *elements, DType dtype, size_t count)
{
	u64 words[BLOCK_BITS / 8];

	for (size_t done = 0; done < count; done += BLOCK_BITS)
	{
		size_t bits = LESSER(BLOCK_BITS, count - done);

		TRY(done == 0 || context_continue(cx));
		words[packed_bytes(bits) - 1] = 0;
		(void) kernels_cast(cx->host->kernels, words, DT_b8,
							(const char *) elements + done * dtype_size(dtype), dtype, bits);
		for (size_t i = 0; i < packed_bytes(bits); i++)
			out[done / 8 + i] = (u8) (words[i] * DIAGONAL >> 56);
	}
	return true;
}

static inline u64
spread(u8 byte)
{
	return (u64) byte * DIAGONAL >> 7 & LOWEST_BITS;
}

bool
bits_unpack(Context *cx, b8 *out, const u8 *packed, size_t count)
{
	for (size_t i = 0; i < count / 8; i++)
	{
		TRY(context_continue_at(cx, i));
		memcpy(out + 8 * i, &(u64){spread(packed[i])}, 8);
	}
	if (count % 8 != 0)
		memcpy(out + count / 8 * 8, &(u64){spread(packed[count / 8])}, count % 8);
	return true;
}
