# Builds, installs and tests the extension through PGXS.
#
#   make [PG_CONFIG=...] [WITH_CUDA=0|1] [ONNXRUNTIME=dir] [WERROR=1] [SANITIZE=1] [BUILD=dir]
#   make install [DESTDIR=...]
#   make installcheck [REGRESS="suite ..."]
#
# The rules for the core, the SQL scripts, the GPU library, tensor_onnx, the C tests and packages are in mk/.

PG_CONFIG ?= pg_config
BUILD ?= build
RELEASES = test/compat/releases
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" tensor.control)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

# These goals work without PGXS. Only the tokenizer's fuzzer needs PostgreSQL's headers.
SERVERLESS_GOALS = unit unit-neon fuzz fuzz-check bench-core gpu-check gpu-double gpu-double-check

ifneq ($(filter-out $(SERVERLESS_GOALS),$(or $(MAKECMDGOALS),all)),)
PG_MAJOR := $(shell $(PG_CONFIG) --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/')
PG_BUILD := $(BUILD)/pg$(PG_MAJOR)-$(shell $(PG_CONFIG) --bindir | cksum | cut -d' ' -f1)$(if $(SANITIZE),-sanitize)

# tensor_pgvector is built and installed whether or not pgvector is there.
EXTENSION = tensor tensor_pgvector
INSTALL_SCRIPTS = $(EXTENSION:%=$(BUILD)/%--$(EXTVERSION).sql)
RELEASED_SCRIPTS = $(filter-out %--$(EXTVERSION).sql,$(wildcard $(RELEASES)/*--*.sql))
UPGRADE_SCRIPTS = $(RELEASED_SCRIPTS:$(RELEASES)/%.sql=$(BUILD)/%--$(EXTVERSION).sql)
DATA_built = $(INSTALL_SCRIPTS) $(filter-out $(BUILD)/tensor_onnx--%,$(UPGRADE_SCRIPTS))
REGRESS ?= $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=tensor
EXTRA_CLEAN = $(BUILD)

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
endif

include mk/core.mk $(filter-out mk/core.mk,$(sort $(wildcard mk/*.mk)))
