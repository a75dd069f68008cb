/*
 * An expression as a graph of operators, before any dtype or shape is known. A lone `a + b` is a
 * graph, and so is a whole network. Equal sub-expressions share a node.
 */
#pragma once

#include "core/graph/operator.h"

/* These bound the work that a program from SQL can ask for. Memory follows a graph's own size. */
#define MAX_NODES 4096
#define MAX_ARGUMENTS 100

#define NO_NODE (-1)

typedef enum NodeKind
{
	NODE_INPUT,
	NODE_ATTRIBUTE,
	NODE_CALL
} NodeKind;

/* An option whose value is known when the graph is built. */
typedef struct Attribute
{
	/* An absent attribute fits any optional parameter. */
	bool is_absent;
	ParameterType type;
	i64 value;
	Shape list;
} Attribute;

/* What the calls that use an input need of it. */
typedef struct Input
{
	/* Counts from 0. */
	int number;
	bool is_used;
	ParameterType type;
} Input;

typedef struct GraphNode
{
	NodeKind kind;
	union
	{
		Input input;
		Attribute attribute;
		struct
		{
			const Operator *op;
			/* Its arguments are earlier nodes, listed from here on in the graph's `edges`. */
			int first_edge;
			int arg_count;
		};
	};
} GraphNode;

typedef struct Graph
{
	void *pool;
	GraphNode *nodes;
	int node_count;
	int node_capacity;
	int *edges;
	int edge_count;
	int edge_capacity;
	int input_count;
	int call_count;
	/* The call that was asked for last. */
	int root;
} Graph;

static inline const int *
graph_arguments(const Graph *graph, int node)
{
	return graph->edges + graph->nodes[node].first_edge;
}

/* The graph grows in `pool`. It needs graph_release() even if building it fails. */
static inline Graph
graph_start(void *pool)
{
	return (Graph){.pool = pool, .root = NO_NODE};
}

void graph_release(const Host *host, Graph *graph);

/* Each of these sets `node` to the new node, or to an equal one that was there. */
bool graph_add_input(Context *cx, Graph *graph, int *node);
bool graph_add_attribute(Context *cx, Graph *graph, const Attribute *attribute, int *node);
/* Refuses arguments that do not fit the operator's parameters. */
bool graph_add_call(Context *cx, Graph *graph, const Operator *op, const int *args, int count,
					int *node);

/* Makes an empty graph one call whose arguments are its inputs. */
bool graph_of_call(Context *cx, Graph *graph, const Operator *op, int input_count);

/* Whether any call, alone or merged with its reader, passes operator_has_product(). */
bool graph_has_product(const Graph *graph);

/*
 * Copies `source` into an empty graph. It expands the operators that are made of others, and merges
 * a call with its only reader where one operator does the work of both.
 */
bool graph_expand(Context *cx, const Graph *source, Graph *expanded);

/*
 * For inputs of which some are NULL, flagged by their numbers: whether that makes the result NULL.
 * It fails if a NULL reaches a parameter that refuses it.
 */
bool graph_propagate_nulls(Context *cx, const Graph *graph, const bool *null_inputs, bool *is_null);
