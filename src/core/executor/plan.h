/* An Expression, and its plan for each node. Only the executor looks at the plan. */
#pragma once

#include "core/base/operand.h"
#include "core/executor/program.h"

/* What a plan depends on, for one input. */
typedef struct Signature
{
	OperandKind kind;
	DType dtype;
	bool repeats;
	Shape shape;
} Signature;

typedef struct Stage
{
	Signature signature;

	/* The dtype to which an operation's operands are promoted. */
	DType promoted;
	/* A comparison with a weak operand that `promoted` cannot hold, which so has to be strong. */
	bool widened;
	/* The permutation of a transpose. */
	Shape axes;

	/* How many nodes need this one's data. */
	int uses;
	/* Whether it gets a tensor of its own, rather than being computed within its user's pass. */
	bool built;
	struct Runner *runner;
	struct RowsAhead *rows_ahead;
} Stage;

typedef struct Expression
{
	Program program;
	/* One for each node. The caller sets the inputs before each evaluation. */
	Operand *operands;

	void *pool;
	Stage *stages;
	/* What the plan was made for; NULL if there is no plan. */
	const Kernels *kernels;
	/* The nodes to evaluate before the root, in order. */
	int schedule_length;
	i16 schedule[MAX_NODES];
	/* A product that is computed straight into the root's result, or NO_NODE. */
	int product_in_place;
} Expression;

static inline const Operand *
argument(const Expression *expression, int node, int index)
{
	int arg = expression->program.nodes[node].args[index];

	return arg == NO_NODE ? NULL : &expression->operands[arg];
}
