# Packages, written to build/: "make deb" for Debian and Ubuntu, "make dist" for PGXN.

PACKAGE_VERSION := $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" tensor.control)
PACKAGE_DIR ?= build
DEB_ROOT = $(abspath $(PACKAGE_DIR))/deb-root

.PHONY: deb dist

# Without the GPU library, whose dependencies are not among the distribution's packages.
deb:
	rm -rf '$(DEB_ROOT)'
	$(MAKE) install WITH_CUDA=0 DESTDIR='$(DEB_ROOT)'
	scripts/deb '$(DEB_ROOT)' $(MAJORVERSION) $(PACKAGE_VERSION) '$(PACKAGE_DIR)'
	rm -rf '$(DEB_ROOT)'

# What is committed, and nothing else.
dist:
	mkdir -p '$(PACKAGE_DIR)'
	git archive --prefix=tensor-$(PACKAGE_VERSION)/ \
		--output='$(PACKAGE_DIR)/tensor-$(PACKAGE_VERSION).zip' HEAD
