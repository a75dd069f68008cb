/* The executor's plan for one node; private to the files that make up the executor. */
#pragma once

#include "core/expression.h"

/* What a plan depends on, for one input. */
typedef struct Signature
{
	OperandKind kind;
	DType dtype;
	bool repeats;
	Shape shape;
} Signature;

struct Stage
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
};

static inline const Operand *
argument(const Expression *expression, int node, int index)
{
	int arg = expression->program.nodes[node].args[index];

	return arg == NO_NODE ? NULL : &expression->operands[arg];
}

/* Works out the dtype and shape of a node from those of its arguments. */
bool infer_node(Context *cx, Expression *expression, int node);

/* Whether `operand` lends only its kind when it meets `other`. */
bool operand_is_weak(const Operand *operand, const Operand *other);

/* The kind of cast that an astype or coerce node makes; saturation is CAST_ROUND. */
CastMode cast_mode_of_node(const Expression *expression, int node);
