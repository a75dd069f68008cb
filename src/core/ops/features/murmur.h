/* MurmurHash3 for x86 with 32 bits and a seed of 0, which scikit-learn uses to hash features. */
#pragma once

#include "core/base/context.h"

/* It starts as zeros. */
typedef struct Murmur
{
	u32 state;
	/* The bytes since the last whole word, the first being the least significant. */
	u32 tail;
	size_t length;
} Murmur;

bool murmur_add(Context *cx, Murmur *murmur, const char *bytes, size_t length);
u32 murmur_finish(const Murmur *murmur);
