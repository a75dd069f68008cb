/* This backend's GPU, and the settings that govern it. */
#pragma once

#include "pg/call.h"

#include "core/offload/gpu.h"

extern Gpu backend_gpu;

void gpu_define_settings(void);
/* The device's name, or why there is none. It opens the device unless tensor.gpu is off. */
const char *gpu_describe(void);
