/* The part of a tensor that indexes and slices pick out, and assigning to it. */
#pragma once

#include "core/base/walk.h"

/* Needs only a shape, so it can be worked out before any data is fetched. */
typedef struct Selection
{
	Walk walk;
	/* The index of the first element visited; 0 if there is none. */
	ptrdiff_t offset;
} Selection;

/* NumPy's start:stop:step. Ends may count from the end, and are clamped. */
typedef struct Slice
{
	i64 start;
	i64 stop;
	i64 step;
} Slice;

/* Clamping makes these the open ends of a slice. */
#define BEFORE_ALL INT64_MIN
#define AFTER_ALL INT64_MAX

/* One bracket. An index is held in `slice.stop`. */
typedef struct Subscript
{
	bool is_index;
	Slice slice;
} Subscript;

static inline Selection
select_all(const Shape *shape)
{
	return (Selection){walk_of_shape(shape), 0};
}

/* The selection visits only elements in [begin, end), so a caller need fetch no others. */
void selection_bounds(const Selection *selection, size_t *begin, size_t *end);

/* Sets the error for an index that lies outside an axis, and is false. */
bool fail_index(Context *cx, const char *index, int axis, i32 length);

/* These narrow a selection along one axis. Positions count from 0 and must be in range. */
void select_range(Selection *selection, int axis, i32 start, i32 count);
void select_position(Selection *selection, int axis, i32 position);
/* The step must not be 0. */
void select_slice(Selection *selection, int axis, Slice slice);

bool select_subscripts(Context *cx, const Shape *shape, const Subscript *subscripts, int count,
					   Selection *result);
/* As NumPy's item(): an index for each axis, one into the flattened tensor, or none. */
bool select_item(Context *cx, const Shape *shape, const i64 *index, int count, Selection *result);
bool select_broadcast(Context *cx, const Shape *from, const Shape *to, Selection *result);
bool select_windows(Context *cx, const Shape *shape, i32 length, int axis, Selection *result);

bool selection_read(Context *cx, const Tensor *source, const Selection *selection, Tensor *result);
/* Writes `value`, converted as an assignment and broadcast, into a tensor of the caller's own. */
bool selection_assign(Context *cx, const Tensor *target, const Selection *selection,
					  const Tensor *value);
