/* lehmer.h from C: library_tests CASE ENGINE EXPONENT. Every case also checks that the library has
 * been a good guest. */
#define _GNU_SOURCE /* NOLINT: for mkdtemp and setenv */
#include <lehmer.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "threads.h"

static FILE* complaints;
static int64_t exponent;
static lehmer_options options = LEHMER_OPTIONS_INIT;

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(complaints, "line %d: %s\nthe last error: %s\n", line, condition, lehmer_last_error());
  exit(1);
}
#define CHECK(condition) check((condition) != 0, #condition, __LINE__)
#define OK(call) CHECK((call) == LEHMER_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(lehmer_last_error(), words))

static size_t number_bytes(void) { return (size_t)(exponent + 7) / 8; }

static lehmer_ring* new_ring(const lehmer_options* its_options) {
  lehmer_ring* ring = NULL;
  OK(lehmer_ring_new(exponent, its_options, &ring));
  return ring;
}

static lehmer_number* new_number(lehmer_ring* ring, unsigned char value) {
  lehmer_number* x = NULL;
  OK(lehmer_number_new(ring, &x));
  if (value != 0) OK(lehmer_set(x, &value, 1));
  return x;
}

static int are_equal(const lehmer_number* x, const lehmer_number* y) {
  const size_t size = number_bytes();
  unsigned char* const bytes = malloc(2 * size);
  OK(lehmer_get(x, bytes, size));
  OK(lehmer_get(y, bytes + size, size));
  const int equal = memcmp(bytes, bytes + size, size) == 0;
  free(bytes);
  return equal;
}

static void test_arguments(void) {
  lehmer_result* result = NULL;
  FAILS(lehmer_lucas_lehmer(-7, NULL, &result), LEHMER_BAD_ARGUMENT, "too small");
  FAILS(lehmer_lucas_lehmer(4294967296 + 127, NULL, &result), LEHMER_BAD_ARGUMENT, "too large");
  FAILS(lehmer_lucas_lehmer(127, NULL, NULL), LEHMER_BAD_ARGUMENT, "result is a null");
  FAILS(lehmer_prp(127, -2, NULL, &result), LEHMER_BAD_ARGUMENT, "negative");
  FAILS(lehmer_verify(NULL, NULL, &result), LEHMER_BAD_ARGUMENT, "proof_file is a null");
  FAILS(lehmer_devices(NULL, 0, NULL), LEHMER_BAD_ARGUMENT, "count is a null");
  const lehmer_options zeros = {0};
  FAILS(lehmer_lucas_lehmer(127, &zeros, &result), LEHMER_BAD_ARGUMENT, "LEHMER_OPTIONS_INIT");
  CHECK(result == NULL);

  lehmer_ring* const ring = new_ring(&options);
  lehmer_ring* const other = new_ring(&options);
  lehmer_number* const x = new_number(ring, 3);
  lehmer_number* const y = new_number(other, 3);
  unsigned char byte = 0;
  FAILS(lehmer_number_new(NULL, NULL), LEHMER_BAD_ARGUMENT, "ring is a null");
  FAILS(lehmer_add(NULL, x, x), LEHMER_BAD_ARGUMENT, "null");
  FAILS(lehmer_add(x, x, NULL), LEHMER_BAD_ARGUMENT, "null");
  FAILS(lehmer_multiply(x, x, y), LEHMER_BAD_ARGUMENT, "different rings");
  FAILS(lehmer_set(x, NULL, 1), LEHMER_BAD_ARGUMENT, "null");
  FAILS(lehmer_set(x, &byte, (size_t)-1), LEHMER_BAD_ARGUMENT, "too long");
  FAILS(lehmer_get(x, &byte, 1), LEHMER_BAD_ARGUMENT, "bytes, not 1");
  FAILS(lehmer_square(x, x, -1), LEHMER_BAD_ARGUMENT, "negative");
  lehmer_ring_free(ring);
  lehmer_ring_free(other);
  CHECK(are_equal(x, y));
  lehmer_number_free(x);
  lehmer_number_free(y);
  lehmer_number_free(NULL);
  lehmer_ring_free(NULL);
  lehmer_result_free(NULL);
}

static void test_devices(void) {
  lehmer_device devices[2] = {0};
  size_t count = 0;
  OK(lehmer_devices(devices, 1, &count));
  CHECK(count == 2 && strcmp(devices[0].id, "gpu:0") == 0 && devices[1].id[0] == '\0');
  CHECK(strcmp(devices[0].name, "Emulated GPU") == 0 && devices[0].memory_bytes == 1U << 30);

  lehmer_ring* ring = NULL;
  options.device = "gpu:1";
  FAILS(lehmer_ring_new(exponent, &options, &ring), LEHMER_NO_DEVICE, "this machine has 1");
  setenv("EMULATE_SETUP", "no-driver", 1);
  options.device = "gpu";
  FAILS(lehmer_ring_new(exponent, &options, &ring), LEHMER_NO_DEVICE, "no NVIDIA driver");
  OK(lehmer_devices(devices, 2, &count));
  CHECK(count == 1 && strcmp(devices[0].id, "cpu") == 0);
  OK(lehmer_ring_new(86243, NULL, &ring));
  CHECK(strcmp(lehmer_ring_engine(ring), "gmp") == 0);
  lehmer_ring_free(ring);
}

/* Each has a thread on the side: for the Jacobi check, or for the GCD. */
static void test_tests(void) {
  lehmer_result* result = NULL;
  OK(lehmer_lucas_lehmer(521, &options, &result));
  CHECK(result->exponent == 521 && result->is_prime && result->res64 == 0);
  lehmer_result_free(result);
  OK(lehmer_prp(11, LEHMER_DEFAULT_PROOF, NULL, &result));
  CHECK(!result->is_prime && result->res64 == 1013 && result->proof_file == NULL); /* 3^2046 */
  lehmer_result_free(result);
  OK(lehmer_pm1(263, 9, 9, &options, &result)); /* 23671 = 2 * 263 * 3^2 * 5 + 1 */
  CHECK(result->factor_count == 1 && strcmp(result->factors[0], "23671") == 0);
  CHECK(result->b1 == 9 && result->b2 == 9);
  lehmer_result_free(result);
}

struct Watch {
  pthread_t thread;
  lehmer_number* number;
  int calls;
};

static int cancel_the_second_time(double fraction, void* user) {
  struct Watch* const watch = user;
  CHECK(pthread_equal(pthread_self(), watch->thread) && fraction >= 0 && fraction < 1);
  if (watch->number != NULL) {
    FAILS(lehmer_square(watch->number, watch->number, 1), LEHMER_BAD_ARGUMENT, "callbacks");
  }
  return ++watch->calls >= 2;
}

static void test_cancellation(void) {
  struct Watch watch = {pthread_self(), NULL, 0};
  lehmer_options watched = options;
  watched.progress = cancel_the_second_time;
  watched.user = &watch;
  lehmer_result* result = NULL;
  FAILS(lehmer_lucas_lehmer(exponent, &watched, &result), LEHMER_CANCELLED, "cancelled");
  CHECK(watch.calls == 2 && result == NULL);

  watch.calls = -1000000; /* a slow machine may report on the making of the ring */
  lehmer_ring* const ring = new_ring(&watched);
  lehmer_number* const x = new_number(ring, 3);
  lehmer_number* const three = new_number(ring, 3);
  watch.calls = 0;
  watch.number = three;
  FAILS(lehmer_square(x, x, INT64_MAX), LEHMER_CANCELLED, "cancelled");
  watch.number = NULL;
  CHECK(are_equal(x, three));
  lehmer_number_free(x);
  lehmer_number_free(three);
  lehmer_ring_free(ring);
}

enum { thread_count = 4, rounds = 10 };

static void* double_and_test(void* number) {
  for (int i = 0; i < rounds; ++i) OK(lehmer_add(number, number, number));
  lehmer_result* result = NULL;
  OK(lehmer_lucas_lehmer(127, &options, &result));
  CHECK(result->is_prime && *lehmer_last_error() == '\0');
  lehmer_result_free(result);
  return NULL;
}

static void test_threads(void) {
  lehmer_ring* const ring = new_ring(&options);
  lehmer_number* const shared = new_number(ring, 1);
  FAILS(lehmer_square(shared, shared, -1), LEHMER_BAD_ARGUMENT, "negative");
  pthread_t threads[thread_count];
  for (int i = 0; i < thread_count; ++i) pthread_create(&threads[i], NULL, double_and_test, shared);
  for (int i = 0; i < thread_count; ++i) pthread_join(threads[i], NULL);
  lehmer_number* const expected = new_number(ring, 2);
  const unsigned char power = thread_count * rounds;
  OK(lehmer_power(expected, expected, &power, 1));
  CHECK(are_equal(shared, expected));
  lehmer_number_free(shared);
  lehmer_number_free(expected);
  lehmer_ring_free(ring);
}

/* (y - x y - x^8)^45 with y = 3^(2^20), where x has 0x55 in every byte. */
static lehmer_number* formula(const lehmer_options* its_options) {
  lehmer_ring* const ring = new_ring(its_options);
  lehmer_number* const x = new_number(ring, 0);
  lehmer_number* const y = new_number(ring, 3);
  lehmer_number* const z = new_number(ring, 0);
  void* const bytes = memset(malloc(number_bytes()), 0x55, number_bytes());
  const unsigned char power = 45;
  OK(lehmer_set(x, bytes, number_bytes()));
  OK(lehmer_square(y, y, 20));
  OK(lehmer_multiply(z, x, y));
  OK(lehmer_square(x, x, 3));
  OK(lehmer_add(z, z, x));
  OK(lehmer_subtract(z, y, z));
  OK(lehmer_power(z, z, &power, 1));
  free(bytes);
  lehmer_number_free(x);
  lehmer_number_free(y);
  lehmer_ring_free(ring);
  return z;
}

/* Against the CPU, which test_python.py compares with Python's integers. */
static void test_arithmetic(void) {
  lehmer_options cpu = LEHMER_OPTIONS_INIT;
  cpu.device = "cpu";
  lehmer_number* const got = formula(&options);
  lehmer_number* const expected = formula(&cpu);
  CHECK(are_equal(got, expected));
  lehmer_number_free(got);
  lehmer_number_free(expected);
}

static size_t heap_bytes(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/* Each product has a new number, and more go at once than the ring keeps spare. The emulator's
 * device memory is on the heap too. */
static void test_leaks(void) {
  enum { at_once = 20 };
  const int products = strcmp(options.engine, "gmp") == 0 ? 100000 : 300;
  lehmer_ring* const ring = new_ring(&options);
  lehmer_number* const x = new_number(ring, 3);
  lehmer_number* const y = new_number(ring, 5);
  OK(lehmer_square(x, x, 30));
  size_t early = 0;
  for (int done = 0; done < products; done += at_once) {
    if (done == 5 * at_once) early = heap_bytes();
    lehmer_number* numbers[at_once];
    for (int i = 0; i < at_once; ++i) OK(lehmer_multiply(numbers[i] = new_number(ring, 0), x, y));
    for (int i = 0; i < at_once; ++i) lehmer_number_free(numbers[i]);
  }
  CHECK(heap_bytes() < early + (16 << 10)); /* malloc's own caches count as in use */
  lehmer_number_free(x);
  lehmer_number_free(y);
  lehmer_ring_free(ring);
}

static void test_glitch(void) {
  lehmer_ring* const ring = new_ring(&options);
  lehmer_number* const x = new_number(ring, 3);
  lehmer_number* const nine = new_number(ring, 9);
  setenv("EMULATE_GPU_FAULT", "refused:1", 1); /* the launch after the next wait */
  CHECK(!are_equal(x, nine));
  FAILS(lehmer_square(x, x, 1), LEHMER_DEVICE_ERROR, "CUDA failed");
  OK(lehmer_square(x, x, 1));
  CHECK(are_equal(x, nine));
  lehmer_number_free(x);
  lehmer_number_free(nine);
  lehmer_ring_free(ring);
}

static const struct {
  const char* name;
  void (*run)(void);
} cases[] = {{"arguments", test_arguments}, {"devices", test_devices},
             {"tests", test_tests},         {"cancellation", test_cancellation},
             {"threads", test_threads},     {"arithmetic", test_arithmetic},
             {"leaks", test_leaks},         {"glitch", test_glitch}};

int main(int argc, char** argv) {
  complaints = fdopen(dup(STDERR_FILENO), "w");
  CHECK(argc == 4);
  options.engine = argv[2];
  exponent = strtoll(argv[3], NULL, 10);

  char folder[] = "/tmp/lehmer-test-XXXXXX";
  CHECK(mkdtemp(folder) && chdir(folder) == 0);
  setenv("HOME", folder, 1);
  setenv("XDG_CACHE_HOME", folder, 1);
  FILE* const output = tmpfile();
  CHECK(output && dup2(fileno(output), STDOUT_FILENO) > 0 &&
        dup2(fileno(output), STDERR_FILENO) > 0);

  int ran = 0;
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; ++i) {
    if (strcmp(cases[i].name, argv[1]) != 0) continue;
    cases[i].run();
    ++ran;
  }
  CHECK(ran == 1);

  CHECK(unjoined_threads() == 0);
  CHECK(fflush(NULL) == 0 && lseek(fileno(output), 0, SEEK_END) == 0);
  CHECK(rmdir(folder) == 0); /* so it is empty */
  for (int number = 1; number < SIGSYS; ++number) {
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action) == 0);
    CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
  }
  return 0;
}
