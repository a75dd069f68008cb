/* Replacing trees of our calls in an expression with calls of tensor_fused(). */
#pragma once

#include "postgres.h"

#include "nodes/nodes.h"

/* Gives `expression` itself if there is nothing to fuse, and otherwise a copy. */
Node *fuse_expression(Node *expression);
