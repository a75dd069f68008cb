/* This backend's GPU, and the settings that govern it. */
#pragma once

#include "pg/call.h"

#include "core/offload/gpu.h"

extern Gpu backend_gpu;

void gpu_define_settings(void);
bool gpu_is_on(void);
/* The Host for a call that has the planner's mark. It has the GPU if the settings allow that. */
const Host *gpu_host(void);
/* That for an aggregate with the mark, and otherwise the backend's Host. */
const Host *host_of_aggregate(FunctionCallInfo fcinfo);
/* The device's name, or why there is none. It opens the device unless tensor.gpu is off. */
const char *gpu_describe(void);
