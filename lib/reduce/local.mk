libspvmill_a_SOURCES += \
	%D%/draft.c %D%/draft.h %D%/mend.c \
	%D%/engine.c \
	%D%/failure.c %D%/failure.h \
	%D%/finders.h %D%/passes.c \
	%D%/capabilities.c %D%/flow.c %D%/functions.c \
	%D%/operands.c %D%/removal.c %D%/types.c %D%/words.c \
	%D%/subject.c %D%/subject.h
