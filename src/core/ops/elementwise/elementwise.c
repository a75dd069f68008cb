/* An operator for each row of the table in scalar/operations.h. Its rule decides the dtypes. */
#include "core/ops/elementwise/elementwise.h"

#include "core/base/operation.h"
#include "core/ops/elementwise/comparisons.h"
#include "core/ops/promotion.h"

static DType
promote_by_rule(Rule rule, const Call *call)
{
	DType dtype = call->args[0]->tensor.dtype;

	if (rule == RULE_LOGIC)
		return DT_b8;
	if (rule == RULE_SELECT)
		return promote_operands(call->args[1], call->args[2]);
	if (call->arg_count > 1 && rule != RULE_BOUND && rule != RULE_REPLACE && rule != RULE_DIGITS)
		dtype = promote_operands(call->args[0], call->args[1]);
	if (rule == RULE_REAL || rule == RULE_TOLERANCE)
		return dtype_real(dtype);
	return dtype == DT_b8 && (rule == RULE_ARITHMETIC || rule == RULE_DIGITS) ? DT_i64 : dtype;
}

static bool
infer_operation(Context *cx, const Call *call, Operand *result)
{
	Rule rule = operation_info[call->op->variant].rule;
	Tensor *value = &result->tensor;

	value->dtype = rule == RULE_COMPARE || rule == RULE_TEST || rule == RULE_TOLERANCE
					   ? DT_b8
					   : promote_by_rule(rule, call);
	for (int i = 1; i < call->arg_count; i++)
		if (call->args[i]->kind != OPERAND_ABSENT)
			TRY(shape_broadcast(cx, &value->shape, &call->args[i]->tensor.shape, &value->shape));
	return true;
}

static Slot
compile_operand(Compiler *compiler, const Call *call, int index, Rule rule, DType promoted)
{
	DType computed = dtype_computed_in(promoted);

	if (rule == RULE_SELECT && index == 0)
		return compile_argument(compiler, 0, DT_b8, DT_b8, CAST_EXPLICIT);
	if (rule == RULE_DIGITS && index == 1)
		return compile_argument(compiler, 1, DT_i32, DT_i32, CAST_ASSIGN);
	if (rule == RULE_TOLERANCE && index >= 2)
		return compile_argument(compiler, index, computed, computed, CAST_EXPLICIT);
	/* The replacements for the infinities default to the dtype's extremes. */
	if (call->args[index]->kind == OPERAND_ABSENT)
		return compile_constant(compiler, computed,
								dtype_highest(promoted) * (index == 2 ? 1 : -1));
	return compile_argument(compiler, index, promoted, computed,
							rule == RULE_BOUND ? CAST_BOUND : CAST_EXPLICIT);
}

Slot
compile_promoted(Compiler *compiler, const Call *call, Operation operation, DType promoted,
				 DType result)
{
	const OperationInfo *info = &operation_info[operation];
	DType direct = dtype_is_half(result) ? DT_f32 : result;
	Slot in[MAX_ARITY] = {{0}};

	ASSERT(info->arity <= MAX_ARITY && info->arity <= call->arg_count);
	/* A bound saturates to uint8, whereas any number but 0 would become true. */
	if (info->rule == RULE_BOUND && promoted == DT_b8)
		promoted = direct = DT_u8;
	for (int i = 0; i < info->arity; i++)
		in[i] = compile_operand(compiler, call, i, info->rule, promoted);
	return compile_cast(
		compiler, compile_operation(compiler, operation, dtype_computed_in(promoted), direct, in),
		result, CAST_ROUND);
}

static Slot
compile_by_rule(Compiler *compiler, const Call *call, const Tensor *result)
{
	Operation operation = (Operation) call->op->variant;
	Rule rule = operation_info[operation].rule;
	DType promoted = promote_by_rule(rule, call);
	Slot exact;

	if (rule == RULE_REPLACE && !dtype_is_float(promoted))
		return compile_argument_as_it_is(compiler, 0);
	if (rule == RULE_COMPARE || rule == RULE_TOLERANCE)
		promoted = comparison_dtype(compiler, call, promoted);
	if (rule == RULE_COMPARE && compile_exact_comparison(compiler, call, promoted, &exact))
		return exact;
	return compile_promoted(compiler, call, operation, promoted, result->dtype);
}

/* By an operation's rule if that has parameters of its own, and otherwise by its arity. */
static const Parameter unary[] = {PARAMETER(t, TENSOR)};
static const Parameter binary[] = {PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)};
static const Parameter of_digits[] = {PARAMETER(t, TENSOR), PARAMETER(digits, TENSOR)};
static const Parameter of_selection[] = {PARAMETER(condition, TENSOR), PARAMETER(a, TENSOR),
										 PARAMETER(b, TENSOR)};
static const Parameter of_bounds[] = {PARAMETER(t, TENSOR), PARAMETER(low, TENSOR),
									  PARAMETER(high, TENSOR)};
static const Parameter of_tolerance[] = {PARAMETER(a, TENSOR), PARAMETER(b, TENSOR),
										 PARAMETER(rtol, TENSOR), PARAMETER(atol, TENSOR)};
static const Parameter of_replacement[] = {PARAMETER(t, TENSOR), PARAMETER(nan, TENSOR),
										   NULLABLE(posinf, NUMBER), NULLABLE(neginf, NUMBER)};

#define PARAMETERS_OF(rule, arity)               \
	((rule) == RULE_DIGITS		? of_digits      \
	 : (rule) == RULE_SELECT	? of_selection   \
	 : (rule) == RULE_BOUND		? of_bounds      \
	 : (rule) == RULE_TOLERANCE ? of_tolerance   \
	 : (rule) == RULE_REPLACE	? of_replacement \
	 : (arity) == 1				? unary          \
								: binary)

#define OPERATION_RECORD(label, arity, rule, dtypes, time, ...)                        \
	OPERATOR(label) = {                                                                \
		.name = #label,                                                                \
		.kind = OPERATOR_ELEMENTWISE,                                                  \
		.parameters = PARAMETERS_OF(RULE_##rule, arity),                               \
		.parameter_count = (arity),                                                    \
		.variant = OP_##label,                                                         \
		.cost = (time),                                                                \
		.infer = infer_operation,                                                      \
		.compile = compile_by_rule,                                                    \
		.is_exceptional = RULE_##rule == RULE_COMPARE || RULE_##rule == RULE_TOLERANCE \
							  ? comparison_is_exceptional                              \
							  : NULL,                                                  \
	};
OPERATION_TABLE(OPERATION_RECORD)

extern OPERATOR(reduce_all);

static bool
expand_allclose(Context *cx, Graph *graph, const int *args, int count, int *node)
{
	return graph_add_call(cx, graph, &operator_isclose, args, count, node) &&
		   graph_add_call(cx, graph, &operator_reduce_all, (int[]){*node}, 1, node);
}

OPERATOR(allclose) = {
	.name = "allclose",
	.kind = OPERATOR_OTHER,
	.parameters = of_tolerance,
	.parameter_count = COUNT_OF(of_tolerance),
	.cost = 4,
	.expand = expand_allclose,
};
