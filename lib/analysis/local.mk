libspvmill_a_SOURCES += \
	%D%/alias.c %D%/alias.h \
	%D%/call_graph.c %D%/call_graph.h \
	%D%/effects.c %D%/effects.h
