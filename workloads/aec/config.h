// Stands in for the header that libaec's own build writes.
#define HAVE_DECL___BUILTIN_CLZLL 1
