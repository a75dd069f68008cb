/* Turning element-wise calls into a pass. */
#include "core/executor/compile.h"

#include "core/base/operation.h"
#include "core/base/walk.h"

#define MAX_LOADS (CALL_LOADS * MAX_PASS_CALLS)
#define MAX_STEPS (CALL_STEPS * MAX_PASS_CALLS + 1)
/* Until registers are assigned, this plus a step's index names its result. */
#define FIRST_RESULT MAX_LOADS

struct Compiler
{
	Context *cx;
	const Expression *expression;
	/* Set if caching an operand's conversion failed. The Context has the error. */
	bool failed;
	/* The calls so far, and where their results are. The last is being compiled. */
	int call_count;
	int calls[MAX_PASS_CALLS];
	Slot results[MAX_PASS_CALLS];
	Pass pass;
	Load loads[MAX_LOADS];
	Source sources[MAX_LOADS];
	Step steps[MAX_STEPS];
};

static int
present_node(const Compiler *compiler)
{
	return compiler->calls[compiler->call_count - 1];
}

const Kernels *
compiler_kernels(const Compiler *compiler)
{
	return compiler->cx->host->kernels;
}

bool
compiling_exception(const Compiler *compiler)
{
	return compiler->expression->plans[present_node(compiler)].is_exceptional;
}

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

Slot
compile_constant(Compiler *compiler, DType dtype, f64 value)
{
	Load load = {.kind = LOAD_SINGLE, .dtype = dtype};

	kernels_cast(compiler_kernels(compiler), &load.single, dtype, &value, DT_f64, 1);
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

Slot
compile_operation(Compiler *compiler, Operation operation, DType dtype, DType result,
				  const Slot in[MAX_ARITY])
{
	Step step = {(u8) operation, (u8) dtype, (u8) result, FAULT_RANGE | FAULT_DIVISION, 0, {0}};

	return add_step(compiler, step, in, operation_info[operation].arity);
}

Slot
compile_cast(Compiler *compiler, Slot from, DType to, CastMode mode)
{
	if (from.dtype == to || (from.dtype == DT_b8 && to == DT_u8))
		return (Slot){from.index, to};
	return add_step(compiler, (Step){STEP_CAST, (u8) from.dtype, (u8) to, (u8) mode, 0, {0}}, &from,
					1);
}

/* Cast kernels saturate to integers by themselves, but overflow to a float's infinity. */
Slot
compile_saturating_cast(Compiler *compiler, Slot from, DType to, CastMode mode)
{
	if (dtype_is_float(to) && dtype_highest(from.dtype) > dtype_highest(to))
	{
		DType wide = dtype_is_float(from.dtype) ? dtype_computed_in(from.dtype) : DT_f64;
		Slot in[MAX_ARITY] = {compile_cast(compiler, from, wide, CAST_ROUND),
							  compile_constant(compiler, wide, dtype_highest(to))};

		from = compile_operation(compiler, OP_clamp_finite, wide, wide, in);
	}
	return compile_cast(compiler, from, to, mode);
}

static Slot
load_array(Compiler *compiler, const Operand *operand, DType dtype)
{
	const Operand *user = &compiler->expression->operands[present_node(compiler)];
	size_t rows = compiler->expression->rows;
	Load load = {.kind = LOAD_DIRECT,
				 .dtype = dtype,
				 .count = operand->tensor.count * (operand->is_batched ? rows : 1)};

	if (load.count != compiler->pass.count)
	{
		Walk walk = walk_broadcast(&operand->tensor.shape, &user->tensor.shape);

		if (user->is_batched)
			walk = walk_of_rows(&walk, rows, operand->is_batched ? operand->tensor.count : 0);
		load.kind = LOAD_BROADCAST;
		load.walk = walk_merged(&walk);
	}
	return add_load(compiler, &load, &(Source){.operand = operand});
}

/* Whether the operand repeats, and the cache now holds it as `dtype`. */
static bool
cache_as(Compiler *compiler, const Operand *operand, DType dtype)
{
	const void *converted = NULL;

	if (operand->tensor.dtype != dtype && !compiler->failed)
		compiler->failed = !operand_converted(compiler->cx, operand, dtype, &converted);
	return converted != NULL;
}

static Slot
result_of(const Compiler *compiler, int node)
{
	int index = 0;

	while (index < compiler->call_count - 1 && compiler->calls[index] != node)
		index++;
	return compiler->results[index];
}

Slot
compile_argument(Compiler *compiler, int index, DType via, DType dtype, CastMode mode)
{
	const Expression *expression = compiler->expression;
	int node = graph_arguments(&expression->graph, present_node(compiler))[index];
	const NodePlan *plan = &expression->plans[node];
	const Operand *operand = &expression->operands[node];
	DType own = operand->tensor.dtype;
	bool is_exact = dtype_promote(own, via) == via;
	bool is_in_pass = plan->placement == PLACED_IN_PASS;
	Slot slot;

	if (is_in_pass ? plan->call.op->kind == OPERATOR_FILL
				   : operand->tensor.count == 1 && !operand->is_batched)
		return add_load(compiler, &(Load){.kind = LOAD_SINGLE, .dtype = dtype},
						&(Source){.operand = operand, .via = via, .mode = mode});
	if (is_in_pass)
		slot = result_of(compiler, node);
	else
		slot = load_array(compiler, operand,
						  is_exact && plan->uses == 1 && cache_as(compiler, operand, dtype) ? dtype
																							: own);
	if (!is_exact)
		slot = mode == CAST_BOUND ? compile_saturating_cast(compiler, slot, via, mode)
								  : compile_cast(compiler, slot, via, mode);
	return compile_cast(compiler, slot, dtype, CAST_ROUND);
}

Slot
compile_argument_as_it_is(Compiler *compiler, int index)
{
	DType own = compiler->expression->plans[present_node(compiler)].call.args[index]->tensor.dtype;

	return compile_argument(compiler, index, own, own, CAST_ROUND);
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
	const Operand *value = &expression->operands[root];
	u8 dtype = (u8) value->tensor.dtype;
	Compiler compiler;
	Slot result = {0};

	compiler.cx = cx;
	compiler.expression = expression;
	compiler.failed = false;
	compiler.call_count = 0;
	compiler.pass =
		(Pass){.count = value->tensor.count * (value->is_batched ? expression->rows : 1),
			   .dtype = value->tensor.dtype,
			   .loads = compiler.loads,
			   .steps = compiler.steps};
	for (int node = expression->graph.input_count; node <= root; node++)
	{
		const NodePlan *plan = &expression->plans[node];

		if (node == root || (plan->placement == PLACED_IN_PASS && plan->consumer == root &&
							 plan->call.op->kind == OPERATOR_ELEMENTWISE))
		{
			compiler.calls[compiler.call_count++] = node;
			result =
				plan->call.op->compile(&compiler, &plan->call, &expression->operands[node].tensor);
			compiler.results[compiler.call_count - 1] = result;
		}
	}
	TRY(!compiler.failed);

	/* Only the last step writes to the output. If the result lies elsewhere, a step copies it. */
	if (compiler.pass.step_count == 0 ||
		result.index != FIRST_RESULT + compiler.pass.step_count - 1)
	{
		u16 from = (u16) result.index;

		compiler.steps[compiler.pass.step_count++] =
			(Step){STEP_CAST, dtype, dtype, 0, 0, {from, from, from, from}};
	}
	assign_registers(&compiler.pass);
	return runner_create(cx, expression->pool, &compiler.pass, compiler.sources, runner);
}
