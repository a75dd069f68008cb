/* The hooks that rewrite each finished plan. */
#pragma once

#include "postgres.h"

/* PostgreSQL 19 also gives the planner the state of EXPLAIN. */
#if PG_VERSION_NUM >= 190000
#define SINCE_19(argument) , argument
#else
#define SINCE_19(argument)
#endif

void planner_hooks_install(void);
