/* The jsonb options of the aggregates that fit a model. */
#pragma once

#include "pg/call.h"

#include "core/ops/model/model.h"

#include "utils/jsonb.h"

/* Those that were not given have their defaults. The containers point into the given value. */
typedef struct FitOptions
{
	f64 alpha;
	f64 c;
	f64 tol;
	i64 max_iter;
	i64 n_init;
	i64 random_state;
	i64 max_categories;
	bool whiten;
	bool scale;
	bool is_balanced;
	/* An object of positive numbers, and two arrays of strings. Each may be NULL. */
	JsonbContainer *class_weight;
	JsonbContainer *categorical;
	JsonbContainer *ignore;
} FitOptions;

/* `given` may be NULL. */
FitOptions read_options(ModelKind kind, Jsonb *given);

f64 json_number(const JsonbValue *value);

/* Argument `n`, or NULL for an aggregate without options. */
static inline Jsonb *
options_arg(FunctionCallInfo fcinfo, int n)
{
	return n < PG_NARGS() ? PG_GETARG_JSONB_P(n) : NULL;
}

/* Either may be NULL. */
Jsonb *copy_options(const Jsonb *options, MemoryContext memory);
bool is_same_options(const Jsonb *a, const Jsonb *b);
/* Raises an error unless they are the same. */
void check_same_options(const Jsonb *a, const Jsonb *b);

/* Whether any argument after the state is NULL, so that the row is to be skipped. */
static inline bool
has_null_input(FunctionCallInfo fcinfo)
{
	for (int i = 1; i < PG_NARGS(); i++)
		if (PG_ARGISNULL(i))
			return true;
	return false;
}
