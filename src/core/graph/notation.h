/* The operators that a program writes with a symbol. */
#pragma once

#include "core/graph/operator.h"

typedef struct Symbol
{
	const char *text;
	const Operator *op;
	int precedence;
} Symbol;

#define DECLARE_OPERATOR(name, ...) extern OPERATOR(name);
OPERATOR_TABLE(DECLARE_OPERATOR)

/* t[i][a:b] is subscript(t, {1,0}, null, i, a, b): the list says which brackets hold an index. */
extern OPERATOR(subscript);
#define FIRST_BOUND 2

/* NULL if the operator is written as a function. */
static inline const Symbol *
symbol_of(const Operator *op)
{
#define SYMBOL_ROW(name, symbol, precedence) {symbol, &operator_##name, precedence},
	static const Symbol symbols[] = {OPERATOR_TABLE(SYMBOL_ROW)};

	for (int i = 0; i < COUNT_OF(symbols); i++)
		if (symbols[i].op == op)
			return &symbols[i];
	return NULL;
}
