/* The bounds of the rows that a search has not yet looked at, and which of them are least. */
#include "core/search/candidates.h"

bool
smallest_start(Context *cx, size_t capacity, Smallest *smallest)
{
	ASSERT(capacity > 0);
	*smallest = (Smallest){.capacity = capacity, .limit = INFINITY};
	return ALLOCATE(cx, smallest->heap, capacity);
}

/* The heap has its largest on top. */
void
smallest_insert(Smallest *smallest, f32 value)
{
	f32 *heap = smallest->heap;
	size_t at = 0;

	if (smallest->count < smallest->capacity)
		for (at = smallest->count++; at > 0 && heap[(at - 1) / 2] < value; at = (at - 1) / 2)
			heap[at] = heap[(at - 1) / 2];
	else
		for (size_t child = 1; child < smallest->count; at = child, child = 2 * child + 1)
		{
			child += child + 1 < smallest->count && heap[child + 1] > heap[child];
			if (heap[child] <= value)
				break;
			heap[at] = heap[child];
		}
	heap[at] = value;
	if (smallest->count == smallest->capacity)
		smallest->limit = heap[0];
}

bool
candidates_create(Context *cx, void *pool, size_t group_count, size_t group_rows, Candidates **made)
{
	Candidates *candidates = context_allocate_in(
		cx, pool,
		sizeof(Candidates) + group_count * (sizeof(CandidateGroup) + group_rows * sizeof(f32)));

	TRY(candidates != NULL);
	*candidates =
		(Candidates){group_count, group_rows, 0, (CandidateGroup *) (candidates + 1), NULL};
	candidates->bounds = (f32 *) (candidates->groups + group_count);
	for (size_t group = 0; group < group_count; group++)
		candidates->groups[group] = (CandidateGroup){0, INFINITY, INFINITY};
	*made = candidates;
	return true;
}

void
candidates_add_group(Candidates *candidates, size_t group, CandidateGroup own, const f32 *bounds,
					 size_t rows)
{
	ASSERT(group < candidates->group_count && rows <= own.slots &&
		   own.slots <= candidates->group_rows);
	memcpy(group_bounds(candidates, group), bounds, sizeof(f32) * own.slots);
	candidates->groups[group] = own;
	candidates->count += rows;
}

void
candidates_refine_group(Candidates *candidates, size_t group, const f32 *bounds, size_t slots)
{
	CandidateGroup *own = &candidates->groups[group];
	f32 *known = group_bounds(candidates, group);

	own->least = own->least_coarse = INFINITY;
	for (size_t slot = 0; slot < own->slots; slot++)
	{
		if (slot < slots && bounds[slot] > known[slot])
			known[slot] = bounds[slot];
		own->least = known[slot] < own->least ? known[slot] : own->least;
	}
}

size_t
candidates_take(Candidates *candidates, size_t group, f32 limit, u32 *slots)
{
	CandidateGroup *own = &candidates->groups[group];
	f32 *bounds = group_bounds(candidates, group);
	size_t count = 0;

	if (own->least > limit)
		return 0;
	own->least = INFINITY;
	for (u32 slot = 0; slot < own->slots; slot++)
		if (bounds[slot] <= limit)
		{
			slots[count++] = slot;
			bounds[slot] = NAN;
		}
		else
			own->least = bounds[slot] < own->least ? bounds[slot] : own->least;
	own->least_coarse = GREATER(own->least_coarse, own->least);
	candidates->count -= count;
	return count;
}

bool
candidates_select(Context *cx, const Candidates *candidates, size_t rank, f32 *limit)
{
	Smallest smallest;

	TRY(smallest_start(cx, rank, &smallest));
	for (size_t group = 0; group < candidates->group_count; group++)
	{
		const CandidateGroup *own = &candidates->groups[group];

		TRY(context_continue_at(cx, group));
		for (size_t slot = 0; own->least < smallest.limit && slot < own->slots; slot++)
			smallest_offer(&smallest, group_bounds(candidates, group)[slot]);
	}
	*limit = smallest.limit;
	context_drop(cx, smallest.heap);
	return true;
}

bool
candidates_count_within(Context *cx, const Candidates *candidates, f32 limit, size_t *count)
{
	*count = 0;
	for (size_t group = 0; group < candidates->group_count; group++)
	{
		const CandidateGroup *own = &candidates->groups[group];

		TRY(context_continue_at(cx, group));
		for (size_t slot = 0; own->least <= limit && slot < own->slots; slot++)
			*count += group_bounds(candidates, group)[slot] <= limit;
	}
	return true;
}

f32
candidates_least(const Candidates *candidates)
{
	f32 least = INFINITY;

	for (size_t group = 0; group < candidates->group_count; group++)
		least = LESSER(least, candidates->groups[group].least);
	return least;
}
