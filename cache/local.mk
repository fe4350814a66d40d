libbatch_a_SOURCES += \
	%D%/cache.h %D%/locate.c %D%/open.c %D%/schema.c \
	%D%/codec.c %D%/codec.h \
	%D%/files.c %D%/files.h \
	%D%/history.c %D%/history.h \
	%D%/merge.c \
	%D%/queue.c %D%/queue.h \
	%D%/report.c %D%/report.h \
	%D%/results.c %D%/results.h \
	%D%/sql.c %D%/sql.h \
	%D%/upkeep.c %D%/upkeep.h \
	%D%/verify.c
