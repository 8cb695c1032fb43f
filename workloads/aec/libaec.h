// libaec's own build only fills in the version numbers, which nothing reads.
#include <../include/libaec.h.in>
