/* Serving PostgreSQL's interrupts while the core runs. */
#pragma once

#include "postgres.h"

/* Serves what is pending, and never throws. True means that the call must stop. */
bool interrupts_stop_call(void);

/* Throws the error for which interrupts_stop_call() last returned true. */
__attribute__((noreturn, cold)) void interrupts_raise(void);
