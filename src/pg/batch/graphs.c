/*
 * Evaluating a graph on a batch of rows.
 *
 * The rows are split into groups that one plan of the graph can serve. Within a group, each input
 * is either shared, having one value, or stacked, having one dtype and shape. A group that fails,
 * or that would gain nothing, is left undone.
 */
#include "pg/batch/graphs.h"

#include "pg/batch/stack.h"
#include "pg/catalog.h"
#include "pg/functions/fused.h"
#include "pg/settings.h"
#include "pg/storage/fetch.h"

#include "utils/datum.h"

/*
 * Finding a group looks at every row that is left, so this bounds the time spent on a mixed batch.
 */
#define MAX_GROUPS 24
/* A batch of this many rows shows whether they fall into groups. */
#define ROWS_TO_JUDGE_BY 96

/* On the CPU, a batch and its intermediate values should stay within the L2 cache. */
#define CPU_BATCH_BYTES ((size_t) 384 << 10)
#define FEWEST_CPU_ROWS 96
#define MOST_CPU_ROWS 384
/*
 * Without a product, a batch saves only the cost of calls. Longer rows lose more by being copied.
 */
#define SHORT_ROW_BYTES 1024

typedef struct Grouping
{
	Context *cx;
	Batch *batch;
	CallSite *site;
	int input_count;
	bool has_product;
	bool is_stacked[MAX_ARGUMENTS];
	/* The rows that are in no group yet, and those of the present group. */
	int *waiting;
	int waiting_count;
	int *members;
	int member_count;
	size_t memory_left;
} Grouping;

static const BatchArgument *
input_values(const Grouping *grouping, int input)
{
	return &grouping->batch->arguments[grouping->site->first_argument + input];
}

static NullableDatum
input_value(const Grouping *grouping, int input, int row)
{
	return batch_argument(grouping->batch, grouping->site->first_argument + input, row);
}

static bool
is_same_value(const SiteInput *input, NullableDatum a, NullableDatum b)
{
	if (a.isnull || b.isnull || a.value == b.value)
		return a.isnull == b.isnull;
	return !input->is_by_value && datumIsEqual(a.value, b.value, false, -1);
}

/* Beside a product, a matrix that repeats is taken for weights, so each model gets a group. */
static bool
is_weights(const Grouping *grouping, int input, int leader)
{
	const SiteInput *own = &grouping->site->inputs[input];
	NullableDatum value = input_value(grouping, input, leader);

	if (!grouping->has_product || !reads_stored_tensor(own) ||
		header_of_datum(grouping->cx, value.value).shape.rank < 2)
		return false;
	for (int i = 1; i < grouping->waiting_count; i++)
		if (is_same_value(own, value, input_value(grouping, input, grouping->waiting[i])))
			return true;
	return grouping->waiting_count == 1;
}

static bool
choose_stacked_inputs(Grouping *grouping, int leader)
{
	bool stacks_any = false;

	for (int i = 0; i < grouping->input_count; i++)
	{
		const SiteInput *input = &grouping->site->inputs[i];
		NullableDatum value = input_value(grouping, i, leader);

		grouping->is_stacked[i] = !input_values(grouping, i)->is_shared &&
								  !input_is_null(input, value) && can_stack(input) &&
								  !is_weights(grouping, i, leader);
		stacks_any |= grouping->is_stacked[i];
	}
	return stacks_any;
}

/* False if the row's result is NULL, which is then set, or is an error because of a NULL. */
static bool
has_result(const Grouping *grouping, int row)
{
	bool nulls[MAX_ARGUMENTS];
	bool is_null = false;

	for (int i = 0; i < grouping->input_count; i++)
		nulls[i] = input_is_null(&grouping->site->inputs[i], input_value(grouping, i, row));
	TRY(graph_propagate_nulls(grouping->cx, &grouping->site->expression->graph, nulls, &is_null));
	grouping->batch->results[row] = (NullableDatum){0, true};
	grouping->batch->is_done[row] = is_null;
	return !is_null;
}

static bool
reads_part(const SiteInput *input, Datum datum)
{
	return (input->reading == READING_HEADER || input->reading == READING_PART) &&
		   is_read_in_parts(datum);
}

/* Reads the row's inputs into the site's operands, and plans for them. */
static bool
plan_for_leader(Grouping *grouping, int leader)
{
	Expression *expression = grouping->site->expression;

	TRY(choose_stacked_inputs(grouping, leader));
	for (int i = 0; i < grouping->input_count; i++)
		if (grouping->site->inputs[i].reading == READING_CATEGORIES)
			site_read_input(grouping->cx, grouping->site, i, input_value(grouping, i, leader));
	for (int i = 0; i < grouping->input_count; i++)
	{
		NullableDatum value = input_value(grouping, i, leader);

		/* Stacking would fetch all of a large value, of which the graph reads only a part. */
		TRY(!grouping->is_stacked[i] || !reads_part(&grouping->site->inputs[i], value.value));
		if (grouping->is_stacked[i])
			stack_start(grouping->cx, grouping->site, i, value);
		else if (!expression->operands[i].is_constant)
			site_read_input(grouping->cx, grouping->site, i, value);
		expression->operands[i].is_batched = grouping->is_stacked[i];
	}
	return expression_plan(grouping->cx, expression);
}

static bool
gains_from_batch(const Expression *expression)
{
	return expression->can_batch && expression_result(expression)->is_batched &&
		   (expression->has_batched_product || expression->row_bytes <= SHORT_ROW_BYTES);
}

/* A test that fetches nothing. */
static bool
may_join_group(const Grouping *grouping, int leader, int row)
{
	for (int i = 0; i < grouping->input_count; i++)
	{
		const BatchArgument *argument = input_values(grouping, i);
		const SiteInput *input = &grouping->site->inputs[i];

		if (argument->is_shared)
			continue;
		if (!grouping->is_stacked[i])
			TRY(is_same_value(input, argument->values[leader], argument->values[row]));
		else
			TRY(!input_is_null(input, argument->values[row]) &&
				may_stack(input, &grouping->site->expression->operands[i],
						  argument->values[row].value));
	}
	return true;
}

static bool
stack_row(Grouping *grouping, int row)
{
	for (int i = 0; i < grouping->input_count; i++)
		TRY(!grouping->is_stacked[i] ||
			stack_put(grouping->cx, grouping->site, i, (size_t) grouping->member_count,
					  input_values(grouping, i)->values[row]));
	return true;
}

/* Moves up to `most` waiting rows that are like the leader into the group, and stacks them. */
static bool
gather_members(Grouping *grouping, int leader, int most)
{
	Context *cx = grouping->cx;
	int still_waiting = 0;

	for (int i = 0; i < grouping->input_count; i++)
		TRY(!grouping->is_stacked[i] || stack_allocate(cx, grouping->site, i, (size_t) most));
	for (int i = 0; i < grouping->waiting_count; i++)
	{
		int row = grouping->waiting[i];

		if (grouping->member_count < most && may_join_group(grouping, leader, row) &&
			stack_row(grouping, row))
			grouping->members[grouping->member_count++] = row;
		else if (row != leader)
			grouping->waiting[still_waiting++] = row;
	}
	grouping->waiting_count = still_waiting;
	return grouping->member_count > 0;
}

static size_t
result_bytes(const Tensor *row)
{
	return DOUBLEALIGN(HEADER_BYTES(row->shape.rank) + tensor_bytes(row));
}

/* `rows` holds the members' results end to end. Each becomes a datum of its own. */
static void
hand_out_results(Grouping *grouping, const Tensor *rows)
{
	const Tensor *row = &expression_result(grouping->site->expression)->tensor;
	size_t header_size = HEADER_BYTES(row->shape.rank);
	size_t bytes = tensor_bytes(row);
	size_t total = result_bytes(row) * (size_t) grouping->member_count;
	char *next = allocate_result(grouping->cx, total);
	const char *first = next;

	tensor_write_header(row, (StoredHeader *) next);
	SET_VARSIZE(next, header_size + bytes);
	grouping->memory_left -= total;
	for (int i = 0; i < grouping->member_count; i++, next += result_bytes(row))
	{
		const char *data = (const char *) rows->data + (size_t) i * bytes;
		NullableDatum *result = &grouping->batch->results[grouping->members[i]];

		for (size_t at = 0; i > 0 && at < header_size; at += sizeof(u64))
			memcpy(next + at, first + at, sizeof(u64));
		element_copy(next + header_size, data, bytes);
		result->value = site_returns_tensor(grouping->site)
							? PointerGetDatum(next)
							: site_number_result(grouping->site, data);
		result->isnull = false;
		grouping->batch->is_done[grouping->members[i]] = true;
	}
}

static void
ask_for_rows(const Grouping *grouping, size_t row_bytes)
{
	Batch *batch = grouping->batch;
	size_t rows = Min(Max(CPU_BATCH_BYTES / row_bytes, FEWEST_CPU_ROWS), MOST_CPU_ROWS);

	/* Whole tiles of the product's kernel. */
	rows = rows / FEWEST_CPU_ROWS * FEWEST_CPU_ROWS;
	if (grouping->cx->host->gpu != NULL && grouping->site->expression->has_batched_product)
		rows = PG_INT32_MAX;
	batch->wanted_rows = Max(batch->wanted_rows, (int) rows);
	batch->row_bytes = Max(batch->row_bytes, row_bytes);
}

/* Computes the group of the first waiting row. False if no row was computed. */
static bool
run_group(Grouping *grouping)
{
	Expression *expression = grouping->site->expression;
	int leader = grouping->waiting[0];
	Tensor rows;

	TRY(plan_for_leader(grouping, leader) && gains_from_batch(expression));

	size_t row_bytes = expression->row_bytes + result_bytes(&expression_result(expression)->tensor);
	size_t most = Min(grouping->memory_left / row_bytes, (size_t) grouping->waiting_count);

	ask_for_rows(grouping, row_bytes);
	TRY(most > 0 && gather_members(grouping, leader, (int) most));
	TRY(expression_evaluate_batch(grouping->cx, expression, (size_t) grouping->member_count,
								  &rows));
	hand_out_results(grouping, &rows);
	return true;
}

static void
run_groups(Context *cx, Batch *batch, CallSite *site)
{
	Grouping grouping = {.cx = cx,
						 .batch = batch,
						 .site = site,
						 .input_count = site->expression->graph.input_count,
						 .has_product = graph_has_product(&site->expression->graph),
						 .waiting = palloc(sizeof(int) * (size_t) batch->rows),
						 .members = palloc(sizeof(int) * (size_t) batch->rows),
						 .memory_left = batch->memory_limit};
	int null_rows = 0;
	int done_rows = 0;

	site_choose_host(cx, site);
	for (int row = 0; row < batch->rows; row++)
		grouping.waiting[grouping.waiting_count++] = row;
	for (int groups = 0; grouping.waiting_count > 0 && groups < MAX_GROUPS;)
	{
		int leader = grouping.waiting[0];

		CHECK(context_continue(cx));
		grouping.member_count = 0;
		if (!has_result(&grouping, leader))
			null_rows++;
		else if (run_group(&grouping))
			done_rows += grouping.member_count;
		CHECK(cx->error.status != STATUS_INTERRUPTED);
		context_release(cx, 0);
		groups += grouping.member_count > 0;
		if (grouping.waiting_count > 0 && grouping.waiting[0] == leader)
		{
			grouping.waiting++;
			grouping.waiting_count--;
		}
	}
	if (batch->rows - null_rows >= ROWS_TO_JUDGE_BY && done_rows <= MAX_GROUPS)
		batch->wanted_rows = 0;
	else
		batch->wanted_rows = Max(batch->wanted_rows, FEWEST_CPU_ROWS);
}

void
batch_operator(Batch *batch)
{
	BEGIN_CALL(cx);
	FmgrInfo *function = batch->fcinfo->flinfo;

	if (function->fn_extra == NULL)
		function->fn_extra =
			site_of_operator(cx, batch->fcinfo, operator_of_function(function->fn_oid));
	run_groups(cx, batch, function->fn_extra);
}

void
batch_program(Batch *batch)
{
	BEGIN_CALL(cx);
	FmgrInfo *function = batch->fcinfo->flinfo;

	if (function->fn_extra == NULL)
		function->fn_extra = site_of_program(
			cx, batch->fcinfo, DatumGetTextP(batch_argument(batch, 0, 0).value), function->fn_mcxt);
	run_groups(cx, batch, function->fn_extra);
	for (int row = 0; row < batch->rows; row++)
		statistics.fused_calls += batch->is_done[row];
}
