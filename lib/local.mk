noinst_LIBRARIES += libspvmill.a
libspvmill_a_SOURCES = %D%/spvmill.h %D%/context.h %D%/context.c \
	%D%/assemble.c %D%/measure.c %D%/next_stage.c \
	%D%/optimize.c %D%/optimize.h %D%/own_passes.c \
	%D%/options.c %D%/options.h

include %D%/base/local.mk
include %D%/spirv/local.mk
include %D%/val/local.mk
include %D%/ir/local.mk
include %D%/analysis/local.mk
include %D%/fold/local.mk
include %D%/passes/local.mk
include %D%/reduce/local.mk
