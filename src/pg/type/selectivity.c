/*
 * Selectivity of the comparisons of one element.
 *
 * PostgreSQL's estimators run the operator on the values in a column's statistics. These operators
 * refuse a tensor of any other size, and the statistics may hold one from a row that the query
 * would never compare. So each estimator here calls PostgreSQL's only if no such tensor is
 * involved, and otherwise gives PostgreSQL's default.
 */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "catalog/pg_statistic.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

/* `type` is a number type or tensor, or a domain over one. */
static bool
all_have_one_element(const Datum *values, int count, Oid type)
{
	BEGIN_CALL(cx);
	bool all = true;

	if (is_number_type(getBaseType(type)))
		return true;
	for (int i = 0; all && i < count; i++)
	{
		all = header_of_datum(cx, values[i]).count == 1;
		context_release(cx, 0);
	}
	return all;
}

static bool
statistics_are_comparable(const VariableStatData *variable)
{
	const int kinds[] = {STATISTIC_KIND_MCV, STATISTIC_KIND_HISTOGRAM};
	bool comparable = true;

	if (!HeapTupleIsValid(variable->statsTuple))
		return true;
	for (size_t i = 0; comparable && i < lengthof(kinds); i++)
	{
		AttStatsSlot slot;

		if (get_attstatsslot(&slot, variable->statsTuple, kinds[i], InvalidOid,
							 ATTSTATSSLOT_VALUES))
		{
			comparable = all_have_one_element(slot.values, slot.nvalues, slot.valuetype);
			free_attstatsslot(&slot);
		}
	}
	return comparable;
}

/* The arguments are (planner, operator, operands, relation). */
static bool
restriction_is_comparable(FunctionCallInfo fcinfo)
{
	VariableStatData variable;
	Node *other = NULL;
	bool variable_is_left = false;

	if (!get_restriction_variable((PlannerInfo *) PG_GETARG_POINTER(0),
								  (List *) PG_GETARG_POINTER(2), PG_GETARG_INT32(3), &variable,
								  &other, &variable_is_left))
		return false;

	const Const *constant = (const Const *) other;
	bool comparable = !IsA(other, Const) || constant->constisnull ||
					  (all_have_one_element(&constant->constvalue, 1, constant->consttype) &&
					   statistics_are_comparable(&variable));

	ReleaseVariableStats(variable);
	return comparable;
}

/* The arguments are (planner, operator, operands, join type, join). */
static bool
join_is_comparable(FunctionCallInfo fcinfo)
{
	VariableStatData left;
	VariableStatData right;
	bool is_reversed = false;

	get_join_variables((PlannerInfo *) PG_GETARG_POINTER(0), (List *) PG_GETARG_POINTER(2),
					   (SpecialJoinInfo *) PG_GETARG_POINTER(4), &left, &right, &is_reversed);

	bool comparable = statistics_are_comparable(&left) && statistics_are_comparable(&right);

	ReleaseVariableStats(left);
	ReleaseVariableStats(right);
	return comparable;
}

#define ESTIMATOR(builtin, is_comparable, otherwise)                                \
	ENTRY_POINT(tensor_##builtin)                                                   \
	{                                                                               \
		return is_comparable(fcinfo) ? builtin(fcinfo) : Float8GetDatum(otherwise); \
	}
ESTIMATOR(eqsel, restriction_is_comparable, DEFAULT_EQ_SEL)
ESTIMATOR(neqsel, restriction_is_comparable, 1 - DEFAULT_EQ_SEL)
ESTIMATOR(scalarltsel, restriction_is_comparable, DEFAULT_INEQ_SEL)
ESTIMATOR(scalarlesel, restriction_is_comparable, DEFAULT_INEQ_SEL)
ESTIMATOR(scalargtsel, restriction_is_comparable, DEFAULT_INEQ_SEL)
ESTIMATOR(scalargesel, restriction_is_comparable, DEFAULT_INEQ_SEL)
ESTIMATOR(eqjoinsel, join_is_comparable, DEFAULT_EQ_SEL)
ESTIMATOR(neqjoinsel, join_is_comparable, 1 - DEFAULT_EQ_SEL)
