/* A call site that evaluates an Expression from SQL arguments. */
#pragma once

#include "pg/storage/operand_cache.h"

#include "core/executor/expression.h"

typedef struct SiteInput
{
	Oid type;
	/* A literal that has been read, and need not be again. */
	bool settled;
	OperandCache cache;
} SiteInput;

typedef struct Site
{
	Expression *expression;
	Oid tensor_type;
	/* The argument that is input $1. */
	int first_argument;
	SiteInput inputs[FLEXIBLE_ARRAY_MEMBER];
} Site;

/* Checks that the arguments have the types that the program needs. The Site lives in `memory`. */
Site *site_create(Context *cx, FunctionCallInfo fcinfo, const Program *program, int first_argument,
				  Oid tensor_type, MemoryContext memory);

/* Reads the arguments into the expression. False if a NULL among them makes the result NULL. */
bool site_fetch(Context *cx, Site *site, FunctionCallInfo fcinfo);

/* The whole of a call: fetch, evaluate and return. */
Datum site_call(Context *cx, Site *site, FunctionCallInfo fcinfo);
