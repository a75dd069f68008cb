/* Matrix products, a tile of the result at a time. */
#pragma once

#include "gpu/device.h"

GpuOutcome products_run(GpuCall *call, const Product *product);
