/* The hooks that fuse the expressions of each finished plan. */
#pragma once

void fusion_install(void);
