/* Building a graph, and checking each call against its operator's parameters. */
#include "core/graph/graph.h"

void
graph_release(const Host *host, Graph *graph)
{
	if (graph->nodes != NULL)
		host->release(graph->nodes);
	if (graph->edges != NULL)
		host->release(graph->edges);
	*graph = graph_start(graph->pool);
}

/* The array with room for `needed` items, or NULL. */
static void *
grow(Context *cx, void *pool, void *items, size_t size, int *capacity, int needed)
{
	if (needed <= *capacity)
		return items;

	int larger = GREATER(2 * needed, 4);
	void *moved = context_allocate_in(cx, pool, (size_t) larger * size);

	if (moved == NULL)
		return NULL;
	if (items != NULL)
	{
		memcpy(moved, items, (size_t) *capacity * size);
		cx->host->release(items);
	}
	*capacity = larger;
	return moved;
}

static bool
append_node(Context *cx, Graph *graph, const GraphNode *added, int *node)
{
	if (graph->node_count == MAX_NODES)
		return FAIL(cx, STATUS_LIMIT, "a program can have at most %d nodes", MAX_NODES);

	GraphNode *nodes = grow(cx, graph->pool, graph->nodes, sizeof(GraphNode), &graph->node_capacity,
							graph->node_count + 1);

	TRY(nodes != NULL);
	graph->nodes = nodes;
	*node = graph->node_count++;
	nodes[*node] = *added;
	return true;
}

bool
graph_add_input(Context *cx, Graph *graph, int *node)
{
	if (graph->input_count == MAX_ARGUMENTS)
		return FAIL(cx, STATUS_LIMIT, "a program can have at most %d inputs", MAX_ARGUMENTS);
	return append_node(cx, graph,
					   &(GraphNode){NODE_INPUT, .input = {.number = graph->input_count++}}, node);
}

bool
graph_add_attribute(Context *cx, Graph *graph, const Attribute *attribute, int *node)
{
	for (*node = 0; *node < graph->node_count; ++*node)
	{
		const Attribute *other = &graph->nodes[*node].attribute;

		if (graph->nodes[*node].kind == NODE_ATTRIBUTE &&
			other->is_absent == attribute->is_absent && other->type == attribute->type &&
			other->value == attribute->value && shape_equal(&other->list, &attribute->list))
			return true;
	}
	return append_node(cx, graph, &(GraphNode){NODE_ATTRIBUTE, .attribute = *attribute}, node);
}

/* How much of a tensor a parameter needs; 0 for a type that no other can share an input with. */
static int
need_of(ParameterType type)
{
	return type == PARAMETER_HEADER	  ? 1
		   : type == PARAMETER_PART	  ? 2
		   : type == PARAMETER_TENSOR ? 3
									  : 0;
}

/*
 * Indices may be of more SQL types than a tensor may, so they defer to any other use as a tensor.
 */
static ParameterType
common_type(ParameterType a, ParameterType b)
{
	if (a != b && (a == PARAMETER_INDICES || b == PARAMETER_INDICES))
		return PARAMETER_TENSOR;
	return need_of(a) >= need_of(b) ? a : b;
}

static bool
input_fits(const Input *input, const Parameter *parameter)
{
	return !input->is_used || parameters_can_share(input->type, parameter->type);
}

static bool
bind_argument(GraphNode *argument, const Parameter *parameter)
{
	Input *input = &argument->input;

	if (argument->kind == NODE_ATTRIBUTE)
		return argument->attribute.is_absent ? parameter->is_optional
											 : argument->attribute.type == parameter->type;
	if (argument->kind == NODE_CALL)
		return parameter_takes_call(parameter, argument->op);
	TRY(input_fits(input, parameter));
	input->type = input->is_used ? common_type(input->type, parameter->type) : parameter->type;
	input->is_used = true;
	return true;
}

static bool
takes_count(const Operator *op, int count)
{
	for (int i = 0; i < op->parameter_count; i++)
		if (op->parameters[i].is_variadic)
			return count >= op->parameter_count && count <= MAX_ARGUMENTS;
	return count == op->parameter_count ||
		   (count < op->parameter_count && op->parameters[count].is_optional);
}

bool
graph_add_call(Context *cx, Graph *graph, const Operator *op, const int *args, int count, int *node)
{
	size_t bytes = (size_t) count * sizeof(int);

	if (count < 1 || !takes_count(op, count))
		return FAIL(cx, STATUS_PARAMETER, "%s does not take %d arguments", op->name, count);
	for (int i = 0; i < count; i++)
		ASSERT(args[i] >= 0 && args[i] < graph->node_count);
	for (int i = 0; i < count; i++)
		if (!bind_argument(&graph->nodes[args[i]], operator_parameter(op, i, count)))
			return FAIL(cx, STATUS_PARAMETER, "argument \"%s\" of %s is of the wrong kind",
						operator_parameter(op, i, count)->name, op->name);

	/* An equal call comes after its arguments. */
	for (int other = args[0] + 1; other < graph->node_count; other++)
		if (graph->nodes[other].kind == NODE_CALL && graph->nodes[other].op == op &&
			graph->nodes[other].arg_count == count &&
			memcmp(graph_arguments(graph, other), args, bytes) == 0)
		{
			graph->root = *node = other;
			return true;
		}

	int *edges = grow(cx, graph->pool, graph->edges, sizeof(int), &graph->edge_capacity,
					  graph->edge_count + count);
	GraphNode call = {NODE_CALL, .op = op, .first_edge = graph->edge_count, .arg_count = count};

	TRY(edges != NULL);
	graph->edges = edges;
	memcpy(edges + graph->edge_count, args, bytes);
	TRY(append_node(cx, graph, &call, node));
	graph->edge_count += count;
	graph->call_count++;
	graph->root = *node;
	return true;
}

bool
graph_of_call(Context *cx, Graph *graph, const Operator *op, int input_count)
{
	int inputs[MAX_ARGUMENTS] = {0};
	int node = NO_NODE;

	for (int i = 0; i < input_count; i++)
	{
		TRY(graph_add_input(cx, graph, &node));
		inputs[i] = node;
	}
	return graph_add_call(cx, graph, op, inputs, input_count, &node);
}

/* The only call that reads the node, if it reads it only once; otherwise NO_NODE. */
static int
only_reader(const Graph *graph, int node)
{
	int reader = NO_NODE;
	int uses = 0;

	for (int other = node + 1; other <= graph->root; other++)
		for (int i = 0; graph->nodes[other].kind == NODE_CALL && i < graph->nodes[other].arg_count;
			 i++)
			if (graph_arguments(graph, other)[i] == node)
			{
				reader = other;
				uses++;
			}
	return uses == 1 ? reader : NO_NODE;
}

/* The operator that replaces both the node and its reader, or NULL. */
static const Operator *
merged_operator(const Graph *graph, int node)
{
	const GraphNode *call = &graph->nodes[node];
	int reader = call->kind == NODE_CALL && call->op->merged_with != NULL ? only_reader(graph, node)
																		  : NO_NODE;

	return reader != NO_NODE && graph_arguments(graph, reader)[0] == node
			   ? call->op->merged_with(graph->nodes[reader].op)
			   : NULL;
}

static bool
copy_call(Context *cx, const Graph *source, int node, Graph *copy, int *renumbered)
{
	const GraphNode *call = &source->nodes[node];
	int first = graph_arguments(source, node)[0];
	const Operator *merged = merged_operator(source, first);
	const Operator *op = merged != NULL ? merged : call->op;
	int args[MAX_ARGUMENTS] = {0};
	int count = 0;

	for (; merged != NULL && count < source->nodes[first].op->parameter_count; count++)
		if (count < source->nodes[first].arg_count)
			args[count] = renumbered[graph_arguments(source, first)[count]];
		else
			TRY(graph_add_attribute(cx, copy, &(Attribute){.is_absent = true}, &args[count]));
	ASSERT(count + call->arg_count <= MAX_ARGUMENTS);
	for (int i = merged != NULL ? 1 : 0; i < call->arg_count; i++)
		args[count++] = renumbered[graph_arguments(source, node)[i]];
	if (op->expand != NULL)
		return op->expand(cx, copy, args, count, &renumbered[node]);
	return graph_add_call(cx, copy, op, args, count, &renumbered[node]);
}

bool
graph_expand(Context *cx, const Graph *source, Graph *expanded)
{
	int renumbered[MAX_NODES];

	ASSERT(source->root != NO_NODE && expanded->node_count == 0);
	/* The inputs come first, so that an input's node is its number. */
	for (int node = 0; node < source->node_count; node++)
		if (source->nodes[node].kind == NODE_INPUT)
			TRY(graph_add_input(cx, expanded, &renumbered[node]));
	for (int node = 0; node <= source->root; node++)
		if (source->nodes[node].kind == NODE_ATTRIBUTE)
			TRY(graph_add_attribute(cx, expanded, &source->nodes[node].attribute,
									&renumbered[node]));
		else if (source->nodes[node].kind == NODE_CALL && merged_operator(source, node) == NULL)
			TRY(copy_call(cx, source, node, expanded, renumbered));
	return true;
}

/* `position` counts from 1. */
static bool
fail_null(Context *cx, const GraphNode *call, int position)
{
	if (operator_parameter(call->op, position - 1, call->arg_count)->if_null == NULL_IS_ERROR)
		return FAIL(cx, STATUS_NULL, "item %d of the array of tensors is null", position);
	error_set(cx, STATUS_NULL, "argument %d of %s() is a NULL tensor or array", position,
			  call->op->name);
	error_detail(cx, "Its length is unknown, so the later features would move.");
	return FAIL_HINT(cx, "Give a replacement of the right length with coalesce().");
}

bool
graph_propagate_nulls(Context *cx, const Graph *graph, const bool *null_inputs, bool *is_null)
{
	bool nulls[MAX_NODES];

	*is_null = false;
	for (int node = 0; node <= graph->root; node++)
	{
		const GraphNode *own = &graph->nodes[node];
		int refused = 0;

		nulls[node] = own->kind == NODE_INPUT && null_inputs[own->input.number];
		for (int i = 0; own->kind == NODE_CALL && i < own->arg_count; i++)
		{
			NullRule rule = operator_parameter(own->op, i, own->arg_count)->if_null;

			/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): an earlier node */
			if (nulls[graph_arguments(graph, node)[i]])
			{
				nulls[node] |= rule == NULL_GIVES_NULL;
				refused = refused == 0 && rule >= NULL_IS_ERROR ? i + 1 : refused;
			}
		}
		if (refused > 0 && !nulls[node])
			return fail_null(cx, own, refused);
		*is_null |= own->kind == NODE_CALL && nulls[node];
	}
	return true;
}

bool
graph_has_product(const Graph *graph)
{
	for (int node = 0; node < graph->node_count; node++)
	{
		const Operator *merged = merged_operator(graph, node);

		if (graph->nodes[node].kind == NODE_CALL &&
			operator_has_product(merged != NULL ? merged : graph->nodes[node].op))
			return true;
	}
	return false;
}
