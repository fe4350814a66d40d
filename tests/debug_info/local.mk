TESTS += %D%/commute.sh
EXTRA_DIST += %D%/commute.sh
