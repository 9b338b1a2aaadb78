/* liblehmer: tests of Mersenne numbers 2^p - 1, and arithmetic modulo them, on a GPU or the CPU.
 * docs/library.md is the manual.
 *
 * Any thread may call any function. A function that fails leaves its outputs as they were.
 * Every exponent is a prime from 2 to 1,200,000,000, and every string is UTF-8. */
#ifndef LEHMER_H
#define LEHMER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A number never changes its meaning. */
typedef enum lehmer_status {
  LEHMER_OK = 0,
  LEHMER_BAD_ARGUMENT = 1,
  LEHMER_CANCELLED = 2,
  LEHMER_FILE_ERROR = 3, /* also a checkpoint that cannot be used */
  LEHMER_INVALID_PROOF = 4,
  LEHMER_NO_DEVICE = 5,        /* no such GPU, no driver, or no CUDA in this build */
  LEHMER_DEVICE_ERROR = 6,     /* the GPU has failed or hung */
  LEHMER_ARITHMETIC_ERROR = 7, /* checks keep failing, which points to faulty hardware */
  LEHMER_OUT_OF_MEMORY = 8,    /* on the GPU or the host */
  LEHMER_INTERNAL_ERROR = 9
} lehmer_status;

/* What went wrong in this thread's last failed call. It lasts until the next one. */
const char* lehmer_last_error(void);

const char* lehmer_version(void);

/* Start from LEHMER_OPTIONS_INIT. A null pointer in place of the whole gives every default.
 * Both callbacks run on the thread that made the call, and only during it. */
typedef struct lehmer_options {
  size_t size; /* of this struct, so that later versions can add members */

  /* "cpu", "gpu", or "gpu:N" with N from 0. Null or "auto": the first GPU, or else the CPU. */
  const char* device;

  /* "fused", "ntt", "cufft", or "gmp" for the CPU. Null or "auto": the fastest. */
  const char* engine;

  /* An existing folder for a test's checkpoints, result line and proof. A test resumes from it.
   * Null: no file is written. Rings and lehmer_verify have no use for it. */
  const char* folder;

  /* Gets the share that is done, from 0 to 1, several times a second. Nonzero cancels the call. */
  int (*progress)(double fraction, void* user);

  /* Gets the notices and warnings that the lehmer command would print. */
  void (*message)(int is_warning, const char* text, void* user);

  void* user;
} lehmer_options;

#define LEHMER_OPTIONS_INIT \
  { sizeof(lehmer_options), NULL, NULL, NULL, NULL, NULL, NULL }

typedef struct lehmer_device {
  char id[16]; /* for lehmer_options.device */
  char name[256];
  uint64_t memory_bytes; /* 0 for the CPU */
} lehmer_device;

/* The usable GPUs, and then the CPU. Writes up to `capacity` of them, and counts all. */
lehmer_status lehmer_devices(lehmer_device* devices, size_t capacity, size_t* count);

/* Tests */

/* Only the library makes one, so later versions may add members. */
typedef struct lehmer_result {
  int64_t exponent;
  int is_prime;   /* for PRP and proofs, a probable prime; always 0 for P-1 */
  uint64_t res64; /* as GIMPS reports it; 0 for P-1 */

  /* In decimal: those that P-1 has found, or those that a proof's cofactor leaves out. */
  const char* const* factors;
  size_t factor_count;

  uint64_t b1, b2;        /* the bounds that P-1 has reached */
  const char* proof_file; /* that a PRP test has written, or null */
} lehmer_result;

void lehmer_result_free(lehmer_result* result);

lehmer_status lehmer_lucas_lehmer(int64_t exponent, const lehmer_options* options,
                                  lehmer_result** result);

/* A proof needs a folder. Its power is from 1 to 15, 0 for no proof, or this: the usual power with
 * a folder, and no proof without one. */
#define LEHMER_DEFAULT_PROOF (-1)
lehmer_status lehmer_prp(int64_t exponent, int64_t proof_power, const lehmer_options* options,
                         lehmer_result** result);

/* A bound of 0 is chosen by the library. With b2 = b1 there is no stage 2. */
lehmer_status lehmer_pm1(int64_t exponent, int64_t b1, int64_t b2, const lehmer_options* options,
                         lehmer_result** result);

/* What anyone's proof of a PRP test proves, or LEHMER_INVALID_PROOF. */
lehmer_status lehmer_verify(const char* proof_file, const lehmer_options* options,
                            lehmer_result** result);

/* Arithmetic */

/* The integers modulo 2^p - 1 on one device, where its numbers stay. It does one operation at a
 * time. It keeps the callbacks and `user` of its options, which must last as long as its numbers.
 */
typedef struct lehmer_ring lehmer_ring;
typedef struct lehmer_number lehmer_number;

lehmer_status lehmer_ring_new(int64_t exponent, const lehmer_options* options, lehmer_ring** ring);

/* The name of the engine that it has, or null for a null ring. */
const char* lehmer_ring_engine(const lehmer_ring* ring);

/* It starts as 0. */
lehmer_status lehmer_number_new(lehmer_ring* ring, lehmer_number** number);

/* In any order: a ring lasts until its last number has gone. Null is ignored. */
void lehmer_ring_free(lehmer_ring* ring);
void lehmer_number_free(lehmer_number* number);

/* Integers are unsigned, with the lowest byte first. `set` takes any size, and reduces. `get` needs
 * room for p bits, and fills the rest with zeros. */
lehmer_status lehmer_set(lehmer_number* x, const void* bytes, size_t size);
lehmer_status lehmer_get(const lehmer_number* x, void* bytes, size_t size);

/* out = x + y, x - y, x y, x^(2^count) and x^power. All are of one ring, and `out` may be x or y.
 */
lehmer_status lehmer_add(lehmer_number* out, const lehmer_number* x, const lehmer_number* y);
lehmer_status lehmer_subtract(lehmer_number* out, const lehmer_number* x, const lehmer_number* y);
lehmer_status lehmer_multiply(lehmer_number* out, const lehmer_number* x, const lehmer_number* y);
lehmer_status lehmer_square(lehmer_number* out, const lehmer_number* x, int64_t count);
lehmer_status lehmer_power(lehmer_number* out, const lehmer_number* x, const void* power,
                           size_t size);

#ifdef __cplusplus
}
#endif

#endif
