/*
 * Telling the planner what calls and scans of wide tensors cost.
 *
 * PostgreSQL sees a TOASTed value as an 18-byte pointer. So it takes a call for a cheap one, and
 * the table for one too small to scan in parallel. Support functions correct the first, and a hook
 * the second. Times here are in units of cpu_operator_cost, which stands for about 10 ns.
 */
#include "pg/planner/costs.h"

#include "pg/catalog.h"
#include "pg/planner/widths.h"
#include "pg/recognise.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* Finding a value in a TOAST table, and copying it. */
#define FETCH_TIME 30
#define BYTES_FETCHED_PER_UNIT 50
#define ADDITIONS_PER_UNIT 200
/* For a function that is not an operator, such as a distance. */
#define DEFAULT_ADDITIONS_PER_ELEMENT 2
/* The search for an operand's size stops here, so that planning stays linear in the calls. */
#define MAX_DEPTH 8
/* Workers take whole heap pages, so each needs a few if the work is to be shared evenly. */
#define HEAP_PAGES_PER_WORKER 4

static set_rel_pathlist_hook_type next_set_rel_pathlist;

static bool
is_tensor(const Node *node)
{
	Oid type = exprType(node);

	return type >= FirstNormalObjectId && is_tensor_type(getBaseType(type));
}

static bool
varies_by_row(const Node *node)
{
	return !IsA(node, Const) && !IsA(node, Param);
}

/* An element-wise call's first tensor that varies; otherwise NULL. */
static Node *
elementwise_operand(const Node *node)
{
	const Operator *op = operator_of_function(function_of(node));
	ListCell *each = NULL;

	if (op == NULL || op->kind != OPERATOR_ELEMENTWISE)
		return NULL;
	foreach (each, arguments_of(node))
		if (varies_by_row(lfirst(each)) && is_tensor(lfirst(each)))
			return lfirst(each);
	return NULL;
}

/* An element-wise result is taken to be as large as its operand. */
static TensorSize
size_of(PlannerInfo *root, Node *node)
{
	Node *operand = NULL;
	int depth = 0;

	for (; depth < MAX_DEPTH && (operand = elementwise_operand(node)) != NULL; depth++)
		node = operand;

	TensorSize size = estimate_tensor_size(root, node);

	size.is_toasted &= depth == 0;
	return size;
}

static double
declared_time(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));

	if (tuple == NULL)
		elog(ERROR, "cache lookup failed for function %u", function);

	double time = ((Form_pg_proc) GETSTRUCT(tuple))->procost;

	ReleaseSysCache(tuple);
	return time;
}

/*
 * The smallest tensor that varies is taken for the row's own. A larger one is probably a matrix of
 * weights from a join, which the operand cache fetches only once.
 */
static double
call_time(PlannerInfo *root, Oid function, List *arguments)
{
	const Operator *op = operator_of_function(function);
	double row_elements = -1;
	double most_elements = 0;
	double fetch_time = 0;
	ListCell *each = NULL;

	foreach (each, arguments)
	{
		Node *argument = lfirst(each);

		if (!is_tensor(argument))
			continue;

		TensorSize size = size_of(root, argument);

		if (op != NULL &&
			operator_parameter(op, foreach_current_index(each), list_length(arguments))->type ==
				PARAMETER_HEADER)
			size.elements = size.bytes = 0;
		most_elements = Max(most_elements, size.elements);
		if (!varies_by_row(argument) || (row_elements >= 0 && size.elements > row_elements))
			continue;
		if (size.elements < row_elements)
			fetch_time = 0;
		row_elements = size.elements;
		if (size.is_toasted)
			fetch_time += FETCH_TIME + size.bytes / BYTES_FETCHED_PER_UNIT;
	}

	double additions = row_elements * (op == NULL ? DEFAULT_ADDITIONS_PER_ELEMENT : op->cost);

	/* A product or a broadcast reads each element of its largest operand. */
	additions = Max(additions, most_elements);

	double least_time = declared_time(function);

	return fetch_time + Max(least_time, additions / ADDITIONS_PER_UNIT);
}

/*
 * For a transition function the planner gives no call. It asks once for each aggregate state that
 * uses the function, so the answer is their mean.
 */
static double
transition_time(PlannerInfo *root, Oid function)
{
	double total = 0;
	int count = 0;
	ListCell *each = NULL;

	foreach (each, root == NULL ? NIL : root->aggtransinfos)
	{
		const AggTransInfo *state = lfirst(each);

		if (state->transfn_oid == function)
		{
			total += call_time(root, function, get_tlist_exprs(state->args, false));
			count++;
		}
	}
	return count > 0 ? total / count : declared_time(function);
}

/* Calling this also makes the planner load the library, in time for its hooks. */
ENTRY_POINT(tensor_cost_support)
{
	SupportRequestCost *request = (SupportRequestCost *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestCost))
		PG_RETURN_POINTER(NULL);

	double time = request->node == NULL
					  ? transition_time(request->root, request->funcid)
					  : call_time(request->root, request->funcid, arguments_of(request->node));

	request->startup = 0;
	request->per_tuple = time * cpu_operator_cost;
	PG_RETURN_POINTER(request);
}

ENTRY_POINT(tensor_fusion_support)
{
	return tensor_cost_support(fcinfo);
}

/* The TOAST pages of the tensor columns that the query uses. */
static double
toast_pages(PlannerInfo *root, const RelOptInfo *rel)
{
	List *uses =
		list_make2(rel->reltarget->exprs, extract_actual_clauses(rel->baserestrictinfo, false));
	List *columns = NIL;
	double bytes = 0;
	ListCell *each = NULL;

	foreach (each, pull_var_clause((Node *) uses, PVC_RECURSE_PLACEHOLDERS))
	{
		Var *var = lfirst(each);

		if (!is_tensor((Node *) var) || list_member_int(columns, var->varattno))
			continue;

		TensorSize size = estimate_tensor_size(root, (Node *) var);

		columns = lappend_int(columns, var->varattno);
		bytes += size.is_toasted ? size.bytes : 0;
	}
	return rel->tuples * bytes / BLCKSZ;
}

static bool
can_scan_in_parallel(RelOptInfo *rel, const RangeTblEntry *table)
{
	return rel->consider_parallel && table->rtekind == RTE_RELATION && !table->inh &&
		   (table->relkind == RELKIND_RELATION || table->relkind == RELKIND_MATVIEW) &&
		   table->tablesample == NULL && rel->lateral_relids == NULL && !IS_DUMMY_REL(rel);
}

/* Offers as many workers as the table would get if its tensors were in its rows. Costs decide. */
static void
offer_parallel_scan(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *table)
{
	int most_workers = (int) Min(rel->pages / HEAP_PAGES_PER_WORKER,
								 (BlockNumber) max_parallel_workers_per_gather);
	double pages =
		most_workers > 0 && can_scan_in_parallel(rel, table) ? toast_pages(root, rel) : 0;
	int workers =
		pages > 0 ? compute_parallel_worker(rel, rel->pages + pages, -1, most_workers) : 0;

	if (workers > 0)
		add_partial_path(rel, create_seqscan_path(root, rel, NULL, workers));
	if (next_set_rel_pathlist != NULL)
		next_set_rel_pathlist(root, rel, index, table);
}

void
costs_install(void)
{
	next_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = offer_parallel_scan;
}
