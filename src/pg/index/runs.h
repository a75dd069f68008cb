/*
 * Making room in a tensor_flat index.
 *
 * The free space map lists the head of each group that has an empty slot. For a run that VACUUM has
 * found empty it lists the first block instead, and that run gets a new centering when it is next
 * used. The map is only a hint, which VACUUM puts right.
 */
#pragma once

#include "pg/index/pages.h"

/* The rows that a centering is chosen from. */
#define SAMPLE_ROWS 128

/*
 * Checks the shape of a value, and returns the metapage. The index's first vector sets its length.
 */
FlatMeta accept_vector(Relation index, const Tensor *vector);
void check_vector(Relation index, const Tensor *vector, int32 length);
void note_null(Relation index);

/* Extends the file to the end of the run. */
void extend_for_run(Relation index, const Layout *layout, uint32 run);
void offer_groups(Relation index, const Layout *layout, uint32 first, uint32 end);

/* A group that probably has room. A run that this opens is centred on `row` and those before it. */
uint32 group_with_room(Context *cx, Relation index, const Layout *layout, Coder *coder, Vector row);
void note_full_group(Relation index, const Layout *layout, uint32 group);
