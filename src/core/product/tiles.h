/* Moving tiles between a product's operands and whatever multiplies them. */
#pragma once

#include "core/offload/product_job.h"

/* Where a tile of a factor starts in its own data. */
const void *tile_address(const Factor *factor, const Tile *tile);
/* Copies a tile's lines end to end, in the dtype computed in. */
bool tile_pack(const ProductJob *job, const Factor *factor, const Tile *tile, void *out);

void *tile_result_address(const ProductJob *job, const Tile *tile);
/* Stores a finished tile from its packed rows, unless `packed` is NULL, and runs the epilogue. */
bool tile_finish(const ProductJob *job, const Tile *tile, const void *packed);

/* The whole product on the CPU. */
bool tiles_multiply(const ProductJob *job);
