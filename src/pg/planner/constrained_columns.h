/* The columns of a table whose values decide whether, or where, a row may be stored. */
#pragma once

#include "postgres.h"

#include "nodes/bitmapset.h"

/* The attribute numbers that its constraints, unique indexes and partition keys read. */
Bitmapset *constrained_columns(Oid table);
