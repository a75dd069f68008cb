# The CUDA back end, tensor_cuda.so. It is built if nvcc is found, unless WITH_CUDA says otherwise.

NVCC ?= $(shell command -v nvcc || ls /usr/local/cuda/bin/nvcc 2>/dev/null)
WITH_CUDA ?= $(if $(NVCC),1,0)
CUDA_HOME ?= $(abspath $(dir $(realpath $(NVCC)))..)
CUDA_LIBDIR ?= $(firstword $(wildcard $(CUDA_HOME)/lib64 $(CUDA_HOME)/lib))
# Turing to Blackwell, as far as this Toolkit knows them. Other GPUs compile the PTX on first load.
CUDA_WANTED_CODES = sm_75 sm_80 sm_90 sm_100 sm_120
CUDA_CODES ?= $(shell printf %s, $(filter $(CUDA_WANTED_CODES),$(shell $(NVCC) --list-gpu-code)))compute_75

# nvcc accepts only some host compilers, so this part uses the system's whatever the server's is.
GPU_CC ?= gcc
GPU_BUILD = $(BUILD)/cuda
GPU_LIBRARY = $(GPU_BUILD)/tensor_cuda.so
GPU_OBJECTS = $(patsubst gpu/%,$(GPU_BUILD)/%.o,$(wildcard gpu/*.c gpu/*.cu))
GPU_INCLUDES = -D_GNU_SOURCE -I. -Isrc -isystem $(CUDA_HOME)/include
GPU_CFLAGS = -std=gnu11 -g -O2 -fPIC -fvisibility=hidden -MMD -MP $(GPU_INCLUDES) $(WARNINGS)

# 177, 186 and 514 are the templates' unused parts and their comparisons of unsigned with 0.
NVCC_FLAGS = -std=c++17 -O3 --fmad=false --prec-div=true --prec-sqrt=true --ftz=false \
	-arch=compute_75 -code=$(CUDA_CODES) --diag-suppress=177,186,514 --threads 0 \
	-Xcompiler -fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics \
	-MMD -MP $(GPU_INCLUDES) $(if $(WERROR),--Werror all-warnings)

$(GPU_BUILD)/%.c.o: gpu/%.c mk/gpu.mk
	$(if $(NVCC),,$(error the GPU back end needs nvcc))
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) -c $< -o $@

$(GPU_BUILD)/%.cu.o: gpu/%.cu mk/gpu.mk
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_FLAGS) -c $< -o $@

$(GPU_LIBRARY): $(GPU_OBJECTS)
	$(GPU_CC) -shared -o $@ $^ -L$(CUDA_LIBDIR) -Wl,-rpath,$(CUDA_LIBDIR) -Wl,--exclude-libs,ALL \
		-Wl,--no-undefined -lcudart_static -lcublas -lstdc++ -lm -ldl -lpthread -lrt

ifdef PGXS
ifeq ($(WITH_CUDA),1)
.PHONY: install-gpu
all: $(GPU_LIBRARY)
install: install-gpu
install-gpu: $(GPU_LIBRARY)
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/'
endif

.PHONY: uninstall-gpu
uninstall: uninstall-gpu
uninstall-gpu:
	rm -f '$(DESTDIR)$(pkglibdir)/tensor_cuda.so'
endif

-include $(GPU_OBJECTS:.o=.d)
