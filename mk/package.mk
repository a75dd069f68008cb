# Packages, written to build/: "make deb" for Debian and Ubuntu, "make dist" for PGXN.

PACKAGE_DIR ?= build
DEB_ROOT = $(abspath $(PACKAGE_DIR))/deb-root

.PHONY: deb dist

# Without the GPU library, whose dependencies are not among the distribution's packages.
deb:
	rm -rf '$(DEB_ROOT)'
	$(MAKE) install WITH_CUDA=0 DESTDIR='$(DEB_ROOT)'
	scripts/deb '$(DEB_ROOT)' $(MAJORVERSION) $(EXTVERSION) '$(PACKAGE_DIR)'
	rm -rf '$(DEB_ROOT)'

# What is committed, and nothing else.
dist:
	mkdir -p '$(PACKAGE_DIR)'
	git archive --prefix=tensor-$(EXTVERSION)/ \
		--output='$(PACKAGE_DIR)/tensor-$(EXTVERSION).zip' HEAD
