# Link it before the interpreter.
EXTRA_LIBRARIES += tests/libgenerator.a
CLEANFILES += tests/libgenerator.a
tests_libgenerator_a_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libgenerator_a_SOURCES = \
	%D%/arithmetic.c \
	%D%/constants.c \
	%D%/debug.c \
	%D%/emit.c \
	%D%/expressions.c \
	%D%/generate.c %D%/generate.h \
	%D%/generator.h \
	%D%/interface.c \
	%D%/loops.c \
	%D%/places.c \
	%D%/statements.c \
	%D%/types.c
