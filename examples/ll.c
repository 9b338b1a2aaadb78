/* The Lucas-Lehmer test of 2^EXPONENT - 1.
 *
 *   cc ll.c -o ll $(pkg-config --cflags --libs lehmer)
 *   ./ll 9941
 */
#include <inttypes.h>
#include <lehmer.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  char* end = NULL;
  const int64_t exponent = argc == 2 ? strtoll(argv[1], &end, 10) : 0;
  if (argc != 2 || end == argv[1] || *end != '\0') {
    fputs("usage: ll EXPONENT\n", stderr);
    return 2;
  }

  lehmer_result* result = NULL;
  if (lehmer_lucas_lehmer(exponent, NULL, &result) != LEHMER_OK) {
    fprintf(stderr, "ll: %s\n", lehmer_last_error());
    return 1;
  }
  printf("M%" PRId64 " is %s, res64 %016" PRIx64 "\n", exponent,
         result->is_prime ? "prime" : "composite", result->res64);
  lehmer_result_free(result);
  return 0;
}
