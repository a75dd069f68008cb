/* Evaluating the operators that only select from their argument. */
#include "core/executor/view.h"

bool
view_infer(Context *cx, const Call *call, Tensor *result)
{
	View *view = call->state;
	const Walk *walk = &view->selection.walk;

	TRY(call->op->select(cx, call, &view->selection));
	result->shape = walk_shape(walk);
	TRY(shape_check(cx, &result->shape, result->dtype));

	Walk merged = walk_merged(walk);

	view->is_dense = walk_is_dense(&merged);
	view->is_transpose = !view->is_dense && walk->rank == 2 && view->selection.offset == 0 &&
						 walk->strides[0] == 1 && walk->strides[1] == walk->lengths[0] &&
						 shape_count(&result->shape) == call->args[0]->tensor.count;
	return true;
}

bool
view_in_place(const Call *call, bool may_transpose, Operand *result)
{
	const View *view = call->state;
	const Operand *source = call->args[0];
	bool is_whole = result->tensor.count == source->tensor.count;
	bool transposes = view->is_transpose && may_transpose && call->rows == 0;

	if (source->unfetched != NULL ||
		!(transposes || (view->is_dense && (is_whole || call->rows == 0))))
		return false;
	result->tensor.data = tensor_at(&source->tensor, (size_t) view->selection.offset);
	result->tensor.stored = NULL;
	result->cached = is_whole ? source->cached : NULL;
	result->is_transposed = transposes;
	return true;
}

bool
view_copy(Context *cx, const Call *call, Tensor *result)
{
	const Selection *selection = &((const View *) call->state)->selection;
	const Operand *source = call->args[0];

	if (source->unfetched != NULL)
		return cx->host->read_part(cx, source->unfetched, selection, result);
	if (call->rows == 0)
		return selection_read(cx, &source->tensor, selection, result);

	Selection of_rows = {walk_of_rows(&selection->walk, call->rows, source->tensor.count),
						 selection->offset};

	return selection_read(cx, &source->tensor, &of_rows, result);
}
