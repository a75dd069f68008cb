/* Estimating the size of a column's values. */
#include "pg/planner/widths.h"

#include "pg/call.h"
#include "pg/catalog.h"
#include "pg/planner/plan_tree.h"

#include "core/formats/typmod.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/table.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* Where the dtype is not declared, the commonest one stands in. */
#define USUAL_DTYPE DT_f32

/* `if_no_dtype` may be DT_NONE. */
static TensorSize
declared_size(int32 typmod, DType if_no_dtype)
{
	BEGIN_CALL(cx);
	Modifier modifier;

	if (!typmod_decode(cx, typmod, &modifier) || !modifier.has_shape)
		return (TensorSize){0};

	DType dtype = modifier.dtype != DT_NONE ? modifier.dtype : if_no_dtype;

	if (dtype == DT_NONE || !shape_check(cx, &modifier.shape, dtype))
		return (TensorSize){0};

	size_t count = shape_count(&modifier.shape);
	size_t bytes = HEADER_BYTES(modifier.shape.rank) + count * dtype_size(dtype);

	return (TensorSize){.elements = (double) count, .bytes = (double) bytes};
}

static TensorSize
size_of_bytes(double bytes)
{
	return (TensorSize){.elements = bytes / (double) dtype_size(USUAL_DTYPE), .bytes = bytes};
}

/* NULL unless the Var is a column of a table that the planner has looked at. */
static const RelOptInfo *
table_of(const PlannerInfo *root, const Var *var)
{
	int index = (int) var->varno;

	if (root == NULL || var->varlevelsup != 0 || index <= 0 || index >= root->simple_rel_array_size)
		return NULL;

	const RelOptInfo *rel = root->simple_rel_array[index];

	return rel != NULL && rel->rtekind == RTE_RELATION ? rel : NULL;
}

/* The planner holds a lock on the table. Only VACUUM records the size of its TOAST table. */
static double
toast_table_bytes(Oid table_id)
{
	Relation table = table_open(table_id, NoLock);
	Oid toast_id = table->rd_rel->reltoastrelid;

	table_close(table, NoLock);
	if (!OidIsValid(toast_id))
		return 0;

	Relation toast = table_open(toast_id, AccessShareLock);
	double pages = RelationGetNumberOfBlocks(toast);

	table_close(toast, AccessShareLock);
	return pages * BLCKSZ;
}

static TensorSize
column_size(const PlannerInfo *root, const Var *var)
{
	int32 typmod = var->vartypmod;
	const RelOptInfo *rel = table_of(root, var);
	Oid table = rel != NULL ? planner_rt_fetch(rel->relid, root)->relid : InvalidOid;
	/* The bytes that lie in the row, or 0 before ANALYZE. */
	int32 width = rel != NULL ? get_attavgwidth(table, var->varattno) : 0;

	(void) getBaseTypeAndTypmod(var->vartype, &typmod);

	TensorSize size = declared_size(typmod, USUAL_DTYPE);

	if (size.bytes == 0 && rel != NULL && width == (int32) TOAST_POINTER_SIZE && rel->tuples > 0)
		size = size_of_bytes(toast_table_bytes(table) / rel->tuples);
	else if (size.bytes == 0)
		size = size_of_bytes(width);
	size.is_toasted = size.bytes > (double) TOAST_TUPLE_THRESHOLD && width < size.bytes / 4;
	return size;
}

TensorSize
estimate_tensor_size(PlannerInfo *root, Node *node)
{
	while (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	if (IsA(node, Var))
		return column_size(root, (Var *) node);
	if (IsA(node, Const) && !((Const *) node)->constisnull)
		return size_of_bytes((double) toast_raw_datum_size(((Const *) node)->constvalue));
	return declared_size(exprTypmod(node), USUAL_DTYPE);
}

static int64
declared_bytes(const Var *var)
{
	double bytes = is_tensor_type(var->vartype) ? declared_size(var->vartypmod, DT_NONE).bytes : 0;

	return bytes > 0 ? (int64) bytes : -1;
}

/* ANALYZE counts a value in a TOAST table as the size of its pointer. */
static int64
analyzed_bytes(const PlannedStmt *statement, const Var *var)
{
	const RangeTblEntry *table = rt_fetch(var->varno, statement->rtable);
	int32 width = table->rtekind == RTE_RELATION && var->varattno > 0
					  ? get_attavgwidth(table->relid, var->varattno)
					  : 0;

	return width > (int32) TOAST_POINTER_SIZE ? width : -1;
}

int64
estimate_value_bytes(const PlannedStmt *statement, const Plan *plan, const Var *var)
{
	int64 bytes = get_typlen(var->vartype) > 0 ? get_typlen(var->vartype) : declared_bytes(var);

	while (bytes < 0 && (var->varno == OUTER_VAR || var->varno == INNER_VAR))
	{
		List *children = plan_children((Plan *) plan);

		if (children == NIL)
			return -1;
		plan = *(Plan **) (var->varno == OUTER_VAR ? linitial(children) : llast(children));
		var = (const Var *) get_tle_by_resno(plan->targetlist, var->varattno)->expr;
		if (!IsA(var, Var))
			return -1;
	}
	return bytes >= 0 || IS_SPECIAL_VARNO(var->varno) ? bytes : analyzed_bytes(statement, var);
}
