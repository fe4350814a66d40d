# One non-recursive build. Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -I$(srcdir)/lib -I$(srcdir) -Igenerated -isystem $(SPIRV_INCLUDE) $(CHECK_CPPFLAGS)
# Constant folding needs every float operation rounded as it is written. The same objects go into
# the program and the shared library, so calls among them must stay direct.
AM_CFLAGS = -std=c11 -ffp-contract=off -fPIC -fno-semantic-interposition \
	-Wall -Wextra -Wconversion -Wshadow $(WERROR)
ARFLAGS = cr
AR_FLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES =
EXTRA_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md bootstrap doc
TESTS =
AM_DISTCHECK_CONFIGURE_FLAGS = --with-spirv-headers='$(abspath $(SPIRV_INCLUDE)/../../..)'

include lib/local.mk
include batch/local.mk
include cache/local.mk
include util/local.mk
include src/local.mk
include packaging/local.mk
include tests/local.mk

# Automake makes BUILT_SOURCES first only for its standard targets.
FIRST_OBJECTS = $(libspvmill_a_OBJECTS) $(libbatch_a_OBJECTS) $(spvmill_OBJECTS)
$(FIRST_OBJECTS): | $(BUILT_SOURCES)
