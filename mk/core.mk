# The core, as a static archive with a copy of the kernels for each instruction set.
#
# It takes its own flags rather than PostgreSQL's, because results must not depend on who built the
# server: no contraction to FMA, and no -march but each level's own.

ifeq ($(origin CC),default)
CC = gcc
endif
TARGET := $(shell $(CC) -dumpmachine)
CORE_BUILD := $(BUILD)/$(notdir $(firstword $(CC)))$(if $(SANITIZE),-sanitize)
CORE_LIBRARY = $(CORE_BUILD)/libtensor_core.a
CORE_LIBS = -lsleef -lm -ldl -lpthread

# The C++ compiler that goes with CC.
CORE_CXX := $(patsubst %cc,%c++,$(patsubst %gcc,%g++,$(patsubst %clang,%clang++,$(CC))))

# Definitions join tests with & and |, which do not branch.
CLANG_WARNINGS = -Wno-bitwise-instead-of-logical -Wno-bitwise-conditional-parentheses
WARNINGS = -Wall -Wextra -Wshadow -Wno-unused-parameter $(if $(WERROR),-Werror) \
	$(if $(findstring clang,$(CC)),$(CLANG_WARNINGS))
# Templates compare an integer with itself and an unsigned one with 0, and the compiler drops it.
TEMPLATE_WARNINGS = -Wno-tautological-compare -Wno-type-limits
SANITIZERS = $(if $(SANITIZE),-fsanitize=address$(comma)undefined -fno-sanitize-recover=all -DWITH_ASSERTIONS -UNDEBUG)
comma := ,

INCLUDES = -Isrc -I$(CORE_BUILD)
LIBRARY_INCLUDES = $(filter -I%,$(CPPFLAGS) $(CFLAGS))
FLOAT_FLAGS = -ffp-contract=off -fno-math-errno -fno-trapping-math
COMMON_FLAGS = -g -fPIC -fvisibility=hidden -fno-strict-aliasing -MMD -MP -D_GNU_SOURCE $(INCLUDES) \
	$(WARNINGS) $(FLOAT_FLAGS) $(SANITIZERS) $(CORE_EXTRA_FLAGS) \
	$(LIBRARY_INCLUDES) $(filter -D_FORTIFY_SOURCE% -fstack-protector% -ffile-prefix-map%,$(CPPFLAGS) $(CFLAGS))
CORE_CFLAGS = -std=gnu11 -O2 -Wmissing-prototypes $(COMMON_FLAGS)
KERNEL_CFLAGS = $(CORE_CFLAGS) $(if $(SANITIZE),-O1,-O3) -g1 $(TEMPLATE_WARNINGS)

# These passes of GCC's turn selections back into branches, and then the loops do not vectorise.
KEEP_SELECTIONS = $(if $(findstring clang,$(CC)),,-fno-thread-jumps -fno-tree-sink -fno-tree-pre)
# Clang does this by itself. It takes a tenth off a chain of cheap operations.
UNROLL = $(if $(findstring clang,$(CC))$(SANITIZE),,-funroll-loops --param max-unroll-times=4)

LEVELS = scalar $(if $(filter x86_64-%,$(TARGET)),avx2 avx512) $(if $(filter aarch64-%,$(TARGET)),neon)
FLAGS_avx2 = -mavx2 -mfma -mf16c -mtune=skylake
FLAGS_avx512 = $(FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
FLAGS_neon = -DLEVEL_NEON
# Every 64-bit Arm has NEON, so there the level without it has to be asked for.
FLAGS_scalar = $(if $(filter aarch64-%,$(TARGET)),-fno-tree-vectorize)

KERNEL_SOURCES = $(filter-out %/dispatch.c,$(wildcard src/kernels/*.c))
FAMILY_SOURCES = $(wildcard src/core/ops/*/*.c)
CORE_OBJECTS = \
	$(foreach level,$(LEVELS),$(KERNEL_SOURCES:src/kernels/%.c=$(CORE_BUILD)/$(level)/%.o)) \
	$(patsubst %,$(CORE_BUILD)/%.o,$(basename src/kernels/dispatch.c $(wildcard src/core/*/*.c src/core/*/*.cpp) $(FAMILY_SOURCES)))

define LEVEL_RULE
$(CORE_BUILD)/$(1)/casts.o $(CORE_BUILD)/$(1)/elementwise.o: FLOAT_FLAGS += $(KEEP_SELECTIONS)
$(CORE_BUILD)/$(1)/elementwise.o: FLOAT_FLAGS += $(UNROLL)
$(CORE_BUILD)/$(1)/%.o: src/kernels/%.c mk/core.mk
	@mkdir -p $$(@D)
	$$(CC) $$(KERNEL_CFLAGS) $$(FLAGS_$(1)) -DLEVEL=$(1) -c $$< -o $$@
endef
$(foreach level,$(LEVELS),$(eval $(call LEVEL_RULE,$(level))))

$(CORE_BUILD)/%.o: %.c mk/core.mk
	@mkdir -p $(@D)
	$(CC) $(CORE_CFLAGS) -c $< -o $@

$(CORE_BUILD)/%.o: %.cpp mk/core.mk
	@mkdir -p $(@D)
	$(CORE_CXX) -std=c++17 -O3 -fno-exceptions -fno-rtti $(COMMON_FLAGS) -c $< -o $@

# FOR_OPERATORS(X) lists every operator record, in the order of their names. The preprocessor finds
# them, since macros define many. The file keeps its time stamp while the list stays the same.
OPERATOR_LIST = $(CORE_BUILD)/generated/operator_list.h
$(OPERATOR_LIST): $(OPERATOR_LIST).new
	@cmp -s $< $@ || cp $< $@
$(OPERATOR_LIST).new: $(wildcard src/core/ops/* src/core/ops/*/*) src/scalar/operations.h
	@mkdir -p $(@D)
	{ printf '#define FOR_OPERATORS(X)'; \
		$(CC) -E -P -Isrc $(CORE_EXTRA_FLAGS) $(LIBRARY_INCLUDES) $(FAMILY_SOURCES) | grep -o 'const Operator operator_[a-z0-9_]* =' | \
		sed 's/.* operator_\(.*\) =/\1/' | LC_ALL=C sort | xargs printf ' X(%s)'; echo; } >$@
$(CORE_BUILD)/src/core/graph/operator.o: $(OPERATOR_LIST)

$(CORE_LIBRARY): $(CORE_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

-include $(shell find $(CORE_BUILD) -name '*.d' 2>/dev/null)
