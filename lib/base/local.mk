libspvmill_a_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/bits.h \
	%D%/dominators.c %D%/dominators.h \
	%D%/flag_syntax.h \
	%D%/hints.h \
	%D%/map.c %D%/map.h \
	%D%/number.h \
	%D%/pages.c %D%/pages.h \
	%D%/spelling.c %D%/spelling.h \
	%D%/text.c %D%/text.h \
	%D%/vec.c %D%/vec.h
