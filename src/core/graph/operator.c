/* The table of all operators. */
#include "core/graph/operator.h"

#include "generated/operator_list.h"

#define DECLARE(name) extern OPERATOR(name);
FOR_OPERATORS(DECLARE)

#define ADDRESS(name) &operator_##name,
const Operator *const operators[] = {FOR_OPERATORS(ADDRESS)};

#define ONE(name) +1
const int operator_count = 0 FOR_OPERATORS(ONE);

/* The position in `operators`, or -1. */
static int
search_name(const char *name, size_t length)
{
	for (int low = 0, high = operator_count; low < high;)
	{
		int middle = (low + high) / 2;
		const char *own = operators[middle]->name;
		int order = strncmp(own, name, length);

		if (order == 0 && strlen(own) == length)
			return middle;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return -1;
}

const Operator *
operator_find(const char *name, size_t length)
{
	int index = search_name(name, length);

	return index >= 0 ? operators[index] : NULL;
}

int
operator_index(const Operator *op)
{
	return search_name(op->name, strlen(op->name));
}

const Parameter *
operator_parameter(const Operator *op, int index, int count)
{
	int extra = count - op->parameter_count;

	for (int i = 0; i < index && i < op->parameter_count; i++)
		if (op->parameters[i].is_variadic)
			return &op->parameters[GREATER(i, index - extra)];
	return &op->parameters[index];
}

Tensor
tensor_of_rows(const Tensor *row, size_t rows)
{
	Tensor stacked = {
		row->dtype, {row->shape.rank + 1, {(i32) rows}}, rows * row->count, row->data, NULL};

	for (int axis = 0; axis < row->shape.rank; axis++)
		stacked.shape.lengths[axis + 1] = row->shape.lengths[axis];
	return stacked;
}

bool
call_chosen_result(Context *cx, const Call *call, int *index)
{
	*index = option_i32(call->args[call->arg_count - 1], 0);
	return (*index >= 0 && *index < call->op->result_count) ||
		   FAIL(cx, STATUS_PARAMETER, "%s has no result %d", call->op->name, *index);
}

bool
run_chosen_result(Context *cx, const Call *call, Tensor *result)
{
	Tensor results[MAX_RESULTS];
	int index = 0;

	TRY(call_chosen_result(cx, call, &index) && call->op->run_all(cx, call, results));
	ASSERT(results[index].dtype == result->dtype &&
		   shape_equal(&results[index].shape, &result->shape));
	*result = results[index];
	return true;
}
