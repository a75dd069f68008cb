/* A tensor as an aligned grid, for a person to read. */
#include "core/formats/text.h"

#include "core/base/element_text.h"
#include "core/base/selection.h"

#include <stdio.h>

/* As in NumPy, a tensor of more elements than this shows only the ends of each axis. */
#define MAX_WHOLE 1000
#define EDGE 3
/* A tensor of many axes shows fewer at each end, down to one, which gives at most this many. */
#define MAX_SHOWN ((size_t) 1 << MAX_RANK)
#define DIGITS 6
#define LINE_WIDTH 76
/* A row of no more cells than this stays on one line, however long. */
#define SHORT_ROW 10
#define GAP "..."

typedef struct Grid
{
	Context *cx;
	const Tensor *tensor;
	const void *unfetched;
	/* An axis that is shortened shows `edge` positions at each end. */
	i32 edge;
	Shape shown;
	ElementText *cells;
	size_t count;
	/* The most characters before a cell's point, and from it on. */
	int before;
	int after;
	char *at;
	char *line;
} Grid;

static ElementText
cell_text(const Host *host, const Tensor *tensor, size_t index)
{
	Element element = {.as_u64 = 0};

	memcpy(&element, tensor_at(tensor, index), dtype_size(tensor->dtype));

	ElementText exact = element_text(host, tensor->dtype, &element);
	f64 value = (f64) element_value(tensor->dtype, &element, 0);
	ElementText brief;

	if (!dtype_is_float(tensor->dtype) || !isfinite(value))
		return exact;
	/* No digit before the point is dropped. */
	if (fabs(value) >= 1e5 && fabs(value) < 1e15)
		(void) snprintf(brief.text, sizeof(brief.text), "%.0f", value);
	else
		(void) snprintf(brief.text, sizeof(brief.text), "%.*g", DIGITS, value);
	return strlen(brief.text) < strlen(exact.text) ? brief : exact;
}

static int
before_point(const ElementText *cell)
{
	return (int) strcspn(cell->text, cell->text[0] == 't' || cell->text[0] == 'f' ? "" : ".e");
}

static bool
read_run(Grid *grid, size_t start, i32 count)
{
	Context *cx = grid->cx;
	int mark = cx->held_count;
	Selection run = {walk_of_shape(&(Shape){1, {count}}), (ptrdiff_t) start};
	Tensor part;

	TRY(context_continue(cx));
	TRY(grid->tensor->data != NULL ? selection_read(cx, grid->tensor, &run, &part)
								   : cx->host->read_part(cx, grid->unfetched, &run, &part));
	for (size_t i = 0; i < part.count; i++)
	{
		ElementText *cell = &grid->cells[grid->count++];

		*cell = cell_text(cx->host, &part, i);
		grid->before = GREATER(grid->before, before_point(cell));
		grid->after = GREATER(grid->after, (int) strlen(cell->text) - before_point(cell));
	}
	context_release(cx, mark);
	return true;
}

static bool
is_shortened(const Grid *grid, int axis)
{
	return grid->shown.lengths[axis] < grid->tensor->shape.lengths[axis];
}

static void
new_line(Grid *grid, int breaks, int indent)
{
	while (grid->at[-1] == ' ')
		grid->at--;
	grid->line = (char *) memset(grid->at, '\n', (size_t) breaks) + breaks;
	grid->at = (char *) memset(grid->line, ' ', (size_t) indent) + indent;
}

/* Rows go on lines of their own, with a blank line between matrices. */
static void
separate(Grid *grid, int axis)
{
	int rank = grid->shown.rank;

	if (axis < rank - 1)
		new_line(grid, axis < rank - 2 ? 2 : 1, axis + 1);
	else if (grid->shown.lengths[axis] > SHORT_ROW &&
			 grid->at - grid->line + 1 + grid->before + grid->after > LINE_WIDTH)
		new_line(grid, 1, rank);
	else
		*grid->at++ = ' ';
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_RANK */
static bool
read_cells(Grid *grid, int axis, size_t start)
{
	const Shape *shape = &grid->tensor->shape;
	size_t whole = shape_span(shape, axis, shape->rank);

	if (shape_span(&grid->shown, axis, shape->rank) == whole)
		return read_run(grid, start, (i32) whole);

	i32 skipped = shape->lengths[axis] - grid->shown.lengths[axis];
	size_t stride = whole / (size_t) shape->lengths[axis];

	if (axis == shape->rank - 1)
		return read_run(grid, start, grid->edge) &&
			   read_run(grid, start + (size_t) (grid->edge + skipped), grid->edge);
	for (i32 i = 0; i < grid->shown.lengths[axis]; i++)
		TRY(read_cells(grid, axis + 1,
					   start + (size_t) (i < grid->edge ? i : i + skipped) * stride));
	return true;
}

static void
write_cells(Grid *grid, int axis)
{
	if (axis == grid->shown.rank)
	{
		const ElementText *cell = &grid->cells[grid->count++];
		size_t width = (size_t) grid->before + (size_t) grid->after;

		memset(grid->at, ' ', width);
		memcpy(grid->at + grid->before - before_point(cell), cell->text, strlen(cell->text));
		grid->at += width;
		return;
	}
	*grid->at++ = '[';
	for (i32 i = 0; i < grid->shown.lengths[axis]; i++)
	{
		if (i > 0)
			separate(grid, axis);
		if (i == grid->edge && is_shortened(grid, axis))
		{
			grid->at = stpcpy(grid->at, GAP);
			separate(grid, axis);
		}
		write_cells(grid, axis + 1);
	}
	*grid->at++ = ']';
}
/* NOLINTEND(misc-no-recursion) */

static size_t
choose_shown(Grid *grid)
{
	const Shape *shape = &grid->tensor->shape;

	grid->shown = *shape;
	if (grid->tensor->count <= MAX_WHOLE)
		return grid->tensor->count;
	for (grid->edge = EDGE;; grid->edge--)
	{
		for (int axis = 0; axis < shape->rank; axis++)
			grid->shown.lengths[axis] = LESSER(shape->lengths[axis], 2 * grid->edge);
		if (shape_span(&grid->shown, 0, shape->rank) <= MAX_SHOWN)
			return shape_span(&grid->shown, 0, shape->rank);
	}
}

bool
text_pretty(Context *cx, const Tensor *tensor, const void *unfetched, char **text)
{
	Grid grid = {.cx = cx, .tensor = tensor, .unfetched = unfetched};
	size_t count = choose_shown(&grid);

	if (count > 0)
		TRY(ALLOCATE(cx, grid.cells, count) && read_cells(&grid, 0, 0));

	/* A cell comes with at most a pair of brackets for each axis, a gap and two new lines. */
	size_t cell_bytes = (size_t) (grid.before + grid.after + 4 * tensor->shape.rank) + 16;
	size_t bytes = sizeof(ShapeText) + 32 + count * cell_bytes;

	TRY(ALLOCATE(cx, *text, bytes));
	grid.at = stpcpy(stpcpy(*text, dtype_name(tensor->dtype)), shape_text(&tensor->shape).text);
	grid.line = grid.at = stpcpy(grid.at, "\n");
	grid.count = 0;
	if (count > 0)
		write_cells(&grid, 0);
	else
		grid.at = stpcpy(grid.at, "[]");
	ASSERT(grid.at < *text + bytes);
	*grid.at = '\0';
	return true;
}
