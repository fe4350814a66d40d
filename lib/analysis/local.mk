libspvmill_a_SOURCES += \
	%D%/call_graph.c %D%/call_graph.h \
	%D%/effects.c %D%/effects.h
