/*
 * An exact search for the nearest rows to several queries.
 *
 * Rows gather in a block. Its product with the queries rules most of them out (screen.h), and the
 * rest are measured as the single distance functions would. So no answer depends on the product.
 */
#include "core/search/search.h"

#include "core/offload/gpu.h"
#include "core/ops/distance/pairwise.h"
#include "kernels/cache_line.h"

/* A block stays in the L2 cache beside its points. A GPU wants more work for each call. */
#define BLOCK_ELEMENTS ((size_t) 1 << 16)
#define GPU_BLOCK_ELEMENTS ((size_t) 1 << 20)
/* A full block is a multiple of this many rows, which is a whole number of panels. */
#define BLOCK_UNIT ((size_t) 32)
#define MAX_BLOCK_ROWS ((size_t) 256)
#define MAX_GPU_BLOCK_ROWS ((size_t) 2048)
#define MAX_BLOCK_BYTES ((size_t) 16 << 20)
/* The queries are multiplied in groups, so that the products of a block take no more room. */
#define MAX_PRODUCTS ((size_t) 1 << 21)

/* With fewer queries or rows, it is quicker to measure every pair. */
#define FEWEST_SCREENED_QUERIES 4
#define FEWEST_SCREENED_ROWS 8
/* Converting a query pays only for this many rows. */
#define FEWEST_ROWS_TO_WIDEN 8

typedef struct Block
{
	Search *search;
	Measurement measurement;
	Vector rows;
	const i64 *ids;
	size_t count;
} Block;

/* Offers a query the block's first `count` rows. */
static bool
measure_first_rows(const Block *block, size_t query, size_t count)
{
	const Measurement *measurement = &block->measurement;
	Search *search = block->search;
	Vector vector = row_of(&search->queries, query);
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(CACHE_LINE)));
	f64 measured[ROWS_PER_STEP];

	if (count >= FEWEST_ROWS_TO_WIDEN)
		vector = query_for_rows(measurement, vector, block->rows.dtype, buffer);
	for (size_t first = 0; first < count; first += ROWS_PER_STEP)
	{
		size_t step = LESSER(ROWS_PER_STEP, count - first);

		TRY(measure_rows(measurement, vector_from(block->rows, first * measurement->length), step,
						 vector, search->query_squares[query], measured));
		for (size_t i = 0; i < step; i++)
			lists_offer(
				&search->lists, query, first + i,
				(Neighbor){as_distance(measurement->metric, measured[i]), block->ids[first + i]});
	}
	return true;
}

/*
 * Offers a query, whose list is full, the rows from `start` on that its products do not rule out.
 */
static bool
measure_candidates(const Block *block, size_t query, size_t start, const f32 *products,
				   const f32 *terms)
{
	const Measurement *measurement = &block->measurement;
	const ScreeningKernels *kernels = measurement->cx->host->kernels->distances->screening;
	Search *search = block->search;

	for (size_t row = start;; row++)
	{
		Bound bound =
			screen_bound(&search->screen, query, lists_heap(&search->lists, query)->distance);
		f64 measured = 0;

		row =
			kernels->next_candidate(products, terms, bound.weight, bound.offset, row, block->count);
		if (row == block->count)
			return true;
		TRY(context_continue(measurement->cx) &&
			measure_pair(measurement, vector_from(block->rows, row * measurement->length),
						 row_of(&search->queries, query), search->query_squares[query], &measured));
		lists_offer(&search->lists, query, row,
					(Neighbor){as_distance(measurement->metric, measured), block->ids[row]});
	}
}

static bool
start_screen(Context *cx, Search *search)
{
	Screen screen = {0};

	if (screen_start(cx, search->lists.pool, search->lists.question.metric, &search->queries,
					 &screen))
		search->screen = screen;
	else if (screen.center != NULL)
		cx->host->release(screen.center);
	return search->screen.center != NULL;
}

/* The block's first `filling` rows go to every list, since the lists are not yet full. */
static bool
screen_block(Context *cx, const Block *block, size_t filling)
{
	Search *search = block->search;
	size_t query_count = row_count_of(&search->queries);
	size_t group = LESSER(query_count, MAX_PRODUCTS / block->count);
	f32 *scratch = NULL;

	TRY(search->screen.center != NULL || start_screen(cx, search));
	TRY(ALLOCATE(cx, scratch, CACHE_LINE + block->count * (block->measurement.length + group + 1)));

	f32 *points = line_start(scratch);
	f32 *products = points + block->count * block->measurement.length;
	f32 *terms = products + block->count * group;

	TRY(screen_rows(cx, &search->screen, block->rows, block->count, points, terms));
	for (size_t first = 0; first < query_count; first += group)
	{
		size_t count = LESSER(group, query_count - first);

		TRY(screen_multiply(cx, &search->screen, first, count, points, block->count, products));
		for (size_t i = 0; i < count; i++)
			TRY((filling == 0 || measure_first_rows(block, first + i, filling)) &&
				measure_candidates(block, first + i, filling, products + i * block->count, terms));
	}
	context_drop(cx, scratch);
	return true;
}

static bool
measure_block(Context *cx, Search *search, Vector rows, const i64 *ids, size_t count)
{
	NeighborLists *lists = &search->lists;
	const Question *question = &lists->question;
	size_t length = (size_t) question->length;
	size_t filling = lists_count_after(lists, count) - lists->count;
	Block block = {search,
				   measurement_for(cx, question->metric, length, rows.dtype, search->queries.dtype),
				   rows, ids, count};

	ASSERT(count > 0 && search->query_squares != NULL);
	TRY(lists_reserve(cx, lists, count));
	if (question->query_count >= FEWEST_SCREENED_QUERIES &&
		count - filling >= FEWEST_SCREENED_ROWS && screen_suits(question->metric, length))
		TRY(screen_block(cx, &block, filling));
	else
		for (size_t query = 0; query < (size_t) question->query_count; query++)
			TRY(measure_first_rows(&block, query, count));
	lists->count += filling;
	return true;
}

bool
search_flush(Context *cx, Search *search)
{
	size_t count = search->waiting;

	search->waiting = 0;
	return count == 0 ||
		   measure_block(cx, search, (Vector){search->dtype, search->rows}, search->ids, count);
}

bool
search_set_queries(Context *cx, Search *search, const Tensor *queries)
{
	const Question *question = &search->lists.question;
	Measurement measurement = {cx, question->metric, (size_t) question->length, false};

	search->queries = *queries;
	search->query_squares =
		context_allocate_in(cx, search->lists.pool, row_count_of(queries) * sizeof(f64));
	TRY(search->query_squares != NULL);
	for (size_t i = 0; i < row_count_of(queries); i++)
		TRY(context_continue(cx) &&
			sum_squares(&measurement, row_of(queries, i), &search->query_squares[i]));
	return true;
}

/* How many rows like this one make a full block; 0 if they are better measured one by one. */
static size_t
full_block_rows(const Context *cx, const Search *search, const Tensor *row)
{
	const Gpu *gpu = cx->host->gpu;
	bool has_gpu = gpu != NULL && (gpu->usable || gpu->forced);
	size_t rows = (has_gpu ? GPU_BLOCK_ELEMENTS : BLOCK_ELEMENTS) / GREATER(row->count, 1);

	if (search->lists.question.query_count < FEWEST_SCREENED_QUERIES ||
		tensor_bytes(row) > MAX_BLOCK_BYTES / BLOCK_UNIT)
		return 0;
	return LESSER(GREATER(rows / BLOCK_UNIT, 1) * BLOCK_UNIT,
				  has_gpu ? MAX_GPU_BLOCK_ROWS : MAX_BLOCK_ROWS);
}

/* For a block that is empty. */
static bool
replace_block(Context *cx, Search *search, const Tensor *row, size_t capacity)
{
	i64 *ids = context_allocate_in(cx, search->lists.pool,
								   CACHE_LINE + capacity * (sizeof(i64) + tensor_bytes(row)));

	TRY(ids != NULL);
	if (search->ids != NULL)
		cx->host->release(search->ids);
	search->ids = ids;
	search->rows = line_start(ids + capacity);
	search->capacity = capacity;
	search->dtype = row->dtype;
	return true;
}

static bool
check_row(Context *cx, const Search *search, const Tensor *row)
{
	TRY(check_metric_dtypes(cx, search->lists.question.metric, row->dtype, search->queries.dtype));
	if (row->shape.rank == 1 && row->shape.lengths[0] == search->lists.question.length)
		return true;
	error_set(cx, STATUS_DATA, "cannot compare a row of shape %s with queries of shape %s",
			  shape_text(&row->shape).text, shape_text(&search->queries.shape).text);
	return FAIL_DETAIL(cx, "Each row must be a vector as long as a query.");
}

bool
search_add(Context *cx, Search *search, const Tensor *row, i64 id)
{
	TRY(check_row(cx, search, row));
	if (search->waiting == search->capacity || row->dtype != search->dtype)
	{
		size_t most = full_block_rows(cx, search, row);
		/* Blocks start small and double, so that a small group takes little memory. */
		size_t capacity = LESSER(GREATER(2 * search->capacity, BLOCK_UNIT / 4), most);

		TRY(search_flush(cx, search));
		if (most == 0)
			return measure_block(cx, search, (Vector){row->dtype, row->data}, &id, 1);
		if (capacity != search->capacity || row->dtype != search->dtype)
			TRY(replace_block(cx, search, row, capacity));
	}
	ASSERT(search->waiting < search->capacity && row->dtype == search->dtype);
	memcpy((char *) search->rows + search->waiting * tensor_bytes(row), row->data,
		   tensor_bytes(row));
	search->ids[search->waiting++] = id;
	return true;
}

void
search_release(const Host *host, Search *search)
{
	void *blocks[] = {search->lists.heaps, search->query_squares, search->screen.center,
					  search->ids};

	for (int i = 0; i < COUNT_OF(blocks); i++)
		if (blocks[i] != NULL)
			host->release(blocks[i]);
}
