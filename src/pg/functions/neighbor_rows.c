/* neighbor_rows(n): a row for each neighbour in a result of nearest_neighbors. */
#include "pg/rows.h"
#include "pg/storage/fetch.h"

#include "core/base/convert.h"

#include "executor/executor.h"

typedef struct NeighborCursor
{
	Tensor ids;
	Tensor distances;
	size_t next;
} NeighborCursor;

/* Anyone can make a tensor_neighbors, so its fields may be NULL, or of any dtype and shape. */
static void *
start_neighbors(Context *cx, FunctionCallInfo fcinfo)
{
	HeapTupleHeader neighbors = PG_GETARG_HEAPTUPLEHEADER_COPY(0);
	NeighborCursor *cursor = palloc0(sizeof(NeighborCursor));
	bool nulls[2];
	Datum ids_datum = GetAttributeByNum(neighbors, 1, &nulls[0]);
	Datum distances_datum = GetAttributeByNum(neighbors, 2, &nulls[1]);

	if (nulls[0] || nulls[1])
		return cursor;

	Tensor ids = tensor_of_datum(cx, ids_datum);
	Tensor distances = tensor_of_datum(cx, distances_datum);

	if (!shape_equal(&ids.shape, &distances.shape) || ids.shape.rank < 1 || ids.shape.rank > 2)
	{
		error_set(cx, STATUS_DATA, "cannot pair ids of shape %s with distances of shape %s",
				  shape_text(&ids.shape).text, shape_text(&distances.shape).text);
		CHECK(FAIL_DETAIL(cx, "They must be two vectors or two matrices of one shape."));
	}
	CHECK(tensor_convert(cx, &ids, DT_i64, CAST_ASSIGN, &cursor->ids) &&
		  tensor_convert(cx, &distances, DT_f64, CAST_ASSIGN, &cursor->distances));
	return cursor;
}

static bool
next_neighbor(Context *cx, void *state, Datum *columns)
{
	NeighborCursor *cursor = state;
	size_t at = cursor->next++;

	if (at >= cursor->ids.count)
		return false;

	size_t k = (size_t) cursor->ids.shape.lengths[cursor->ids.shape.rank - 1];

	columns[0] = Int32GetDatum((int32) (at / k));
	columns[1] = Int32GetDatum((int32) (at % k));
	columns[2] = Int64GetDatum(((const i64 *) cursor->ids.data)[at]);
	columns[3] = Float8GetDatum(((const f64 *) cursor->distances.data)[at]);
	return true;
}

ENTRY_POINT(tensor_neighbor_rows)
{
	return return_rows(fcinfo, (RowSource){start_neighbors, next_neighbor});
}
