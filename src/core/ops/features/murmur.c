/* Austin Appleby's MurmurHash3, in its 32-bit form. */
#include "core/ops/features/murmur.h"

static u32
rotate_left(u32 word, int bits)
{
	return word << bits | word >> (32 - bits);
}

static u32
scramble(u32 word)
{
	return rotate_left(word * 0xcc9e2d51, 15) * 0x1b873593;
}

bool
murmur_add(Context *cx, Murmur *murmur, const char *bytes, size_t length)
{
	Murmur own = *murmur;

	for (size_t i = 0; i < length; i++)
	{
		TRY(context_continue_at(cx, i));
		own.tail |= (u32) (u8) bytes[i] << 8 * (own.length++ % 4);
		if (own.length % 4 != 0)
			continue;
		own.state = rotate_left(own.state ^ scramble(own.tail), 13) * 5 + 0xe6546b64;
		own.tail = 0;
	}
	*murmur = own;
	return true;
}

u32
murmur_finish(const Murmur *murmur)
{
	u32 state = murmur->state ^ scramble(murmur->tail) ^ (u32) murmur->length;

	state = (state ^ state >> 16) * 0x85ebca6b;
	state = (state ^ state >> 13) * 0xc2b2ae35;
	return state ^ state >> 16;
}
