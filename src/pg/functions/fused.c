/* tensor_fused(program text, VARIADIC "any"), which stands in for a tree of calls. */
#include "pg/functions/fused.h"

#include "pg/arguments.h"
#include "pg/catalog.h"
#include "pg/settings.h"

#include "core/graph/program.h"

#include "nodes/primnodes.h"
#include "utils/memutils.h"

typedef struct FusedSite
{
	/* Holds the rest, and is reset if a call brings another program. */
	MemoryContext memory;
	text *program;
	bool program_is_literal;
	CallSite *site;
} FusedSite;

CallSite *
site_of_program(Context *cx, FunctionCallInfo fcinfo, const text *program, MemoryContext memory)
{
	Graph graph = graph_start(NULL);

	CHECK(program_parse(cx, &graph, VARDATA(program), VARSIZE(program) - VARHDRSZ, PG_NARGS() - 1));
	for (int node = 0; node < graph.node_count; node++)
		if (graph.nodes[node].kind == NODE_CALL)
			check_operator_privilege(graph.nodes[node].op);

	CallSite *site = site_create(cx, fcinfo, &graph, 1, memory);

	graph_release(cx->host, &graph);
	return site;
}

static __attribute__((noinline)) FusedSite *
prepare_site(Context *cx, FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	FusedSite *fused = flinfo->fn_extra;
	text *program = PG_GETARG_TEXT_P(0);
	Node *program_expression = argument_expression(fcinfo, 0);

	if (fused == NULL)
	{
		fused = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(FusedSite));
		fused->memory =
			AllocSetContextCreate(flinfo->fn_mcxt, "tensor program", ALLOCSET_DEFAULT_SIZES);
		flinfo->fn_extra = fused;
	}
	if (fused->site != NULL && VARSIZE(program) == VARSIZE(fused->program) &&
		memcmp(program, fused->program, VARSIZE(program)) == 0)
		return fused;

	fused->site = NULL;
	MemoryContextReset(fused->memory);
	fused->program =
		memcpy(MemoryContextAlloc(fused->memory, VARSIZE(program)), program, VARSIZE(program));
	fused->site = site_of_program(cx, fcinfo, program, fused->memory);
	fused->program_is_literal = program_expression != NULL && IsA(program_expression, Const);
	return fused;
}

ENTRY_POINT(tensor_fused)
{
	BEGIN_CALL(cx);
	FusedSite *fused = fcinfo->flinfo->fn_extra;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (unlikely(fused == NULL || !fused->program_is_literal))
		fused = prepare_site(cx, fcinfo);
	statistics.fused_calls++;
	return site_call(cx, fused->site, fcinfo);
}
