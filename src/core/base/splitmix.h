/* SplitMix64. Seeded tensors and k-means depend on its exact stream. */
#pragma once

#include "scalar/dtype.h"

static inline u64
splitmix_next(u64 *state)
{
	u64 z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}
