/* The aggregates roc_auc, average_precision and log_loss. */
#include "pg/aggregates/internal_state.h"
#include "pg/fit/options.h"
#include "pg/fit/row_store.h"

#include "core/fit/ranking.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/fmgrprotos.h"
#include "utils/tuplesort.h"

#define ROWS_PER_READ 512

/* A row of the store. */
typedef struct ScoredRow
{
	f64 truth;
	f64 score;
} ScoredRow;

/* The scores of the rows of one class, from the highest down. */
typedef struct SortedScores
{
	Tuplesortstate *sort;
	bool has_next;
	Datum next;
} SortedScores;

static f64
score_arg(FunctionCallInfo fcinfo)
{
	f64 score = PG_GETARG_FLOAT8(2);

	if (isnan(score))
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION), errmsg("a score is NaN"),
						errhint("To skip such rows, use nullif(score, 'NaN').")));
	return score;
}

/*
 * A sort for each group would make a hash table of many groups slow, so the rows wait in a store.
 */
ENTRY_POINT(tensor_ranking_add)
{
	if (has_null_input(fcinfo))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	RowStore *store = (RowStore *) PG_GETARG_POINTER(0);
	ScoredRow row = {PG_GETARG_BOOL(1), score_arg(fcinfo)};

	if (PG_ARGISNULL(0))
	{
		store = MemoryContextAlloc(aggregate_memory(fcinfo), sizeof(RowStore));
		row_store_start(store, sizeof(row) / sizeof(f64), aggregate_memory(fcinfo));
	}
	memcpy(row_store_append(cx, fcinfo, store, DT_f64), &row, sizeof(row));
	PG_RETURN_POINTER(store);
}

/* Integers sort faster than floats. These are in the reverse order, and the two zeros are equal. */
static int64
sort_key(f64 score)
{
	int64 bits = 0;

	memcpy(&bits, &score, sizeof(bits));
	return bits < 0 ? bits & PG_INT64_MAX : -bits;
}

static void
advance(SortedScores *scores)
{
	bool is_null = false;

#if PG_VERSION_NUM >= 160000
	scores->has_next = tuplesort_getdatum(scores->sort, true, false, &scores->next, &is_null, NULL);
#else
	scores->has_next = tuplesort_getdatum(scores->sort, true, &scores->next, &is_null, NULL);
#endif
}

static void
sort_scores(Context *cx, const TrainingRows *rows, SortedScores *by_truth)
{
	ScoredRow buffer[ROWS_PER_READ];

	for (int truth = 0; truth < 2; truth++)
		by_truth[truth].sort = tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false,
													 work_mem / 4, NULL, 0);
	for (size_t first = 0; first < rows->count; first += ROWS_PER_READ)
	{
		size_t count = Min(ROWS_PER_READ, rows->count - first);
		const ScoredRow *own = rows->read(cx, rows, first, count, buffer);

		CHECK(own != NULL && context_continue(cx));
		for (size_t i = 0; i < count; i++)
			tuplesort_putdatum(by_truth[own[i].truth != 0].sort,
							   Int64GetDatum(sort_key(own[i].score)), false);
	}
	for (int truth = 0; truth < 2; truth++)
	{
		tuplesort_performsort(by_truth[truth].sort);
		advance(&by_truth[truth]);
	}
}

/* Moves past the scores that have this key, and counts them. */
static f64
take_equal(SortedScores *scores, int64 key)
{
	int64 count = 0;

	for (; scores->has_next && DatumGetInt64(scores->next) == key; count++)
	{
		CHECK_FOR_INTERRUPTS();
		advance(scores);
	}
	return (f64) count;
}

static int64
next_key(const SortedScores *scores)
{
	return scores->has_next ? DatumGetInt64(scores->next) : PG_INT64_MAX;
}

static Ranking
rank_rows(FunctionCallInfo fcinfo)
{
	BEGIN_CALL(cx);
	SortedScores by_truth[2];
	Ranking ranking = {0};

	sort_scores(cx, &((const RowStore *) PG_GETARG_POINTER(0))->rows, by_truth);
	while (by_truth[false].has_next || by_truth[true].has_next)
	{
		int64 key = Min(next_key(&by_truth[false]), next_key(&by_truth[true]));

		ranking_add(&ranking, take_equal(&by_truth[true], key), take_equal(&by_truth[false], key));
	}
	tuplesort_end(by_truth[false].sort);
	tuplesort_end(by_truth[true].sort);
	return ranking;
}

ENTRY_POINT(tensor_roc_auc_final)
{
	Ranking ranking = rank_rows(fcinfo);

	PG_RETURN_FLOAT8(ranking_roc_auc(&ranking));
}

ENTRY_POINT(tensor_average_precision_final)
{
	Ranking ranking = rank_rows(fcinfo);

	PG_RETURN_FLOAT8(ranking_average_precision(&ranking));
}

/* Adds the row's loss to the state of avg(float8). */
ENTRY_POINT(tensor_log_loss_add)
{
	LOCAL_FCINFO(add, 2);
	ArrayType *state = PG_GETARG_ARRAYTYPE_P(0);
	f64 score = score_arg(fcinfo);

	if (ARR_NDIM(state) != 1 || ARR_DIMS(state)[0] != 3 || ARR_HASNULL(state))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the state of log_loss must be three numbers")));
	if (score < 0 || score > 1)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("log_loss needs probabilities from 0 to 1, not %g", score)));

	f64 likelihood = PG_GETARG_BOOL(1) ? score : 1 - score;

	InitFunctionCallInfoData(*add, NULL, 2, InvalidOid, fcinfo->context, NULL);
	add->args[0] = fcinfo->args[0];
	add->args[1] = (NullableDatum){
		Float8GetDatum(-log(fmin(fmax(likelihood, DBL_EPSILON), 1 - DBL_EPSILON))), false};
	return float8_accum(add);
}
