libspvmill_a_SOURCES += \
	%D%/cfg.h %D%/cfg_build.c %D%/cfg_edit.c \
	%D%/check.c \
	%D%/clone.c %D%/clone.h \
	%D%/constants.c %D%/constants.h \
	%D%/continued.c %D%/continued.h \
	%D%/debug.c %D%/debug.h \
	%D%/decor.c %D%/decor.h \
	%D%/emit.c \
	%D%/forbidden.c \
	%D%/handles.c \
	%D%/ir.c %D%/ir.h \
	%D%/load.c \
	%D%/table.c %D%/table.h \
	%D%/types.c %D%/types.h
