noinst_LIBRARIES += libspvmill.a
libspvmill_a_SOURCES = %D%/spvmill.h %D%/context.h %D%/context.c

include %D%/base/local.mk
include %D%/spirv/local.mk
include %D%/val/local.mk
