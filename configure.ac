AC_INIT([spvmill], [0.1.0])
AC_CONFIG_SRCDIR([lib/spvmill.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
PKG_PROG_PKG_CONFIG

dnl SPVMILL_NEED(VARIABLE, pkg-config module, Debian package)
AC_DEFUN([SPVMILL_NEED],
  [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 is missing: install the package $3, or run ./bootstrap])])])
SPVMILL_NEED([SQLITE], [sqlite3], [libsqlite3-dev])
SPVMILL_NEED([XXHASH], [libxxhash], [libxxhash-dev])
SPVMILL_NEED([ZLIB], [zlib], [zlib1g-dev])
SPVMILL_NEED([JANSSON], [jansson], [libjansson-dev])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([cmocka is missing: "make check" needs the package libcmocka-dev])])

dnl Loading libraries takes longer than optimising a small shader, and relocating the program half
dnl as long. SQLite would call dlopen only to load an extension, which spvmill never asks for, and
dnl the linker warns of any call to it.
AC_ARG_ENABLE([static-libraries],
  [AS_HELP_STRING([--enable-static-libraries],
    [link all libraries into the program, the C library too, so that it starts sooner])])
AC_SUBST([LINKED_LIBS], ["$SQLITE_LIBS $XXHASH_LIBS $ZLIB_LIBS $JANSSON_LIBS"])
AS_IF([test "$enable_static_libraries" = yes], [
  static_libs="-static -Wl,--wrap=dlopen,--defsym=__wrap_dlopen=abort $LINKED_LIBS"
  usual_libs=$LIBS
  LIBS="$static_libs -pthread -lm $LIBS"
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[char sqlite3_open(void), XXH32(void), deflate(void), json_pack(void);]],
      [[return sqlite3_open() + XXH32() + deflate() + json_pack();]])],
    [LINKED_LIBS=$static_libs],
    [AC_MSG_WARN([the libraries cannot be linked statically, so the shared ones are used])])
  LIBS=$usual_libs])

AC_ARG_WITH([spirv-headers],
  [AS_HELP_STRING([--with-spirv-headers=PREFIX], [where SPIRV-Headers is installed @<:@/usr@:>@])],
  [], [with_spirv_headers=/usr])
AC_SUBST([SPIRV_INCLUDE], ["$with_spirv_headers/include/spirv/unified1"])
AS_IF([test ! -f "$SPIRV_INCLUDE/spirv.core.grammar.json"],
  [AC_MSG_ERROR([no SPIRV-Headers in $with_spirv_headers: install the package spirv-headers, or run ./bootstrap])])

dnl SPIRV-Tools is the judge in tests and the peer in benchmarks. The product never links it.
AC_ARG_WITH([peer],
  [AS_HELP_STRING([--with-peer=PREFIX], [where SPIRV-Tools 2026.4 is, for tests and benchmarks])],
  [], [with_peer=no])
AS_IF([test "$with_peer" != no], [
  AS_IF([test ! -x "$with_peer/bin/spirv-opt" || test ! -f "$with_peer/include/spirv-tools/libspirv.h"],
    [AC_MSG_ERROR([no programs and headers of SPIRV-Tools in $with_peer])])
  AC_SUBST([PEER_BINDIR], ["$with_peer/bin"])
  AC_SUBST([PEER_CFLAGS], ["-DHAVE_PEER -isystem '$with_peer/include'"])
  AC_SUBST([PEER_LIBS],
    ["-L'$with_peer/lib' -Wl,-rpath,'$with_peer/lib' -lSPIRV-Tools-opt -lSPIRV-Tools"])])
AM_CONDITIONAL([HAVE_PEER], [test "$with_peer" != no])

dnl Only the tests that run shaders need Vulkan.
PKG_CHECK_MODULES([VULKAN], [vulkan], [have_vulkan=yes], [have_vulkan=no])
AM_CONDITIONAL([HAVE_VULKAN], [test "$have_vulkan" = yes])

AC_ARG_ENABLE([checks],
  [AS_HELP_STRING([--enable-checks], [a debug build: assertions, and the IR checker after each pass])])
AS_IF([test "$enable_checks" != yes], [AC_SUBST([CHECK_CPPFLAGS], [-DNDEBUG])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
