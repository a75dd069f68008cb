/* Turning the element-wise nodes under one built node into a pass. */
#include "core/executor/compile.h"

#include "core/base/walk.h"
#include "core/executor/infer.h"

/* The most that one call makes is clip() with two saturated bounds. */
#define MAX_LOADS (6 * MAX_CALLS)
#define MAX_STEPS (14 * MAX_CALLS)
/* Until registers are assigned, this plus a step's index names its result. */
#define FIRST_RESULT MAX_LOADS

typedef struct Compiler
{
	const Kernels *kernels;
	const Expression *expression;
	bool speculates;
	Pass pass;
	Load loads[MAX_LOADS];
	Source sources[MAX_LOADS];
	Step steps[MAX_STEPS];
} Compiler;

/* A slot and the dtype that it holds. */
typedef struct Slot
{
	int index;
	DType dtype;
} Slot;

static Slot compile_node(Compiler *compiler, int node);

static Slot
add_load(Compiler *compiler, const Load *load, const Source *source)
{
	int count = compiler->pass.load_count;

	for (int i = 0; i < count && source->operand != NULL; i++)
	{
		const Source *seen = &compiler->sources[i];

		if (seen->operand == source->operand && seen->via == source->via &&
			seen->mode == source->mode && compiler->loads[i].dtype == load->dtype &&
			memcmp(&compiler->loads[i].walk, &load->walk, sizeof(Walk)) == 0)
			return (Slot){i, load->dtype};
	}
	compiler->loads[count] = *load;
	compiler->sources[count] = *source;
	return (Slot){compiler->pass.load_count++, load->dtype};
}

static Slot
add_constant(Compiler *compiler, DType dtype, f64 value)
{
	Load load = {.kind = LOAD_SINGLE, .dtype = dtype};

	kernels_cast(compiler->kernels, &load.single, dtype, &value, DT_f64, 1);
	return add_load(compiler, &load, &(Source){0});
}

/* A step that was made before is not made again. */
static Slot
add_step(Compiler *compiler, Step step, const Slot *in, int arity)
{
	int index = 0;

	for (int i = 0; i < MAX_ARITY; i++)
		step.in[i] = (u16) in[i < arity ? i : 0].index;
	while (index < compiler->pass.step_count &&
		   memcmp(&compiler->steps[index], &step, sizeof(step)) != 0)
		index++;
	if (index == compiler->pass.step_count)
		compiler->steps[compiler->pass.step_count++] = step;
	return (Slot){FIRST_RESULT + index, (DType) step.result};
}

static Slot
add_operation(Compiler *compiler, int operation, DType dtype, DType result,
			  const Slot in[MAX_ARITY])
{
	Step step = {(u8) operation, (u8) dtype, (u8) result, FAULT_RANGE | FAULT_DIVISION, 0, {0}};

	return add_step(compiler, step, in, forms[operation].arity);
}

static Slot
add_cast(Compiler *compiler, Slot from, DType to, CastMode mode)
{
	if (from.dtype == to || (from.dtype == DT_b8 && to == DT_u8))
		return (Slot){from.index, to};
	return add_step(compiler, (Step){STEP_CAST, (u8) from.dtype, (u8) to, (u8) mode, 0, {0}}, &from,
					1);
}

/* Cast kernels saturate to integers by themselves, but overflow to a float's infinity. */
static Slot
add_saturating_cast(Compiler *compiler, Slot from, DType to, CastMode mode)
{
	if (dtype_is_float(to) && dtype_highest(from.dtype) > dtype_highest(to))
	{
		DType wide = dtype_is_float(from.dtype) ? dtype_computed_in(from.dtype) : DT_f64;
		Slot in[MAX_ARITY] = {add_cast(compiler, from, wide, CAST_ROUND),
							  add_constant(compiler, wide, dtype_highest(to))};

		from = add_operation(compiler, OP_clamp_finite, wide, wide, in);
	}
	return add_cast(compiler, from, to, mode);
}

static Slot
load_single(Compiler *compiler, int node, bool uniform, DType via, DType dtype, CastMode mode)
{
	Source source = {.operand = &compiler->expression->operands[node],
					 .via = via,
					 .mode = mode,
					 .uniform = uniform};

	return add_load(compiler, &(Load){.kind = LOAD_SINGLE, .dtype = dtype}, &source);
}

static Slot
load_array(Compiler *compiler, const Operand *operand, const Tensor *user, DType dtype)
{
	Load load = {.kind = LOAD_DIRECT, .dtype = dtype, .count = operand->tensor.count};

	if (operand->tensor.count != user->count)
	{
		Walk walk = walk_broadcast(&operand->tensor.shape, &user->shape);

		load.kind = LOAD_BROADCAST;
		load.walk = walk_merged(&walk);
	}
	return add_load(compiler, &load, &(Source){.operand = operand});
}

/* Whether a repeated operand may be kept converted: it has one such copy, for one dtype. */
static bool
can_load_converted(const Compiler *compiler, const Operand *operand, int node, DType dtype)
{
	return compiler->expression->stages[node].uses == 1 && operand_can_remember(operand, dtype);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the program */

/* Argument `index` of `user`, converted to `via` in the given way and then exactly to `dtype`. */
static Slot
compile_argument(Compiler *compiler, int user, int index, DType via, DType dtype, CastMode mode)
{
	const Expression *expression = compiler->expression;
	int node = expression->program.nodes[user].args[index];
	int form = expression->program.nodes[node].form;
	const Operand *operand = &expression->operands[node];
	DType own = operand->tensor.dtype;
	bool stored = form == NODE_INPUT || expression->stages[node].built;
	bool exact = dtype_promote(own, via) == via;
	Slot slot;

	if (form_is_fill(form) || (stored && operand->tensor.count == 1))
		return load_single(compiler, node, form_is_fill(form), via, dtype, mode);
	if (stored)
		slot =
			load_array(compiler, operand, &expression->operands[user].tensor,
					   exact && can_load_converted(compiler, operand, node, dtype) ? dtype : own);
	else
		slot = compile_node(compiler, node);
	if (!exact)
		slot = mode == CAST_BOUND ? add_saturating_cast(compiler, slot, via, mode)
								  : add_cast(compiler, slot, via, mode);
	return add_cast(compiler, slot, dtype, CAST_ROUND);
}

static Slot
compile_as_it_is(Compiler *compiler, int user, int index)
{
	DType own = argument(compiler->expression, user, index)->tensor.dtype;

	return compile_argument(compiler, user, index, own, own, CAST_ROUND);
}

/* No dtype holds both, and float64 would be inexact. A negative number is the smaller. */
static Slot
compare_signed_with_uint64(Compiler *compiler, int node, int operation, int signed_side)
{
	Slot both[MAX_ARITY] = {compile_as_it_is(compiler, node, 0),
							compile_as_it_is(compiler, node, 1)};
	Slot sign[MAX_ARITY] = {both[signed_side], add_constant(compiler, both[signed_side].dtype, 0)};
	const i8 sample[] = {signed_side == 0 ? -1 : 0, signed_side == 0 ? 0 : -1};
	b8 if_negative = 0;

	kernel_for_operation(compiler->kernels, operation,
						 DT_i8)(&if_negative, (const void *[]){&sample[0], &sample[1]}, 1);
	both[signed_side] = add_cast(compiler, both[signed_side], DT_u64, CAST_ROUND);

	Slot choice[MAX_ARITY] = {{0}};

	choice[0] = add_operation(compiler, OP_less, sign[0].dtype, DT_b8, sign);
	choice[1] = add_constant(compiler, DT_b8, if_negative);
	choice[2] = add_operation(compiler, operation, DT_u64, DT_b8, both);
	return add_operation(compiler, OP_if_else, DT_u8, DT_b8, choice);
}

static Slot
compile_operand(Compiler *compiler, int node, int index, Rule rule, DType promoted)
{
	DType computed = dtype_computed_in(promoted);

	if (rule == RULE_SELECT && index == 0)
		return compile_argument(compiler, node, 0, DT_b8, DT_b8, CAST_EXPLICIT);
	if (rule == RULE_DIGITS && index == 1)
		return compile_argument(compiler, node, 1, DT_i32, DT_i32, CAST_ASSIGN);
	if (rule == RULE_TOLERANCE && index >= 2)
		return compile_argument(compiler, node, index, computed, computed, CAST_EXPLICIT);
	if (argument(compiler->expression, node, index)->kind == OPERAND_ABSENT)
		return add_constant(compiler, computed, dtype_highest(promoted) * (index == 2 ? 1 : -1));
	return compile_argument(compiler, node, index, promoted, computed,
							rule == RULE_BOUND ? CAST_BOUND : CAST_EXPLICIT);
}

static bool
is_comparison(Rule rule)
{
	return rule == RULE_COMPARE || rule == RULE_TOLERANCE;
}

static Slot
compile_operation(Compiler *compiler, int node, int operation)
{
	const Expression *expression = compiler->expression;
	const Form *form = &forms[operation];
	DType promoted = expression->stages[node].promoted;
	DType result = expression->operands[node].tensor.dtype;
	Slot in[MAX_ARITY] = {{0}};

	if (form->rule == RULE_REPLACE && !dtype_is_float(promoted))
		return compile_as_it_is(compiler, node, 0);
	/* A bound saturates to uint8, whereas any number but 0 would become true. */
	if (form->rule == RULE_BOUND && promoted == DT_b8)
		promoted = result = DT_u8;
	if (is_comparison(form->rule))
	{
		DType a = argument(expression, node, 0)->tensor.dtype;
		DType b = argument(expression, node, 1)->tensor.dtype;

		compiler->speculates |= weakly_compared(expression, node) != NULL;
		if (expression->stages[node].widened)
			promoted = dtype_promote(a, b);
		if (form->rule == RULE_COMPARE && promoted == DT_f64 && !dtype_is_float(a) &&
			!dtype_is_float(b))
			return compare_signed_with_uint64(compiler, node, operation, a == DT_u64 ? 1 : 0);
	}
	for (int i = 0; i < form->arity; i++)
		in[i] = compile_operand(compiler, node, i, form->rule, promoted);

	Slot computed = add_operation(compiler, operation, dtype_computed_in(promoted),
								  dtype_is_half(result) ? DT_f32 : result, in);

	return add_cast(compiler, computed, expression->operands[node].tensor.dtype, CAST_ROUND);
}

static Slot
compile_node(Compiler *compiler, int node)
{
	int form = compiler->expression->program.nodes[node].form;
	DType dtype = compiler->expression->operands[node].tensor.dtype;

	if (form_is_fill(form))
		return load_single(compiler, node, true, dtype, dtype, CAST_ROUND);
	if (form != FORM_astype && form != FORM_coerce)
		return compile_operation(compiler, node, form == NODE_BIAS ? OP_add : form);

	CastMode mode = cast_mode_of_node(compiler->expression, node);
	Slot source = compile_as_it_is(compiler, node, 0);

	return mode == CAST_ROUND ? add_saturating_cast(compiler, source, dtype, mode)
							  : add_cast(compiler, source, dtype, mode);
}
/* NOLINTEND(misc-no-recursion) */

const Operand *
weakly_compared(const Expression *expression, int node)
{
	int form = expression->program.nodes[node].form;

	if (form >= OPERATION_COUNT || !is_comparison(forms[form].rule))
		return NULL;

	const Operand *a = argument(expression, node, 0);
	const Operand *b = argument(expression, node, 1);

	return operand_is_weak(a, b) ? a : operand_is_weak(b, a) ? b : NULL;
}

/* A register is reused after its last reader, but not by that reader: an error needs its input. */
static void
assign_registers(Pass *pass)
{
	int last_reader[MAX_STEPS] = {0};
	int holder[MAX_STEPS];

	for (int s = 0; s < pass->step_count; s++)
		for (int i = 0; i < MAX_ARITY; i++)
			if (pass->steps[s].in[i] >= FIRST_RESULT)
				last_reader[pass->steps[s].in[i] - FIRST_RESULT] = s;
	for (int s = 0; s < pass->step_count; s++)
	{
		Step *step = &pass->steps[s];
		bool is_last = s == pass->step_count - 1;
		int free = 0;

		for (int i = 0; i < MAX_ARITY; i++)
			if (step->in[i] >= FIRST_RESULT)
				step->in[i] = pass->steps[step->in[i] - FIRST_RESULT].out;
		while (free < pass->register_count && (is_last || last_reader[holder[free]] >= s))
			free++;
		if (free == pass->register_count && !is_last)
			pass->register_count++;
		holder[free] = s;
		step->out = (u16) (pass->load_count + free);
	}
}

bool
compile_pass(Context *cx, const Expression *expression, int root, Runner **runner)
{
	const Tensor *value = &expression->operands[root].tensor;
	Compiler compiler;

	compiler.kernels = cx->host->kernels;
	compiler.expression = expression;
	compiler.speculates = false;
	compiler.pass = (Pass){.count = value->count,
						   .dtype = value->dtype,
						   .loads = compiler.loads,
						   .steps = compiler.steps};

	Slot result = compile_node(&compiler, root);

	if (compiler.pass.step_count == 0 ||
		result.index != FIRST_RESULT + compiler.pass.step_count - 1)
		compiler.steps[compiler.pass.step_count++] = (Step){
			STEP_CAST,
			(u8) value->dtype,
			(u8) value->dtype,
			0,
			0,
			{(u16) result.index, (u16) result.index, (u16) result.index, (u16) result.index}};
	assign_registers(&compiler.pass);
	TRY(runner_create(cx, expression->pool, &compiler.pass, compiler.sources, runner));
	(*runner)->speculates = compiler.speculates;
	return true;
}
