/* Products and passes over a batch of rows, with the values between them left on the device. */
#pragma once

#include "gpu/device.h"

GpuOutcome chains_run(GpuCall *call, const GpuChain *chain);
