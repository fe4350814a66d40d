# The program's folders use POSIX and Linux interfaces, which the library does not.
PROGRAM_CPPFLAGS = $(AM_CPPFLAGS) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	$(SQLITE_CFLAGS) $(XXHASH_CFLAGS) $(ZLIB_CFLAGS) $(JANSSON_CFLAGS)
PROGRAM_LIBS = libbatch.a libspvmill.a \
	$(SQLITE_LIBS) $(XXHASH_LIBS) $(ZLIB_LIBS) $(JANSSON_LIBS) -lm
# The linker's build id is part of every cache key.
PROGRAM_LINK_FLAGS = -pthread -Wl,--build-id=sha1

noinst_LIBRARIES += libbatch.a
libbatch_a_CPPFLAGS = $(PROGRAM_CPPFLAGS)
libbatch_a_SOURCES = \
	%D%/batch.c %D%/batch.h \
	%D%/depfile.c %D%/depfile.h \
	%D%/drain.c %D%/drain.h \
	%D%/export.c %D%/export.h \
	%D%/flags.c %D%/flags.h \
	%D%/helper.c %D%/helper.h \
	%D%/interest.c %D%/interest.h \
	%D%/jobserver.c %D%/jobserver.h \
	%D%/json_output.c %D%/json_output.h \
	%D%/manifest.c \
	%D%/message.c %D%/message.h \
	%D%/module_file.c %D%/module_file.h \
	%D%/next_stage.c %D%/next_stage.h \
	%D%/optimizer.c %D%/optimizer.h \
	%D%/outputs.c %D%/outputs.h \
	%D%/pipeline.c %D%/pipeline.h \
	%D%/plan.c %D%/plan.h \
	%D%/pool.c %D%/pool.h \
	%D%/process.c %D%/process.h \
	%D%/progress.c %D%/progress.h \
	%D%/prune.c \
	%D%/shell_words.c %D%/shell_words.h \
	%D%/stamp.h \
	%D%/store.c %D%/store.h \
	%D%/supervisor.c %D%/supervisor.h \
	%D%/survey.c \
	%D%/task.c \
	%D%/text_file.c %D%/text_file.h \
	%D%/trace.c %D%/trace.h \
	%D%/walk.c %D%/walk.h

include %D%/report/local.mk
