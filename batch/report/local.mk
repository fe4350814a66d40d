libbatch_a_SOURCES += \
	%D%/report.h %D%/budget.c %D%/compare.c %D%/html.c %D%/json.c %D%/load.c %D%/measure.c \
	%D%/records.c %D%/records.h %D%/shader.c %D%/summary.c %D%/table.c %D%/table.h %D%/text.c

# The page's files, as array initialisers.
EMBED = $(AM_V_GEN)$(MKDIR_P) generated && od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@
PAGE_CODE = %D%/page/base.js %D%/page/table.js %D%/page/treemap.js %D%/page/charts.js \
	%D%/page/page.js
generated/page.html.inc: %D%/page/page.html
	$(EMBED)
generated/page.css.inc: %D%/page/page.css
	$(EMBED)
generated/page.js.inc: $(PAGE_CODE)
	$(EMBED)

BUILT_SOURCES += generated/page.html.inc generated/page.css.inc generated/page.js.inc
CLEANFILES += generated/page.*.inc
EXTRA_DIST += %D%/page/page.html %D%/page/page.css $(PAGE_CODE)
