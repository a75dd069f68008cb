/* An Expression, and its plan for each node. Only the executor looks at the plan. */
#pragma once

#include "core/graph/graph.h"

/* The most calls in one pass. A longer chain is run as several. */
#define MAX_PASS_CALLS 32

/* What a plan depends on, for one input. */
typedef struct Signature
{
	OperandKind kind;
	DType dtype;
	bool is_cached;
	bool is_batched;
	i64 option;
	Shape shape;
} Signature;

/* How a call's value comes to be computed. */
typedef enum Placement
{
	/* Not at all: only its dtype and shape are used. */
	PLACED_NOWHERE,
	/* In a tensor of its own. An element-wise call is then the root of a pass. */
	PLACED_IN_MEMORY,
	/* As steps of the pass whose root is `consumer`. */
	PLACED_IN_PASS,
	/* As the root of a pass that the reduction `consumer` runs, a block at a time. */
	PLACED_IN_STREAM,
	/* In the tensor of `consumer`, whose pass then overwrites it. Only a product is placed so. */
	PLACED_IN_CONSUMER
} Placement;

typedef struct NodePlan
{
	Call call;
	Placement placement;
	/* The one pass or call that reads this value, or NO_NODE if there are more. */
	int consumer;
	int uses;
	/* Whether some use needs the value in memory. */
	bool must_store;
	bool only_products_read;
	/* The scheduled node during whose evaluation this one is computed, and is last read. */
	int step;
	int last_step;

	/* For the root of a pass. */
	struct Runner *runner;
	int pass_calls;
	/* The calls of the pass that have is_exceptional(), linked through `next_guarded`. */
	int first_guarded;
	int next_guarded;
	bool is_exceptional;

	/* The argument that is placed in a stream or in this node's tensor, or NO_NODE. */
	int deferred;
	/* The values to free after this node, linked through `next_freed`. */
	int first_freed;
	int next_freed;
	/* The allocation that holds this node's value, or NULL if it has none of its own. */
	void *block;
} NodePlan;

typedef struct Expression
{
	/* Expanded, so its first nodes are the inputs. */
	Graph graph;
	/* One for each node. The caller sets the inputs before each evaluation. */
	Operand *operands;
	/* The inputs after this many are constant and present, so a call need not look at them. */
	int varying_inputs;

	/* Whether the plan can take a batch, and the memory that each row of one then needs. */
	bool can_batch;
	size_t row_bytes;
	/* Whether a batch turns many products with a vector into one with a matrix. */
	bool has_batched_product;

	void *pool;
	NodePlan *plans;
	Signature *signatures;
	/* What the plan was made for; NULL if there is no plan. */
	const Kernels *kernels;
	size_t rows;
	/* The nodes to evaluate, in order. The last is the root. */
	int *schedule;
	int schedule_length;
	/* Whether the root makes one number, of arguments that are all in memory. */
	bool ends_in_number;
	bool has_view;
	/*
	 * Whether an input is an option of an element-wise call, so that a pass depends on its value.
	 */
	bool passes_use_options;
} Expression;
