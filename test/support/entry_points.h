/* Each entry point of the core, as a function of one tensor. */
#pragma once

#include "support/support.h"

/* The tensor, and what a call site would keep from one call to the next. */
typedef struct Sample
{
	Tensor tensor;
	Expression *expression;
	CachedOperand cached;
} Sample;

Sample sample_new(Context *cx, DType dtype, Shape shape);
/* Releases what calls have left in it. */
void sample_forget(const Host *host, Sample *sample);

typedef struct EntryPoint
{
	const char *name;
	bool (*call)(Context *cx, const struct EntryPoint *entry, Sample *sample, Tensor *result);
	int variant;
} EntryPoint;

/* The last has no name. */
extern const EntryPoint entry_points[];
