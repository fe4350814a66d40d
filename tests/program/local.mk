# The program as it is, but for the faults that are planted where a function is wrapped.
check_PROGRAMS += %D%/spvmill-faulty
%C%_spvmill_faulty_SOURCES = %D%/failing_calls.c %D%/faults.c %D%/wrap.h
%C%_spvmill_faulty_CPPFLAGS = $(PROGRAM_CPPFLAGS) -I$(srcdir)/tests
%C%_spvmill_faulty_LDADD = $(spvmill_OBJECTS) $(PROGRAM_LIBS)
EXTRA_%C%_spvmill_faulty_DEPENDENCIES = $(spvmill_OBJECTS)
%C%_spvmill_faulty_LDFLAGS = $(PROGRAM_LINK_FLAGS) \
	-Wl,--wrap=spvmill_optimize,--wrap=pass_simplify,--wrap=pass_reduce_strength \
	-Wl,--wrap=write,--wrap=fsync,--wrap=fsetxattr,--wrap=linkat,--wrap=mkdirat,--wrap=renameat \
	-Wl,--wrap=renameat2,--wrap=unlinkat,--wrap=statfs64,--wrap=shortcuts_take \
	-Wl,--wrap=sqlite3_step,--wrap=sqlite3_prepare_v2,--wrap=sqlite3_exec

check_PROGRAMS += %D%/test-model
%C%_test_model_SOURCES = %D%/test_model.c
%C%_test_model_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_model_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/test-parts
%C%_test_parts_SOURCES = %D%/test_parts.c
%C%_test_parts_CPPFLAGS = $(PROGRAM_CPPFLAGS) $(TEST_CPPFLAGS)
%C%_test_parts_LDFLAGS = $(PROGRAM_LINK_FLAGS)
%C%_test_parts_LDADD = $(PROGRAM_LIBS) $(CMOCKA_LIBS)

END_TO_END_TESTS = \
	%D%/bad_cache.sh %D%/builds.sh %D%/cache.sh %D%/commands.sh %D%/crashes.sh \
	%D%/failing_calls.sh %D%/files.sh %D%/in_place.sh %D%/limits.sh %D%/manifests.sh \
	%D%/queue.sh %D%/reduce.sh %D%/report.sh %D%/report_page.sh %D%/run.sh %D%/stages.sh
END_TO_END_TESTS += %D%/instrument.sh
END_TO_END_TESTS += %D%/flags.sh
TESTS += $(END_TO_END_TESTS) %D%/test-model %D%/test-parts
EXTRA_DIST += $(END_TO_END_TESTS) %D%/common.bash %D%/report_page.js %D%/cache-version-1.db.gz \
	%D%/huge_claims.spvasm
