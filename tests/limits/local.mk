EXTRA_DIST += %D%/growth
