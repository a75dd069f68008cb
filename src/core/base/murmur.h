/* MurmurHash3 for x86 with 32 bits and a seed of 0, which scikit-learn uses to hash features. */
#pragma once

#include "core/base/context.h"

bool murmur_hash(Context *cx, const char *bytes, size_t length, u32 *hash);
