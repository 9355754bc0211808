// Stands in for: assert.h cassert
// NVRTC has assert built in, but does not look at NDEBUG.
#ifdef NDEBUG
#undef assert
#define assert(condition) ((void)0)
#endif
