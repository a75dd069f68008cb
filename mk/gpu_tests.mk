# Checking the GPU back end: on a real device, and on a stand-in for CUDA that is never installed.

GPU_CHECKER = $(CORE_BUILD)/test/gpu/gpu-check
GPU_BUNDLE = $(BUILD)/gpu-bundle.tar.gz

.PHONY: gpu-bundle gpu-check gpu-double gpu-double-check

$(GPU_CHECKER): $(patsubst %.c,$(CORE_BUILD)/%.o,$(wildcard test/gpu/*.c)) $(SUPPORT_OBJECTS) $(CORE_LIBRARY)
	$(LINK_TEST)

# The checker and its CPU libraries. CUDA's and the C library are the other host's own.
gpu-bundle: $(GPU_CHECKER) $(GPU_LIBRARY) test/gpu/run-check
	rm -rf $(BUILD)/gpu-bundle
	mkdir -p $(BUILD)/gpu-bundle/lib
	cp $^ $(BUILD)/gpu-bundle
	cp -L $(BLAS_LIBRARY) $(BUILD)/gpu-bundle/lib/$(BLAS_SONAME)
	cp -L $$(ldd $(GPU_CHECKER) $(BLAS_LIBRARY) | awk '/lib(sleef|gfortran|quadmath)/ { print $$3 }') \
		$(BUILD)/gpu-bundle/lib
	tar -C $(BUILD) -czf $(GPU_BUNDLE) gpu-bundle

# A bundle that was carried here, rather than built here, is run as it is.
gpu-check: $(if $(filter $(GPU_BUNDLE)-,$(wildcard $(GPU_BUNDLE))-$(wildcard $(GPU_CHECKER))),,gpu-bundle)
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
