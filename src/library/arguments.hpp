// From what a C program passes to what the rest of lehmer takes. A bad argument throws UsageError.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/choice/factory.hpp"
#include "lehmer.h"

namespace lehmer::library {

template <class Object>
Object& required(Object* pointer, std::string_view name) {
  if (pointer == nullptr) throw UsageError(std::string(name) + " is a null pointer");
  return *pointer;
}

Exponent exponent_from(std::int64_t number);
std::uint64_t count_from(std::int64_t number, std::string_view name,
                         std::uint64_t most = INT64_MAX);

// Lowest byte first.
mpz_class integer_from(const void* bytes, std::size_t size);

lehmer_options options_from(const lehmer_options* given);
EngineRequest request_from(const lehmer_options& options);

// Absolute, since the program may change its current folder. Throws FileError if it is missing.
std::optional<fs::path> folder_from(const lehmer_options& options);

}  // namespace lehmer::library
