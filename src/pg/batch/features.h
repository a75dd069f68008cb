/* Making the feature vectors of a batch of rows, as the argument of a call that gains from batches.
 */
#pragma once

#include "pg/batch/function.h"

#include "nodes/nodes.h"

/* Whether the node is a call of tensor_features() or an encoder, which batch_features() can make.
 */
bool is_feature_call(Node *node);
bool is_feature_symbol(const char *symbol);

void batch_features(Batch *batch);
