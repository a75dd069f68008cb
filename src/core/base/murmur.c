/* Austin Appleby's MurmurHash3, in its 32-bit form. */
#include "core/base/murmur.h"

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

/* Up to four bytes, the first being the least significant. */
static u32
read_word(const char *bytes, size_t count)
{
	u32 word = 0;

	for (size_t i = 0; i < count; i++)
		word |= (u32) (u8) bytes[i] << 8 * i;
	return word;
}

bool
murmur_hash(Context *cx, const char *bytes, size_t length, u32 *hash)
{
	size_t words = length / 4;
	u32 state = 0;

	for (size_t i = 0; i < words; i++)
	{
		TRY(context_continue_at(cx, i));
		state = rotate_left(state ^ scramble(read_word(bytes + 4 * i, 4)), 13) * 5 + 0xe6546b64;
	}
	state ^= scramble(read_word(bytes + 4 * words, length % 4)) ^ (u32) length;
	state = (state ^ state >> 16) * 0x85ebca6b;
	state = (state ^ state >> 13) * 0xc2b2ae35;
	*hash = state ^ state >> 16;
	return true;
}
