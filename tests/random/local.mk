RANDOM_LIBS = tests/libgenerator.a tests/libinterpreter.a $(TEST_LIBS)

check_PROGRAMS += random-programs
random_programs_SOURCES = %D%/compare.c %D%/keeping.c %D%/keeping.h %D%/trial.c %D%/trial.h
random_programs_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
random_programs_LDADD = $(RANDOM_LIBS) $(PEER_LIBS)

check_PROGRAMS += %D%/test-judge
%C%_test_judge_SOURCES = %D%/test_judge.c %D%/trial.c
%C%_test_judge_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_judge_LDADD = $(RANDOM_LIBS)

TESTS += %D%/quick.sh %D%/test-judge
EXTRA_DIST += %D%/quick.sh

# It needs lavapipe, so it is built and run on request.
if HAVE_VULKAN
EXTRA_PROGRAMS += check-interpreter
check_interpreter_SOURCES = %D%/check_interpreter.c %D%/driver.c %D%/driver.h %D%/trial.c
check_interpreter_CPPFLAGS = $(TEST_CPPFLAGS)
check_interpreter_LDADD = tests/libgenerator.a tests/libinterpreter.a $(DEVICE_LIBS)
endif
