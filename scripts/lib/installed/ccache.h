/* ssa-clang includes this when ccache runs it.

   ccache's direct mode answers without running the compiler, so it cannot see
   a changed plugin or environment. It stores nothing for a source that includes
   a file that does not exist, or one that mentions __TIME__, as this one does.
   Its preprocessor mode then hashes the name below. */
#ifdef LIBSSA_FINGERPRINT
#line 1 LIBSSA_FINGERPRINT
#endif
