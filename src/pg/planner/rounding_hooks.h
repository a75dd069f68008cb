/* The hooks that bring statements to the rule in rounding.h. */
#pragma once

#include "postgres.h"

void rounding_hooks_install(void);
/* False while the planner works on a statement that it began before the library was loaded. */
bool is_in_planner_hook(void);
