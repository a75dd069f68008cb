/* Where everything lies in a tensor_flat index. */
#include "pg/index/layout.h"

#include "kernels/cache_line.h"

#include "port/pg_bitutils.h"

/* Each of the first runs has twice the groups of the one before. */
#define SHORT_RUNS 6
#define FULL_RUN_GROUPS (1U << SHORT_RUNS)

static size_t
codes_offset(size_t group_rows)
{
	return TYPEALIGN(CACHE_LINE, sizeof(FlatPage) + group_rows * ROW_SUMMARY_BYTES);
}

Layout
layout_for(size_t length)
{
	CodeShape shape = code_shape(length);
	size_t rows = (BLCKSZ - sizeof(FlatPage)) / (shape.slice_bytes + ROW_SUMMARY_BYTES);

	while (codes_offset(rows) + rows * shape.slice_bytes > BLCKSZ)
		rows--;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): ASSERT has one too */
	ASSERT(rows > 0 && rows <= MAX_GROUP_ROWS && shape.slices <= MAX_SLICES);
	return (Layout){shape, rows, codes_offset(rows),
					(uint32) ((centering_bytes(&shape) - 1) / CENTERING_PAGE_BYTES + 1)};
}

uint32
run_groups(uint32 run)
{
	return 1U << Min(run, SHORT_RUNS);
}

uint32
run_first_group(uint32 run)
{
	return run_groups(run) - 1 + (run - Min(run, SHORT_RUNS)) * FULL_RUN_GROUPS;
}

uint32
run_of_group(uint32 group)
{
	return group + 1 < FULL_RUN_GROUPS ? (uint32) pg_leftmost_one_pos32(group + 1)
									   : SHORT_RUNS - 1 + (group + 1) / FULL_RUN_GROUPS;
}

BlockNumber
run_first_block(const Layout *layout, uint32 run)
{
	uint64 block = META_BLOCK + 1 + (uint64) run * layout->centering_pages +
				   (uint64) run_first_group(run) * 2 * layout->shape.slices;

	if (block > MaxBlockNumber)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("a tensor_flat index cannot have more than %u blocks", MaxBlockNumber)));
	return (BlockNumber) block;
}

uint32
run_of_block(const Layout *layout, BlockNumber block)
{
	BlockNumber first_full = run_first_block(layout, SHORT_RUNS);
	uint32 run = 0;

	if (block >= first_full)
		return SHORT_RUNS +
			   (block - first_full) / (run_first_block(layout, SHORT_RUNS + 1) - first_full);
	while (block >= run_first_block(layout, run + 1))
		run++;
	return run;
}

BlockNumber
group_block(const Layout *layout, uint32 group, bool is_high)
{
	uint32 run = run_of_group(group);
	uint32 position = group - run_first_group(run) + (is_high ? 0 : run_groups(run));

	return run_first_block(layout, run) + layout->centering_pages +
		   position * (uint32) layout->shape.slices;
}

bool
group_of_block(const Layout *layout, BlockNumber block, uint32 *group)
{
	uint32 run = run_of_block(layout, block);
	uint32 position =
		(block - group_block(layout, run_first_group(run), true)) / (uint32) layout->shape.slices;

	*group = run_first_group(run) + position;
	return position < run_groups(run) && group_block(layout, *group, true) == block;
}
