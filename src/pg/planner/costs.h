/* Telling the planner what calls and scans of wide tensors cost. */
#pragma once

void costs_install(void);
