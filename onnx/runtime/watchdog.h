/* Stopping ONNX Runtime when the backend has an interrupt to serve. */
#pragma once

#include "onnx/runtime/runtime.h"

typedef struct WatchedWork
{
	OrtStatus *(*perform)(void *argument);
	/* Sets or clears the flag that makes the work fail soon. A signal handler calls it. */
	void (*set_stop_flag)(void *argument, bool value);
	void *argument;
} WatchedWork;

/* Gives the work's own outcome in `status`. False if an interrupt has ended the statement. */
bool watchdog_perform(Context *cx, const WatchedWork *work, OrtStatus **status);
