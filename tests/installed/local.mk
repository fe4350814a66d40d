# These are slow or need many tools, so "make check" leaves them to "make check-installed".
INSTALLED_TESTS = %D%/packages.sh %D%/compilers.sh %D%/cluster.sh %D%/build_systems.sh \
	%D%/contents.sh %D%/manual.sh
EXTRA_DIST += $(INSTALLED_TESTS) %D%/installed.bash

check-installed: all
	rm -rf package/prefix
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR= prefix='$(abs_builddir)/package/prefix'
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(INSTALLED_TESTS)' check_PROGRAMS=

.PHONY: check-installed
