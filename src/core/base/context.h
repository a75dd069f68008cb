/*
 * What the core needs from its caller, and how it reports failure.
 *
 * A core function returns false after describing the error in its Context. It never jumps, and
 * has no clean-up paths: what it allocates is held by the Context until the caller releases it.
 */
#pragma once

#include "core/base/assert.h"
#include "kernels/kernels.h"

typedef enum Status
{
	STATUS_NONE,
	STATUS_BAD_TEXT,	/* 22P02 */
	STATUS_BAD_BINARY,	/* 22P03 */
	STATUS_DATA,		/* 22000 */
	STATUS_RANGE,		/* 22003 */
	STATUS_NULL,		/* 22004 */
	STATUS_DIVISION,	/* 22012 */
	STATUS_PARAMETER,	/* 22023 */
	STATUS_INDEX,		/* 2202E */
	STATUS_LIMIT,		/* 54000 */
	STATUS_MEMORY,		/* 53200 */
	STATUS_UNAVAILABLE, /* 55000: no BLAS, or no GPU when one is required */
	STATUS_DAMAGED,		/* XX001 */
	STATUS_INTERRUPTED
} Status;

typedef struct Error
{
	Status status;
	char message[512];
	char detail[256];
	char hint[256];
} Error;

struct Context;
struct Selection;
struct Tensor;

typedef struct Host
{
	/* 8-byte aligned, or NULL. `pool` is the caller's own; NULL means for the present call. */
	void *(*allocate)(void *pool, size_t bytes);
	void (*release)(void *block);
	bool (*interrupted)(void);
	/* The shortest digits that round-trip, unterminated; these return the length. */
	int (*print_f32)(float value, char *out);
	int (*print_f64)(double value, char *out);
	const Kernels *kernels;
	/* NULL to stay on the CPU. */
	struct Gpu *gpu;
	/* Fetches the selected elements of an operand whose data the caller has left in storage. */
	bool (*read_part)(struct Context *cx, const void *unfetched, const struct Selection *selection,
					  struct Tensor *result);
	/* LAPACK cannot be interrupted, so this is the side of the largest square matrix to give it. */
	int lapack_limit;
} Host;

#define MAX_HELD 256

typedef struct Context
{
	const Host *host;
	int held_count;
	void *held[MAX_HELD];
	Error error;
} Context;

#define TRY(call)         \
	do                    \
	{                     \
		if (!(call))      \
			return false; \
	} while (0)

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

void error_set(Context *cx, Status status, const char *format, ...) PRINTF_LIKE(3);
void error_detail(Context *cx, const char *format, ...) PRINTF_LIKE(2);
void error_hint(Context *cx, const char *format, ...) PRINTF_LIKE(2);

/* Each is false: `return FAIL(...)`, or `error_set(...); return FAIL_HINT(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_DETAIL(...) (error_detail(__VA_ARGS__), false)
#define FAIL_HINT(...) (error_hint(__VA_ARGS__), false)

/* A short piece of untrusted text for a message, cut to printable ASCII. */
typedef struct Excerpt
{
	char text[48];
} Excerpt;

Excerpt excerpt(const char *text, size_t length);

static inline void
context_start(Context *cx, const Host *host)
{
	cx->host = host;
	cx->held_count = 0;
	cx->error.status = STATUS_NONE;
}

/* Both give NULL after setting the error. The second's block is the caller's to release. */
void *context_allocate(Context *cx, size_t bytes) __attribute__((malloc));
void *context_allocate_in(Context *cx, void *pool, size_t bytes) __attribute__((malloc));

/* Sets `pointer` to room for `count` of what it points to, and says whether that worked. */
#define ALLOCATE(cx, pointer, count) \
	(((pointer) = context_allocate(cx, (size_t) (count) * sizeof(*(pointer)))) != NULL)

/* Takes on a block that the host allocated, if there is room to note it. */
static inline void
context_hold(Context *cx, void *block)
{
	if (cx->held_count < MAX_HELD / 2)
		cx->held[cx->held_count++] = block;
}

/* Hands a block over to the caller. It is fine if the Context does not hold it. */
void context_keep(Context *cx, const void *block);
/* Releases one block early, if the Context holds it. */
void context_drop(Context *cx, const void *block);

/* Releases all that was allocated since `held_count` was `mark`; 0 ends a call. */
static inline void
context_release(Context *cx, int mark)
{
	while (cx->held_count > mark)
		if (cx->held[--cx->held_count] != NULL)
			cx->host->release(cx->held[cx->held_count]);
}

/* False if the caller wants the work stopped. Long loops ask every few milliseconds. */
static inline bool
context_continue(Context *cx)
{
	return !cx->host->interrupted() || FAIL(cx, STATUS_INTERRUPTED, "interrupted");
}

/* For a loop over single elements: asks only now and then. */
static inline bool
context_continue_at(Context *cx, size_t iteration)
{
	return (iteration & 0x3fff) != 0x3fff || context_continue(cx);
}

/* A memcpy, and a memset to zero, that can be interrupted. */
bool context_copy(Context *cx, void *out, const void *in, size_t bytes);
bool context_clear(Context *cx, void *out, size_t bytes);

/*
 * For a new block that will be written in scattered order. One short loop could otherwise map and
 * clear hundreds of huge pages, with no question about interrupts in between.
 */
bool context_touch(Context *cx, void *block, size_t bytes);
