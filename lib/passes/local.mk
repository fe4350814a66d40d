libspvmill_a_SOURCES += \
	%D%/manager.c \
	%D%/passes.def %D%/passes.h %D%/pipeline.h %D%/variants.h \
	%D%/prune.c \
	%D%/recipes.c \
	%D%/strip.c
