/*
 * Putting several ranks of an array of keys in place at once, by quickselect.
 *
 * Each stretch knows bounds on its keys, so a stretch of equal keys ends at once. If the pivots
 * keep splitting badly, the middle of those bounds is used instead, which ends within 64 more
 * splits.
 */
#include "core/ops/reduce/select.h"

#define SHORT_STRETCH 12
#define PIECE ((size_t) 1 << 18)

/* The keys in [begin, end), which are all from `low` to `high`, and the ranks that need them. */
typedef struct Stretch
{
	size_t begin;
	size_t end;
	u64 low;
	u64 high;
	const u32 *ranks;
	const u32 *ranks_end;
} Stretch;

static void
insertion_sort(u64 *keys, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		u64 key = keys[i];
		size_t place = i;

		for (; place > 0 && keys[place - 1] > key; place--)
			keys[place] = keys[place - 1];
		keys[place] = key;
	}
}

static u64
median_of(u64 a, u64 b, u64 c)
{
	return GREATER(LESSER(a, b), LESSER(GREATER(a, b), c));
}

/* Moves the keys below the pivot to the front. The loop has no branch to mispredict. */
static bool
partition(Context *cx, u64 *keys, const Stretch *stretch, u64 pivot, size_t *middle)
{
	size_t below = stretch->begin;

	for (size_t done = stretch->begin; done < stretch->end; done += PIECE)
	{
		size_t end = LESSER(done + PIECE, stretch->end);

		TRY(end - done < 1024 || context_continue(cx));
		for (size_t i = done; i < end; i++)
		{
			u64 key = keys[i];

			keys[i] = keys[below];
			keys[below] = key;
			below += key < pivot;
		}
	}
	*middle = below;
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than `guesses` and 64 more */
static bool
select_in_stretch(Context *cx, u64 *keys, Stretch stretch, int guesses)
{
	for (; stretch.ranks < stretch.ranks_end && stretch.low < stretch.high; guesses--)
	{
		size_t count = stretch.end - stretch.begin;
		const u64 *own = keys + stretch.begin;

		if (count <= SHORT_STRETCH)
		{
			insertion_sort(keys + stretch.begin, count);
			break;
		}

		u64 guess = guesses > 0 ? median_of(own[count / 4], own[count / 2], own[count / 4 * 3])
								: stretch.high - (stretch.high - stretch.low) / 2;
		u64 pivot = GREATER(guess, stretch.low + 1);
		Stretch lower = stretch;

		TRY(partition(cx, keys, &stretch, pivot, &lower.end));
		lower.high = pivot - 1;
		while (lower.ranks_end > lower.ranks && lower.ranks_end[-1] >= lower.end)
			lower.ranks_end--;
		stretch.begin = lower.end;
		stretch.low = pivot;
		while (stretch.ranks < stretch.ranks_end && stretch.ranks[0] + 1 < stretch.begin)
			stretch.ranks++;
		TRY(select_in_stretch(cx, keys, lower, guesses - 1));
	}
	return true;
}
/* NOLINTEND(misc-no-recursion) */

bool
select_ranks(Context *cx, u64 *keys, size_t count, const u32 *ranks, size_t rank_count)
{
	ASSERT(rank_count == 0 || ranks[0] <= ranks[rank_count - 1]);
	return count < 2 || select_in_stretch(
							cx, keys, (Stretch){0, count, 0, UINT64_MAX, ranks, ranks + rank_count},
							2 * (64 - __builtin_clzll(count)));
}
