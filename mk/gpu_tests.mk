# Checking the GPU back end: on a real device, and on a stand-in for CUDA that is never installed.

GPU_CHECKER = $(CORE_BUILD)/test/gpu/gpu-check
GPU_BUNDLE = $(BUILD)/gpu-bundle.tar.gz

.PHONY: gpu-bundle gpu-check gpu-double gpu-double-check

$(GPU_CHECKER): $(patsubst %.c,$(CORE_BUILD)/%.o,$(wildcard test/gpu/*.c)) $(SUPPORT_OBJECTS) $(CORE_LIBRARY)
	$(LINK_TEST)

ifdef PGXS
gpu-bundle: $(GPU_CHECKER)
	rm -rf $(BUILD)/gpu-bundle
	+$(MAKE) install WITH_CUDA=1 WITH_ONNX=0 DESTDIR='$(abspath $(BUILD))/gpu-bundle/server'
	scripts/gpu-bundle $(BUILD)/gpu-bundle '$(PG_CONFIG)' $(GPU_CHECKER) $(BLAS_LIBRARY)
endif

# A bundle that was carried here, rather than built here, is run as it is.
gpu-check:
	+test -e $(GPU_BUNDLE) -a ! -e $(GPU_CHECKER) || $(MAKE) gpu-bundle
	tar -C $(BUILD) -xzf $(GPU_BUNDLE)
	$(BUILD)/gpu-bundle/run-check

DOUBLE_BUILD = $(BUILD)/cuda-double
DOUBLE_LIBRARY = $(DOUBLE_BUILD)/cuda_double.so
DOUBLE_OBJECTS = $(patsubst %,$(DOUBLE_BUILD)/%.o,$(wildcard gpu/*.c gpu/*.cu test/gpu/double/*.c))
DOUBLE_FLAGS = -fsanitize=address -Itest $(FLOAT_FLAGS)

$(DOUBLE_BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) $(DOUBLE_FLAGS) -c $< -o $@

$(DOUBLE_BUILD)/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(GPU_CC) -x c++ -std=c++17 -fno-exceptions $(filter-out -std=%,$(GPU_CFLAGS)) $(DOUBLE_FLAGS) \
		$(TEMPLATE_WARNINGS) -include gpu/double/device_language.h -c $< -o $@

$(DOUBLE_LIBRARY): $(DOUBLE_OBJECTS)
	$(GPU_CC) -shared -fsanitize=address -o $@ $^ -lm

gpu-double: $(DOUBLE_LIBRARY)
gpu-double-check: $(GPU_CHECKER) $(DOUBLE_LIBRARY)
	LD_PRELOAD=$$($(GPU_CC) -print-file-name=libasan.so) $(GPU_CHECKER) $(DOUBLE_LIBRARY) brief failures

-include $(DOUBLE_OBJECTS:.o=.d)

# clang-tidy needs CUDA's headers for these.
TIDY_SKIPPED += $(if $(NVCC),,$(wildcard gpu/*.c test/gpu/double/*.c))
$(BUILD)/tidy/gpu/% $(BUILD)/tidy/test/gpu/%: TIDY_FLAGS += $(GPU_INCLUDES)
