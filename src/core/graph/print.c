/* Writing a graph as a program. */
#include "core/graph/notation.h"
#include "core/graph/program.h"

#include <stdio.h>

/* Binds tighter than any symbol. */
#define BRACKETS 100

typedef struct Printer
{
	const Graph *graph;
	void (*write)(void *out, const char *piece);
	void *out;
	/* For a call that has been written as #n, that n; else 0. */
	u16 names[MAX_NODES];
} Printer;

static void
write_text(const Printer *printer, const char *text)
{
	printer->write(printer->out, text);
}

static void
write_integer(const Printer *printer, const char *prefix, i64 value)
{
	char text[32];

	(void) snprintf(text, sizeof(text), "%s%lld", prefix, (long long) value);
	write_text(printer, text);
}

static void
write_attribute(const Printer *printer, const Attribute *attribute)
{
	if (attribute->is_absent)
		write_text(printer, "null");
	else if (attribute->type == PARAMETER_FLAG)
		write_text(printer, attribute->value != 0 ? "true" : "false");
	else if (attribute->type == PARAMETER_DTYPE)
		write_text(printer, dtype_name((DType) attribute->value));
	else if (attribute->type == PARAMETER_INTEGER)
		write_integer(printer, "", attribute->value);
	else
	{
		write_text(printer, "{");
		for (int i = 0; i < attribute->list.rank; i++)
			write_integer(printer, i > 0 ? "," : "", attribute->list.lengths[i]);
		write_text(printer, "}");
	}
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the graph */
static void write_node(const Printer *printer, int node, int precedence);

static void
write_bound(const Printer *printer, int node)
{
	const GraphNode *bound = &printer->graph->nodes[node];

	if (bound->kind != NODE_ATTRIBUTE || !bound->attribute.is_absent)
		write_node(printer, node, 0);
}

/* Each bracket of a run addresses the next axis, so ($1[1:])[0] needs its parentheses. */
static void
write_subscripts(const Printer *printer, const int *args, int precedence)
{
	const Shape *is_index = &printer->graph->nodes[args[1]].attribute.list;
	bool is_enclosed = precedence == BRACKETS;

	write_text(printer, is_enclosed ? "(" : "");
	write_node(printer, args[0], BRACKETS);
	for (int i = 0; i < is_index->rank; i++)
	{
		write_text(printer, "[");
		write_bound(printer, args[FIRST_BOUND + 2 * i]);
		write_text(printer, is_index->lengths[i] != 0 ? "" : ":");
		write_bound(printer, args[FIRST_BOUND + 2 * i + 1]);
		write_text(printer, "]");
	}
	write_text(printer, is_enclosed ? ")" : "");
}

/* It needs parentheses unless it binds tighter than `precedence`. */
static void
write_with_symbol(const Printer *printer, const Symbol *symbol, const int *args, int precedence)
{
	bool is_binary = symbol->op->parameter_count == 2;
	bool is_enclosed = symbol->precedence <= precedence;

	write_text(printer, is_enclosed ? "(" : "");
	if (is_binary)
	{
		write_node(printer, args[0], symbol->precedence - 1);
		write_text(printer, " ");
	}
	write_text(printer, symbol->text);
	write_text(printer, is_binary ? " " : "");
	write_node(printer, args[is_binary ? 1 : 0], symbol->precedence);
	write_text(printer, is_enclosed ? ")" : "");
}

static void
write_node(const Printer *printer, int node, int precedence)
{
	const GraphNode *own = &printer->graph->nodes[node];

	if (own->kind == NODE_INPUT)
		write_integer(printer, "$", own->input.number + 1);
	else if (own->kind == NODE_ATTRIBUTE)
		write_attribute(printer, &own->attribute);
	else if (printer->names[node] != 0)
		write_integer(printer, "#", printer->names[node]);
	else if (own->op == &operator_subscript)
		write_subscripts(printer, graph_arguments(printer->graph, node), precedence);
	else if (symbol_of(own->op) != NULL)
		write_with_symbol(printer, symbol_of(own->op), graph_arguments(printer->graph, node),
						  precedence);
	else
	{
		write_text(printer, own->op->name);
		for (int i = 0; i < own->arg_count; i++)
		{
			write_text(printer, i == 0 ? "(" : ", ");
			write_node(printer, graph_arguments(printer->graph, node)[i], 0);
		}
		write_text(printer, ")");
	}
}
/* NOLINTEND(misc-no-recursion) */

void
program_print(const Graph *graph, void (*write)(void *out, const char *piece), void *out)
{
	Printer printer = {graph, write, out, {0}};
	int uses[MAX_NODES] = {0};
	u16 named = 0;

	for (int edge = 0; edge < graph->edge_count; edge++)
		uses[graph->edges[edge]]++;
	for (int node = 0; node < graph->root; node++)
		if (graph->nodes[node].kind == NODE_CALL && uses[node] > 1)
		{
			write_integer(&printer, "#", ++named);
			write_text(&printer, " = ");
			write_node(&printer, node, 0);
			write_text(&printer, "; ");
			printer.names[node] = named;
		}
	write_node(&printer, graph->root, 0);
}
