/* What the fuzzers share. Each file in targets/ is one program, and defines the first two. */
#pragma once

#include "support/support.h"

/* Whether the input parsed; if not, the Context says why. A broken rule ends the process. */
bool fuzz_input(Context *cx, const u8 *data, size_t size);
/* Calls add_seed() with inputs that must parse. */
bool fuzz_seeds(Context *cx);

void add_seed(const void *data, size_t size);
void add_text_seeds(const char *const *texts, int count);
/* Calls `add` with small tensors of every dtype and of several shapes. */
bool for_sample_tensors(Context *cx, bool (*add)(Context *cx, const Tensor *tensor));

#define INSIST(rule) ((rule) ? (void) 0 : fail_rule(#rule, __FILE__, __LINE__))
__attribute__((noreturn)) void fail_rule(const char *rule, const char *file, int line);

/* Runs a step that may fail only for lack of the memory or the time that an input is given. */
#define MUST(call)                  \
	do                              \
	{                               \
		if (!(call))                \
		{                           \
			INSIST(is_starved(cx)); \
			return false;           \
		}                           \
	} while (0)
bool is_starved(const Context *cx);

bool same_bits(const Tensor *a, const Tensor *b);
/* The tensor must come back the same from its stored, binary, text and npy forms. */
bool round_trip(Context *cx, const Tensor *tensor);
