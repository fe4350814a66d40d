# What "make install" adds to the program. It is all made in package/, and only on request.

ABI_VERSION = 0
SONAME = libspvmill.so.$(ABI_VERSION)
COMMAND_LINKS = spvmill-opt spvmill-val spvmill-reduce spvmill-as spvmill-dis

include_HEADERS = lib/spvmill.h
clusterdir = $(pkgdatadir)
dist_cluster_SCRIPTS = doc/examples/cluster/merge.sh doc/examples/cluster/parallel.sh \
	doc/examples/cluster/shard.sh doc/examples/cluster/slurm.sh
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/completion/spvmill
pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/spvmill
dist_cmake_DATA = %D%/spvmill-optimize.cmake

EXTRA_DIST += %D%/build-deb %D%/man-page.awk %D%/spvmill.pc.in \
	%D%/spvmill-config.cmake.in %D%/spvmill-config-version.cmake.in

# One object, in which every name but the public ones is local.
package/spvmill.o: libspvmill.a
	$(AM_V_GEN)$(MKDIR_P) package && $(CC) -r -nostdlib -o $@.all $(libspvmill_a_OBJECTS) && \
		$(OBJCOPY) --wildcard --keep-global-symbol='spvmill_*' $@.all $@ && rm $@.all
package/libspvmill.a: package/spvmill.o
	$(AM_V_GEN)rm -f $@ && $(AR) $(ARFLAGS) $@ $< && $(RANLIB) $@
package/$(SONAME): package/spvmill.o
	$(AM_V_GEN)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -o $@ $< -lm

# A page for the program, and one for each command that its help lists.
package/man/spvmill.1: spvmill$(EXEEXT) $(srcdir)/%D%/man-page.awk
	$(AM_V_GEN)rm -rf package/man && $(MKDIR_P) package/man && \
	for command in $$(./$< --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p') ''; do \
		{ ./$< --help && printf '\f\n' && ./$< help $$command; } >package/help.txt && \
		$(AWK) -v command="$$command" -v version='$(PACKAGE_STRING)' \
			-f $(srcdir)/%D%/man-page.awk package/help.txt \
			>package/man/spvmill$${command:+-}$$command.1 || exit; \
	done

# These name the other folders relative to their own, so an installed tree can be moved.
# $(call install_template,NAME,FOLDER)
from = $$(realpath -m -s --relative-to='$(1)' '$(2)')
install_template = sed -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]SONAME@|$(SONAME)|' \
	-e "s|[@]TO_BINDIR@|$(call from,$(2),$(bindir))|" \
	-e "s|[@]TO_INCLUDEDIR@|$(call from,$(2),$(includedir))|" \
	-e "s|[@]TO_LIBDIR@|$(call from,$(2),$(libdir))|" \
	$(srcdir)/%D%/$(1).in >'$(DESTDIR)$(2)/$(1)' && chmod 644 '$(DESTDIR)$(2)/$(1)'

install-exec-local: package/libspvmill.a package/$(SONAME)
	$(MKDIR_P) '$(DESTDIR)$(libdir)' '$(DESTDIR)$(bindir)'
	$(INSTALL_DATA) $^ '$(DESTDIR)$(libdir)'
	ln -sf $(SONAME) '$(DESTDIR)$(libdir)/libspvmill.so'
	for link in $(COMMAND_LINKS); do ln -sf spvmill '$(DESTDIR)$(bindir)'/$$link || exit; done

install-data-local: package/man/spvmill.1
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(pkgconfigdir)' '$(DESTDIR)$(cmakedir)' \
		'$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) package/man/*.1 '$(DESTDIR)$(mandir)/man1'
	$(call install_template,spvmill.pc,$(pkgconfigdir))
	$(call install_template,spvmill-config.cmake,$(cmakedir))
	$(call install_template,spvmill-config-version.cmake,$(cmakedir))
	for link in $(COMMAND_LINKS); do ln -sf spvmill '$(DESTDIR)$(completiondir)'/$$link || exit; done

uninstall-local: package/man/spvmill.1
	for link in $(COMMAND_LINKS); do \
		rm -f '$(DESTDIR)$(bindir)'/$$link '$(DESTDIR)$(completiondir)'/$$link; \
	done
	for page in $$(ls package/man); do rm -f '$(DESTDIR)$(mandir)/man1'/$$page; done
	rm -f $(foreach name,libspvmill.a libspvmill.so $(SONAME),'$(DESTDIR)$(libdir)/$(name)') \
		'$(DESTDIR)$(pkgconfigdir)/spvmill.pc' '$(DESTDIR)$(cmakedir)/spvmill-config.cmake' \
		'$(DESTDIR)$(cmakedir)/spvmill-config-version.cmake'

# A package leaves the libraries to the system, which keeps them up to date.
package/spvmill: spvmill$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) package && $(CC) $(CFLAGS) $(PROGRAM_LINK_FLAGS) $(LDFLAGS) -o $@ \
		$(spvmill_OBJECTS) $(PROGRAM_LIBS) $(LIBS)

deb: all package/spvmill
	+MAKE='$(MAKE)' $(srcdir)/%D%/build-deb $(VERSION)

# The library alone, by another compiler, linked with nothing but the C library:
#   make library-by/clang library-by/x86_64-w64-mingw32-gcc
LIBRARY_C = $(addprefix $(srcdir)/,$(filter %.c,$(libspvmill_a_SOURCES))) \
	$(filter %.c,$(nodist_libspvmill_a_SOURCES))
# mingw-w64's isnan and the like convert to float in a branch that is not taken.
OTHER_WARNINGS = -Wno-missing-field-initializers $(if $(findstring mingw,$*),-Wno-float-conversion)
library-by/%: $(BUILT_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) package && $* $(DEFS) $(AM_CPPFLAGS) \
		$(filter-out -fno-semantic-interposition,$(AM_CFLAGS)) $(OTHER_WARNINGS) \
		-shared -Wl,--no-undefined -o package/by-$*.lib $(LIBRARY_C) -lm

clean-local:
	rm -rf package spvmill_*.deb

.PHONY: deb
