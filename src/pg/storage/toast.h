/* Reading values from TOAST tables. */
#pragma once

#include "pg/call.h"

void toast_install(void);

/* Copies part of a value's stored bytes. `offset` counts from after the length word. */
void fetch_toasted(const struct varatt_external *pointer, size_t offset, size_t bytes, void *out);
