/* A tensor as a line of bars or a shaded grid, for a person to look at. */
#include "core/formats/text.h"

#include <stdio.h>

#define MAX_WIDTH 1000
/* However wide a matrix is, this many of its rows stay apart. */
#define FEW_LINES 8
#define MAX_GLYPH_BYTES 3
#define CAPTION_BYTES (sizeof(ShapeText) + 256)

typedef struct Scale
{
	int count;
	const char *glyphs[8];
} Scale;

/* By whether the picture is a grid, and then whether it may use Unicode. */
static const Scale scales[2][2] = {
	{{8, {"_", ".", ",", "-", "~", "=", "*", "#"}}, {8, {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}}},
	{{5, {".", ":", "+", "#", "@"}}, {5, {"·", "░", "▒", "▓", "█"}}},
};

/* One direction of the picture: `length` positions, `stride` elements apart, drawn as `cells`. */
typedef struct Direction
{
	size_t length;
	size_t stride;
	size_t cells;
} Direction;

/* The elements that one character stands for, without NaN. The sum of finite ones is finite. */
typedef struct Cell
{
	long double sum;
	size_t count;
} Cell;

typedef struct Picture
{
	bool is_grid;
	Direction down;
	Direction across;
	/* How many characters wide a cell is. */
	size_t repeat;
	Cell *cells;
	long double lowest;
	long double highest;
} Picture;

/* The last of the longest axes other than `taken`, or -1. */
static int
longest_axis(const Shape *shape, int taken)
{
	int longest = -1;

	for (int axis = 0; axis < shape->rank; axis++)
		if (axis != taken && (longest < 0 || shape->lengths[axis] >= shape->lengths[longest]))
			longest = axis;
	return longest;
}

static Direction
direction_of(const Shape *shape, int axis)
{
	if (axis < 0)
		return (Direction){1, 1, 1};
	return (Direction){(size_t) shape->lengths[axis], shape_span(shape, axis + 1, shape->rank), 1};
}

/* A character is about twice as tall as it is wide. */
static Picture
lay_out(const Shape *shape, size_t width)
{
	int first = longest_axis(shape, -1);
	int second = longest_axis(shape, first);
	Picture picture = {.is_grid = second >= 0,
					   .down = direction_of(shape, LESSER(first, second)),
					   .across = direction_of(shape, GREATER(first, second))};

	picture.across.cells = LESSER(picture.across.length, width);
	picture.repeat = picture.is_grid && 2 * picture.across.length <= width ? 2 : 1;

	size_t in_proportion =
		picture.down.length * picture.across.cells * picture.repeat / (2 * picture.across.length);

	picture.down.cells =
		LESSER(picture.down.length, GREATER(LESSER(in_proportion, width / 2), FEW_LINES));
	return picture;
}

static inline size_t
cell_along(const Direction *direction, size_t index)
{
	return index / direction->stride % direction->length * direction->cells / direction->length;
}

/* NaN if the cell has no numbers, or both infinities. */
static long double
mean_of(const Cell *cell)
{
	return cell->count > 0 ? cell->sum / (long double) cell->count : NAN;
}

static bool
average_down(Context *cx, const Tensor *tensor, Picture *picture)
{
	size_t count = picture->down.cells * picture->across.cells;

	TRY(ALLOCATE(cx, picture->cells, count));
	TRY(context_clear(cx, picture->cells, count * sizeof(Cell)));
	for (size_t i = 0; i < tensor->count; i++)
	{
		long double value = element_value(tensor->dtype, tensor->data, i);
		Cell *cell = &picture->cells[cell_along(&picture->down, i) * picture->across.cells +
									 cell_along(&picture->across, i)];

		TRY(context_continue_at(cx, i));
		if (isnan(value))
			continue;
		cell->sum += value;
		cell->count++;
	}
	picture->lowest = INFINITY;
	picture->highest = -INFINITY;
	for (size_t i = 0; i < count; i++)
	{
		long double mean = mean_of(&picture->cells[i]);

		TRY(context_continue_at(cx, i));
		if (!isfinite(mean))
			continue;
		picture->lowest = LESSER(picture->lowest, mean);
		picture->highest = GREATER(picture->highest, mean);
	}
	return true;
}

static const char *
glyph_of(const Picture *picture, const Scale *scale, long double mean)
{
	if (!isfinite(mean))
		return isnan(mean) ? "?" : mean > 0 ? "^" : "v";

	long double range = picture->highest - picture->lowest;
	int level = range > 0 ? (int) ((mean - picture->lowest) / range * scale->count) : 0;

	return scale->glyphs[LESSER(level, scale->count - 1)];
}

/* With enough digits to tell its ends apart. */
static char *
write_range(const Picture *picture, char *at)
{
	char ends[2][40];

	for (int digits = 4; digits <= 20; digits++)
	{
		(void) snprintf(ends[0], sizeof(ends[0]), "%.*Lg", digits, picture->lowest);
		(void) snprintf(ends[1], sizeof(ends[1]), "%.*Lg", digits, picture->highest);
		if (strcmp(ends[0], ends[1]) != 0)
			return stpcpy(stpcpy(stpcpy(stpcpy(at, " from "), ends[0]), " to "), ends[1]);
	}
	return at + snprintf(at, 40, " all %.6Lg", picture->lowest);
}

static void
write_caption(const Tensor *tensor, const Picture *picture, const char *drawing, char *at)
{
	*at = '\0';

	bool has_nan = strchr(drawing, '?') != NULL;
	bool has_high = strchr(drawing, '^') != NULL;
	bool has_low = strchr(drawing, 'v') != NULL;

	at = stpcpy(stpcpy(at, dtype_name(tensor->dtype)), shape_text(&tensor->shape).text);
	if (picture->lowest <= picture->highest)
	{
		bool is_averaged = picture->down.cells * picture->across.cells < tensor->count;

		at = write_range(picture, stpcpy(at, is_averaged ? ", means" : ","));
	}
	at = stpcpy(at, has_high ? ", ^ is Infinity" : "");
	at = stpcpy(at, has_low ? ", v is -Infinity" : "");
	stpcpy(at, has_nan ? ", ? is NaN" : "");
}

bool
text_plot(Context *cx, const Tensor *tensor, i32 width, bool is_unicode, char **text)
{
	if (width < 1 || width > MAX_WIDTH)
		return FAIL(cx, STATUS_PARAMETER, "the width of plot() must be from 1 to %d, not %d",
					MAX_WIDTH, width);

	Picture picture = {.lowest = INFINITY};

	if (tensor->count > 0)
	{
		picture = lay_out(&tensor->shape, (size_t) width);
		TRY(average_down(cx, tensor, &picture));
	}

	const Scale *scale = &scales[picture.is_grid][is_unicode];
	const Cell *cell = picture.cells;

	TRY(ALLOCATE(cx, *text,
				 picture.down.cells * ((size_t) width * MAX_GLYPH_BYTES + 1) + CAPTION_BYTES));

	char *at = *text;

	for (size_t line = 0; line < picture.down.cells; line++)
	{
		TRY(context_continue(cx));
		for (size_t i = 0; i < picture.across.cells; i++, cell++)
			for (size_t copy = 0; copy < picture.repeat; copy++)
				at = stpcpy(at, glyph_of(&picture, scale, mean_of(cell)));
		*at++ = '\n';
	}
	write_caption(tensor, &picture, *text, at);
	return true;
}
