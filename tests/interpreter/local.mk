# Link it before $(TEST_LIBS).
EXTRA_LIBRARIES += tests/libinterpreter.a
CLEANFILES += tests/libinterpreter.a
tests_libinterpreter_a_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libinterpreter_a_SOURCES = \
	%D%/evaluate.c %D%/evaluate.h \
	%D%/evaluate_core.c \
	%D%/evaluate_glsl.c \
	%D%/evaluate_vector.c \
	%D%/execute.c \
	%D%/interpret.h \
	%D%/load.c \
	%D%/machine.h \
	%D%/number.c %D%/number.h \
	%D%/scalar.h \
	%D%/values.c
