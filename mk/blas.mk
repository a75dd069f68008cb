# Where OpenBLAS is. The core loads it on first use, so it needs the header and the library's soname.
#
# Both vary: Fedora keeps cblas.h in a subfolder, and Alpine's soname ends in .so.3.

PKG_CONFIG ?= pkg-config
ASK_OPENBLAS = $(shell $(PKG_CONFIG) --silence-errors $(1) openblas)

BLAS_CFLAGS ?= $(patsubst -I%,-isystem %,$(call ASK_OPENBLAS,--cflags-only-I))
BLAS_NAME = $(firstword $(patsubst -l%,%,$(call ASK_OPENBLAS,--libs-only-l)))
BLAS_LIBRARY = $(wildcard $(call ASK_OPENBLAS,--variable=libdir)/lib$(BLAS_NAME).so)
BLAS_SONAME ?= $(if $(BLAS_LIBRARY),$(shell objdump -p $(BLAS_LIBRARY) | sed -n 's/^ *SONAME *//p'))
NO_BLAS = $(PKG_CONFIG) does not find openblas. Install pkg-config and OpenBLAS's development \
	package, or set BLAS_CFLAGS and BLAS_SONAME

$(CORE_BUILD)/src/core/%.o: INCLUDES += $(BLAS_CFLAGS)
$(BUILD)/tidy/src/core/%: INCLUDES += $(BLAS_CFLAGS)
$(CORE_BUILD)/src/core/base/blas.o $(BUILD)/tidy/src/core/base/blas.c.ok: \
	INCLUDES += -DBLAS_SONAME='"$(or $(BLAS_SONAME),$(error $(NO_BLAS)))"'
$(CORE_BUILD)/src/core/base/blas.o: mk/blas.mk
