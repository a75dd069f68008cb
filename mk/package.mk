# Packages, written to build/: "make deb" for Debian and Ubuntu, "make dist" for PGXN.

PACKAGE_DIR ?= build

.PHONY: deb deb-cuda deb-onnx dist

# $(call BUILD_DEB,NAME,MAKE-ARGUMENTS) packages what those arguments install, as
# scripts/debian/NAME.control describes it.
DEB_ROOT = $(abspath $(PACKAGE_DIR))/$@-root
define BUILD_DEB
rm -rf '$(DEB_ROOT)'
+$(MAKE) $(2) DESTDIR='$(DEB_ROOT)'
scripts/deb $(1) '$(DEB_ROOT)' $(MAJORVERSION) $(EXTVERSION) '$(PACKAGE_DIR)'
rm -rf '$(DEB_ROOT)'
endef

# This one depends only on the distribution's packages.
deb:
	$(call BUILD_DEB,tensor,install WITH_CUDA=0 WITH_ONNX=0)

deb-cuda: export CUDA_RELEASE = $(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
deb-cuda:
	$(call BUILD_DEB,tensor-cuda,install-gpu WITH_CUDA=1)

deb-onnx:
	$(call BUILD_DEB,tensor-onnx,install-onnx ONNX_LIBRARY='$(ONNX_BUILD)/packaged/tensor_onnx.so')

# What is committed, and nothing else.
dist:
	mkdir -p '$(PACKAGE_DIR)'
	git archive --prefix=tensor-$(EXTVERSION)/ \
		--output='$(PACKAGE_DIR)/tensor-$(EXTVERSION).zip' HEAD
