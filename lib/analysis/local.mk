libspvmill_a_SOURCES += \
	%D%/alias.c %D%/alias.h \
	%D%/call_graph.c %D%/call_graph.h \
	%D%/convergence.h \
	%D%/dependence.c %D%/dependence.h \
	%D%/effects.c %D%/effects.h \
	%D%/frontiers.c %D%/frontiers.h \
	%D%/induction.c %D%/induction.h \
	%D%/liveness.c %D%/liveness.h \
	%D%/loops.c %D%/loops.h \
	%D%/stretches.c %D%/stretches.h
