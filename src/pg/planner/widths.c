/* Estimating the size of a column's values. */
#include "pg/planner/widths.h"

#include "pg/call.h"
#include "pg/catalog.h"
#include "pg/planner/plan_tree.h"

#include "core/formats/typmod.h"

#include "access/detoast.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

static int64
declared_bytes(const Var *var)
{
	BEGIN_CALL(cx);
	Modifier modifier;

	if (!is_tensor_type(var->vartype) || !typmod_decode(cx, var->vartypmod, &modifier) ||
		!modifier.has_shape || modifier.dtype == DT_NONE ||
		!shape_check(cx, &modifier.shape, modifier.dtype))
		return -1;
	return (int64) (HEADER_BYTES(modifier.shape.rank) +
					shape_count(&modifier.shape) * dtype_size(modifier.dtype));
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
