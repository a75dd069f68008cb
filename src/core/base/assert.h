/*
 * Assertions of what the code relies on. The sanitizer and fuzzer builds check them, and the others
 * only compile them. A condition that input can break is an error, never an assertion.
 */
#pragma once

#ifdef WITH_ASSERTIONS
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void) sizeof(!(condition)))
#endif
