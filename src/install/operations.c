/* Prints the declarations of the element-wise functions and operators, for expand.awk. */
#include "scalar/operations.h"

#include <stdio.h>

typedef enum Exposure
{
	FUNCTION,
	SHARED,
	OPERATOR,
	CUSTOM,
	HIDDEN
} Exposure;

typedef struct Row
{
	const char *name;
	int arity;
	int cost;
	Exposure exposure;
	const char *comment;
} Row;

#define ROW(name, arity, rule, dtypes, cost, sql, comment) {#name, arity, cost, sql, comment},
static const Row rows[] = {OPERATION_TABLE(ROW)};

#define SYMBOL(name, symbol, precedence) [OP_##name] = (symbol),
static const char *const symbols[OPERATION_COUNT] = {OPERATOR_TABLE(SYMBOL)};

/*
 * An integer stays an integer only if each integer type has an overload. Under a name of
 * pg_catalog's, those overloads would capture calls such as power($1, 2).
 */
static const char every_number[] = "tensor:int2 tensor:int4 tensor:int8 tensor:float8 "
								   "int2:tensor int4:tensor int8:tensor float8:tensor";
static const char float8_only[] = "tensor:float8 float8:tensor";

static void
declare(const Row *row, const char *symbol)
{
	const char *prefix = row->exposure == OPERATOR ? "tensor_" : "";
	bool binary = row->arity == 2;

	if (binary)
		printf("@for ARGS(left:right) in tensor:tensor %s\n",
			   row->exposure == SHARED ? float8_only : every_number);
	printf("--- element by element: %s\n", row->comment);
	printf("CREATE FUNCTION %s%s(%s) RETURNS tensor STRICT COST %d FUSED(%s);\n", prefix, row->name,
		   binary ? "a {ARGS.left}, b {ARGS.right}" : "t tensor", 5 + 2 * row->cost, row->name);
	if (symbol != NULL)
		printf("CREATE OPERATOR %s (FUNCTION = %s%s, %s);\n", symbol, prefix, row->name,
			   binary ? "LEFTARG = {ARGS.left}, RIGHTARG = {ARGS.right}" : "RIGHTARG = tensor");
	if (binary)
		printf("@end\n");
}

int
main(void)
{
	for (int operation = 0; operation < OPERATION_COUNT; operation++)
		if (rows[operation].exposure != CUSTOM && rows[operation].exposure != HIDDEN)
			declare(&rows[operation], symbols[operation]);
	return 0;
}
