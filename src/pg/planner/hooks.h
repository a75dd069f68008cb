/* The hooks that rewrite each finished plan. */
#pragma once

void planner_hooks_install(void);
