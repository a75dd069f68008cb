/*
 * t[i] and t[i:j], read and assigned.
 *
 * A SubscriptingRef lists the upper bounds of all brackets and the lower bounds of the first few,
 * and PostgreSQL prints exactly those first few as slices. An index that comes before a slice
 * therefore has a lower bound too: the text 'index', where no real bound can be. A view prints
 * t[0][1:3] as t['index'::text:0][1:3], which reads back as the same expression.
 */
#include "pg/storage/fetch.h"
#include "pg/storage/partial.h"

#include "core/formats/typmod.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "executor/execExpr.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/subscripting.h"
#include "parser/parse_coerce.h"
#include "parser/parse_expr.h"
#include "utils/builtins.h"

#define INDEX_MARK "index"

static bool
is_index_mark(const Node *bound)
{
	const Const *constant = (const Const *) bound;

	return IsA(bound, Const) && constant->consttype == TEXTOID && !constant->constisnull &&
		   strcmp(TextDatumGetCString(constant->constvalue), INDEX_MARK) == 0;
}

/* NULL, an open end, stays NULL. */
static Node *
transform_bound(ParseState *parser, Node *written, bool may_be_mark)
{
	if (written == NULL)
		return NULL;

	Node *bound = transformExpr(parser, written, parser->p_expr_kind);

	if (may_be_mark && is_index_mark(bound))
		return bound;

	/* Only implicitly, since an assignment cast would round t[1.5] to t[2]. */
	Node *integer = coerce_to_target_type(parser, bound, exprType(bound), INT8OID, -1,
										  COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);

	if (integer == NULL)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("tensor subscript must be an integer, not %s",
							   format_type_be(exprType(bound))),
						errhint("Cast it to integer. For several indices, use take()."),
						parser_errposition(parser, exprLocation(written))));
	return integer;
}

/* Casting an assigned value straight to the column's dtype keeps a numeric exact. */
static int32
typmod_of_dtype_alone(int32 typmod)
{
	BEGIN_CALL(cx);
	Modifier modifier;

	CHECK(typmod_decode(cx, typmod, &modifier));
	if (modifier.dtype == DT_NONE)
		return -1;

	const char *name = dtype_name(modifier.dtype);

	CHECK(typmod_parse(cx, &name, 1, &typmod));
	return typmod;
}

static void
transform(SubscriptingRef *ref, List *brackets, ParseState *parser, bool has_slice,
		  bool is_assignment)
{
	int through_last_slice = 0;
	ListCell *cell = NULL;

	if (list_length(brackets) > MAX_RANK)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("a tensor cannot have more than %d subscripts", MAX_RANK)));
	ref->refupperindexpr = ref->reflowerindexpr = NIL;
	foreach (cell, brackets)
	{
		A_Indices *bracket = lfirst_node(A_Indices, cell);
		Node *lower = bracket->is_slice
						  ? transform_bound(parser, bracket->lidx, bracket->uidx != NULL)
						  : (Node *) makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1,
											   CStringGetTextDatum(INDEX_MARK), false, false);

		ref->reflowerindexpr = lappend(ref->reflowerindexpr, lower);
		ref->refupperindexpr =
			lappend(ref->refupperindexpr, transform_bound(parser, bracket->uidx, false));
		if (bracket->is_slice)
			through_last_slice = list_length(ref->reflowerindexpr);
	}
	ref->reflowerindexpr = list_truncate(ref->reflowerindexpr, through_last_slice);
	ref->refrestype = ref->refcontainertype;
	ref->reftypmod = is_assignment ? typmod_of_dtype_alone(ref->reftypmod) : -1;
}

static bool
check_subscripts(ExprState *state, ExprEvalStep *step, ExprContext *econtext)
{
	const SubscriptingRefState *ref = step->d.sbsref_subscript.state;
	bool has_null = false;

	for (int i = 0; i < ref->numupper; i++)
		has_null |= (ref->upperprovided[i] && ref->upperindexnull[i]) ||
					(i < ref->numlower && ref->lowerprovided[i] && ref->lowerindexnull[i]);
	if (has_null && ref->isassignment)
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("tensor subscript in assignment must not be null")));
	if (has_null)
		*step->resnull = true;
	return !has_null;
}

static Selection
select_brackets(Context *cx, const SubscriptingRefState *ref, const Shape *shape)
{
	const bool *is_index = ref->workspace;
	Subscript subscripts[MAX_RANK];
	Selection selection;

	ASSERT(ref->numupper <= MAX_RANK);
	for (int i = 0; i < ref->numupper; i++)
	{
		subscripts[i] = (Subscript){is_index[i], {BEFORE_ALL, AFTER_ALL, 1}};
		if (!is_index[i] && ref->lowerprovided[i])
			subscripts[i].slice.start = DatumGetInt64(ref->lowerindex[i]);
		if (ref->upperprovided[i])
			subscripts[i].slice.stop = DatumGetInt64(ref->upperindex[i]);
	}
	CHECK(select_subscripts(cx, shape, subscripts, ref->numupper, &selection));
	return selection;
}

static void
fetch(ExprState *state, ExprEvalStep *step, ExprContext *econtext)
{
	BEGIN_CALL(cx);
	PartialTensor source = partial_open(cx, *step->resvalue);
	Selection selection = select_brackets(cx, step->d.sbsref.state, &source.tensor.shape);
	Tensor result = partial_read(cx, &source, &selection);

	*step->resvalue = tensor_result(cx, &result);
}

/* A NULL tensor has no shape to assign into, and stays NULL. */
static void
assign(ExprState *state, ExprEvalStep *step, ExprContext *econtext)
{
	BEGIN_CALL(cx);
	const SubscriptingRefState *ref = step->d.sbsref.state;

	if (*step->resnull)
		return;
	CHECK(!ref->replacenull || FAIL(cx, STATUS_NULL, "a tensor cannot hold a null item"));

	Tensor target = tensor_of_datum(cx, *step->resvalue);
	Tensor value = tensor_of_datum(cx, ref->replacevalue);
	Selection selection = select_brackets(cx, ref, &target.shape);

	/* A value that had to be detoasted is our own copy already. */
	if (PointerGetDatum(target.stored) == *step->resvalue)
		CHECK(tensor_from_data(cx, target.dtype, &target.shape, target.data, &target));
	CHECK(selection_assign(cx, &target, &selection, &value));
	*step->resvalue = tensor_result(cx, &target);
}

static void
set_up(const SubscriptingRef *ref, SubscriptingRefState *state, SubscriptExecSteps *steps)
{
	bool *is_index = palloc(sizeof(bool) * MAX_RANK);

	if (state->numupper > MAX_RANK)
		elog(ERROR, "too many tensor subscripts");
	for (int i = 0; i < state->numupper; i++)
		is_index[i] =
			i >= state->numlower || exprType(list_nth(ref->reflowerindexpr, i)) == TEXTOID;
	state->workspace = is_index;
	*steps = (SubscriptExecSteps){
		.sbs_check_subscripts = check_subscripts, .sbs_fetch = fetch, .sbs_assign = assign};
}

ENTRY_POINT(tensor_subscript_handler)
{
	static const SubscriptRoutines routines = {
		.transform = transform, .exec_setup = set_up, .fetch_strict = true};

	PG_RETURN_POINTER(&routines);
}
