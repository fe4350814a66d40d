EXTRA_LIBRARIES += tests/libfuzz.a
CLEANFILES += tests/libfuzz.a libfuzzer
tests_libfuzz_a_CPPFLAGS = $(PROGRAM_CPPFLAGS) $(TEST_CPPFLAGS)
tests_libfuzz_a_SOURCES = \
	%D%/fuzz.h \
	%D%/libfuzzer.c \
	%D%/manifest.c \
	%D%/module_input.c \
	%D%/targets.c \
	%D%/text_input.c
FUZZ_LIBS = tests/libfuzz.a tests/libsupport.a $(PROGRAM_LIBS)

check_PROGRAMS += %D%/fuzz
TESTS += %D%/fuzz
%C%_fuzz_SOURCES = %D%/seeded.c %D%/seeds.c tests/runner/script.c tests/runner/match.c
%C%_fuzz_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_fuzz_LDFLAGS = $(PROGRAM_LINK_FLAGS)
%C%_fuzz_LDADD = tests/libgenerator.a tests/libinterpreter.a $(FUZZ_LIBS)

$(tests_libfuzz_a_OBJECTS) $(tests_libsupport_a_OBJECTS): | $(BUILT_SOURCES)

# Only in the build that long-run configures, with clang.
libfuzzer: $(filter %.a,$(FUZZ_LIBS))
	$(AM_V_CCLD)$(CC) $(CFLAGS) -fsanitize=fuzzer $(PROGRAM_LINK_FLAGS) -o $@ $(FUZZ_LIBS)

check_PROGRAMS += %D%/test-flow
TESTS += %D%/test-flow
%C%_test_flow_SOURCES = %D%/test_flow.c
%C%_test_flow_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_flow_LDADD = tests/libinterpreter.a $(TEST_LIBS)

TESTS += %D%/mutants.sh
EXTRA_DIST += %D%/long-run %D%/mutants.sh
