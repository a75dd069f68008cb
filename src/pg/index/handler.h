/* Describing the access method tensor_flat to PostgreSQL. */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

bool is_flat_index(const IndexOptInfo *index);
