/*
 * Sorting and selecting along an axis, a byte of the key at a time. Unlike qsort(), that is stable,
 * can be interrupted, and has no slow inputs.
 */
#include "core/graph/operator.h"
#include "core/ops/lines.h"
#include "core/ops/reduce/rank.h"

/* Insertion sort beats radix sort on a line of up to this many elements for each byte of a key. */
#define SHORT_LINE 12
/* Up to this k, the top k are found fastest by inserting into a sorted list, in one pass. */
#define MAX_INSERTION_TOP_K 32

/* Elements, and where each came from; `positions` may be NULL. */
typedef struct Items
{
	void *values;
	i64 *positions;
} Items;

SCALAR void
move_item(size_t size, Items to, size_t to_index, Items from, size_t from_index)
{
	store_bits(to.values, size, to_index, load_bits(from.values, size, from_index));
	if (to.positions != NULL)
		to.positions[to_index] = from.positions[from_index];
}

SCALAR void
insertion_sort(const Ordering *ordering, Items items, Items spare, size_t length)
{
	u64 keys[SHORT_LINE * sizeof(u64)];

	for (size_t i = 0; i < length; i++)
	{
		u64 key = key_at(ordering, items.values, i);
		size_t at = i;

		move_item(ordering->size, spare, 0, items, i);
		for (; at > 0 && keys[at - 1] > key; at--)
		{
			keys[at] = keys[at - 1];
			move_item(ordering->size, items, at, items, at - 1);
		}
		keys[at] = key;
		move_item(ordering->size, items, at, spare, 0);
	}
}

SCALAR bool
radix_sort(Context *cx, const Ordering *ordering, Items items, Items spare, size_t length)
{
	size_t size = ordering->size;
	u32 counts[sizeof(u64)][RADIX];
	Items from = items;
	Items to = spare;

	memset(counts, 0, size * sizeof(counts[0]));
	for (size_t i = 0; i < length; i++)
	{
		u64 key = key_at(ordering, from.values, i);

		TRY(context_continue_at(cx, i));
#pragma GCC unroll 8
		for (size_t byte = 0; byte < size; byte++)
			counts[byte][(u8) (key >> 8 * byte)]++;
	}
	for (size_t byte = 0; byte < size; byte++)
	{
		u32 *next = counts[byte];
		Items filled = to;

		if (next[(u8) (key_at(ordering, from.values, 0) >> 8 * byte)] == length)
			continue;
		for (u32 digit = 0, start = 0; digit < RADIX; digit++)
		{
			u32 count = next[digit];

			next[digit] = start;
			start += count;
		}
		for (size_t i = 0; i < length; i++)
		{
			TRY(context_continue_at(cx, i));
			move_item(size, to, next[(u8) (key_at(ordering, from.values, i) >> 8 * byte)]++, from,
					  i);
		}
		to = from;
		from = filled;
	}
	return from.values == items.values ||
		   (context_copy(cx, items.values, from.values, length * size) &&
			(items.positions == NULL ||
			 context_copy(cx, items.positions, from.positions, length * sizeof(i64))));
}

SCALAR bool
sort_sized(Context *cx, Ordering ordering, size_t size, Items items, Items spare, size_t length)
{
	ordering.size = size;
	if (length > SHORT_LINE * size)
		return radix_sort(cx, &ordering, items, spare, length);
	insertion_sort(&ordering, items, spare, length);
	return true;
}

/* Sorts in place. A constant size makes the compiler specialise the loops for each element size. */
static bool
sort_items(Context *cx, Ordering ordering, Items items, Items spare, size_t length)
{
	return ordering.size == 1	? sort_sized(cx, ordering, 1, items, spare, length)
		   : ordering.size == 2 ? sort_sized(cx, ordering, 2, items, spare, length)
		   : ordering.size == 4 ? sort_sized(cx, ordering, 4, items, spare, length)
								: sort_sized(cx, ordering, 8, items, spare, length);
}

static bool
gather_by_insertion(Context *cx, Ordering ordering, const void *line, size_t length, size_t kept,
					Items items)
{
	u64 keys[MAX_INSERTION_TOP_K];

	for (size_t i = 0; i < length; i++)
	{
		u64 key = key_at(&ordering, line, i);
		size_t at = LESSER(i, kept - 1);

		TRY(context_continue_at(cx, i));
		if (i > at && key >= keys[at])
			continue;
		for (; at > 0 && keys[at - 1] > key; at--)
		{
			keys[at] = keys[at - 1];
			items.positions[at] = items.positions[at - 1];
		}
		keys[at] = key;
		items.positions[at] = (i64) i;
	}
	for (size_t i = 0; i < kept; i++)
		store_bits(items.values, ordering.size, i,
				   load_bits(line, ordering.size, (size_t) items.positions[i]));
	return true;
}

/* Copies the `kept` elements that sort first, with equal ones in the order in which they stand. */
static bool
gather_first(Context *cx, Ordering ordering, const void *line, size_t length, size_t kept,
			 Items items)
{
	KeyRange last = {0, ordering.last, length, length - 1};
	size_t taken = 0;

	if (kept <= MAX_INSERTION_TOP_K)
		return gather_by_insertion(cx, ordering, line, length, kept, items);
	if (kept < length)
		TRY(select_rank(cx, ordering, line, length, kept - 1, &last));
	for (size_t i = 0, ties = last.rank + 1; taken < kept; i++)
	{
		u64 key = key_at(&ordering, line, i);

		TRY(context_continue_at(cx, i));
		if (key > last.high || (key >= last.low && ties == 0))
			continue;
		ties -= key >= last.low;
		store_bits(items.values, ordering.size, taken, load_bits(line, ordering.size, i));
		items.positions[taken++] = (i64) i;
	}
	return true;
}

/* The first `kept` of each sorted line, and their positions if `positions` is not NULL. */
static bool
sort_lines(Context *cx, const Lines *lines, bool descending, size_t kept, Tensor *values,
		   Tensor *positions)
{
	Ordering ordering = ordering_of(lines->tensor.dtype, descending);
	Items spare = {0};

	TRY(positions == NULL || lines_new(cx, lines, DT_i64, kept, positions));
	TRY(lines_new(cx, lines, lines->tensor.dtype, kept, values));
	if (values->count == 0)
		return true;
	spare.values = context_allocate(cx, kept * ordering.size);
	TRY(spare.values != NULL && (positions == NULL || ALLOCATE(cx, spare.positions, kept)));
	TRY(context_touch(cx, spare.values, kept * ordering.size));
	TRY(positions == NULL || context_touch(cx, spare.positions, kept * sizeof(i64)));
	for (size_t i = 0; i < lines->count; i++)
	{
		const void *line = tensor_at(&lines->tensor, i * lines->length);
		Items items = {tensor_at(values, i * kept),
					   positions != NULL ? tensor_at(positions, i * kept) : NULL};

		TRY(context_continue(cx));
		TRY(positions != NULL ? gather_first(cx, ordering, line, lines->length, kept, items)
							  : context_copy(cx, items.values, line, kept * ordering.size));
		TRY(sort_items(cx, ordering, items, spare, kept));
	}
	return true;
}

/* The variant says whether the result is the positions, rather than the elements. */
static bool
infer_sort(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	if (call->op->variant != 0)
		result->tensor.dtype = DT_i64;
	return call_axis(cx, call, 1, -1, &axis);
}

static bool
run_sort(Context *cx, const Call *call, Tensor *result)
{
	Tensor source = call_tensor(call, 0);
	bool descending = option_or(call->args[2], false) != 0;
	bool gives_positions = call->op->variant != 0;
	Tensor sorted;
	Lines lines;
	int axis = 0;

	return call_axis(cx, call, 1, -1, &axis) && lines_open(cx, &source, axis, &lines) &&
		   sort_lines(cx, &lines, descending, lines.length, gives_positions ? &sorted : result,
					  gives_positions ? result : NULL) &&
		   lines_close(cx, &lines, result);
}

#define SORT(label, gives_positions)                                                           \
	OPERATOR(label) = {                                                                        \
		.name = #label,                                                                        \
		.kind = OPERATOR_OTHER,                                                                \
		PARAMETERS(PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER), OPTIONAL(descending, FLAG)), \
		.variant = (gives_positions),                                                          \
		.cost = 100,                                                                           \
		.infer = infer_sort,                                                                   \
		.run = run_sort,                                                                       \
		.batch = run_sort,                                                                     \
	}

SORT(sort, false);
SORT(argsort, true);

static bool
infer_top_k(Context *cx, const Call *call, Operand *result)
{
	i32 *lengths = result->tensor.shape.lengths;
	i32 k = option_i32(call->args[1], 0);
	int index = 0;
	int axis = 0;

	TRY(call_chosen_result(cx, call, &index) && call_axis(cx, call, 2, -1, &axis));
	if (k < 0 || k > lengths[axis])
		return FAIL(cx, STATUS_PARAMETER, "k %d is out of range for an axis of length %d", k,
					lengths[axis]);
	lengths[axis] = k;
	if (index == 1)
		result->tensor.dtype = DT_i64;
	return true;
}

/* The scores, and their positions. */
static bool
run_top_k(Context *cx, const Call *call, Tensor *results)
{
	size_t k = (size_t) option_i32(call->args[1], 0);
	Lines lines;

	return lines_open(cx, &call->args[0]->tensor, option_i32(call->args[2], -1), &lines) &&
		   sort_lines(cx, &lines, true, k, &results[0], &results[1]) &&
		   lines_close(cx, &lines, &results[0]) && lines_close(cx, &lines, &results[1]);
}

OPERATOR(top_k) = {
	.name = "top_k",
	.kind = OPERATOR_OTHER,
	SEVERAL_RESULTS(2, run_top_k, PARAMETER(t, TENSOR), PARAMETER(k, INTEGER),
					OPTIONAL(axis, INTEGER)),
	.cost = 10,
	.infer = infer_top_k,
};
