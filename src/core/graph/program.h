/*
 * A program is a graph written as text, which is how a plan carries it and how EXPLAIN shows it:
 *
 *	#1 = astype($1, float16) - $2[0:3]; softmax(#1 * #1, -1)
 *
 * $n is an input, and #n is a value that is used more than once. Operators have SQL's precedence.
 * An attribute is an integer, true, false, a dtype, a list such as {2,3}, or null.
 */
#pragma once

#include "core/graph/graph.h"

/* The deepest nesting of calls that program_parse() is sure to read. */
#define MAX_CALL_DEPTH 250

/* Reads untrusted text into an empty graph. */
bool program_parse(Context *cx, Graph *graph, const char *text, size_t length, int input_count);

/* Hands the text to `write` piece by piece. */
void program_print(const Graph *graph, void (*write)(void *out, const char *piece), void *out);
