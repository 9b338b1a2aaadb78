/* Stands in for two functions of the C library. Unlike a look at /proc, counting their calls finds
 * a detached thread however soon it ends. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include "threads.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/types.h>

static int unjoined;

int unjoined_threads(void) { return __atomic_load_n(&unjoined, __ATOMIC_SEQ_CST); }

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) {
  int (*real)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) = NULL;
  const void* const found = dlsym(RTLD_NEXT, "pthread_create");
  memcpy(&real, &found, sizeof real);
  __atomic_add_fetch(&unjoined, 1, __ATOMIC_SEQ_CST);
  return real(thread, attributes, start, argument);
}

int pthread_join(pthread_t thread, void** result) {
  int (*real)(pthread_t, void**) = NULL;
  const void* const found = dlsym(RTLD_NEXT, "pthread_join");
  memcpy(&real, &found, sizeof real);
  __atomic_sub_fetch(&unjoined, 1, __ATOMIC_SEQ_CST);
  return real(thread, result);
}
