// The functions of lehmer.h for rings and their numbers.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "engine/gmp/gmp_engine.hpp"
#include "library/arguments.hpp"
#include "library/ring.hpp"
#include "library/status.hpp"
#include "library/turns.hpp"

namespace lehmer::library {
namespace {

// The CPU's needs no supervisor, and is quicker without one.
std::unique_ptr<Engine> engine_for_ring(Exponent exponent, const lehmer_options& options) {
  const EngineRequest request = request_from(options);
  check_request(request, exponent);
  const Call call(options);
  auto engine = make_supervised(call.context().make_factory(request), exponent);
  call->throw_if_cancelled();
  return engine->is_on_cpu() ? make_gmp_engine(exponent) : std::move(engine);
}

}  // namespace

// What a ring's handle and its numbers own together.
struct SharedRing {
  SharedRing(Exponent exponent, const lehmer_options& its_options, std::unique_ptr<Engine> engine)
      : options(its_options), engine_name(engine->name()), ring(exponent, std::move(engine)) {}

  lehmer_options options;  // for the callbacks; its strings may have gone
  std::string engine_name;
  Ring ring;
  Turns turns;
};

}  // namespace lehmer::library

// NOLINTBEGIN(readability-identifier-naming): these are the C interface's names
struct lehmer_ring {
  std::shared_ptr<lehmer::library::SharedRing> shared;
};

struct lehmer_number {
  std::shared_ptr<lehmer::library::SharedRing> shared;
  lehmer::library::Value value;  // last, so that it ends first
};
// NOLINTEND(readability-identifier-naming)

namespace lehmer::library {
namespace {

// Runs work(ring, call) in this thread's turn at the ring of all the numbers.
template <class Work>
lehmer_status in_ring_of(std::initializer_list<const lehmer_number*> numbers, const Work& work) {
  return guarded([&] {
    SharedRing& shared = *required(*numbers.begin(), "a number").shared;
    for (const lehmer_number* number : numbers) {
      if (required(number, "a number").shared.get() != &shared) {
        throw UsageError("the numbers are of different rings");
      }
    }
    const Call call(shared.options);
    const Turns::Turn turn(shared.turns, call);
    work(shared.ring, call);
  });
}

lehmer_status combine(Value (Ring::*operation)(const Value&, const Value&, const Call&),
                      lehmer_number* out, const lehmer_number* x, const lehmer_number* y) {
  return in_ring_of({out, x, y}, [&](Ring& ring, const Call& call) {
    out->value = (ring.*operation)(x->value, y->value, call);
  });
}

}  // namespace

extern "C" {

lehmer_status lehmer_ring_new(int64_t exponent, const lehmer_options* options, lehmer_ring** ring) {
  return guarded([&] {
    required(ring, "ring");
    const Exponent p = exponent_from(exponent);
    const lehmer_options all = options_from(options);
    *ring = new lehmer_ring{std::make_shared<SharedRing>(p, all, engine_for_ring(p, all))};
  });
}

const char* lehmer_ring_engine(const lehmer_ring* ring) {
  return ring != nullptr ? ring->shared->engine_name.c_str() : nullptr;
}

lehmer_status lehmer_number_new(lehmer_ring* ring, lehmer_number** number) {
  return guarded([&] {
    const auto& shared = required(ring, "ring").shared;
    required(number, "number");
    *number = new lehmer_number{shared, shared->ring.zero()};
  });
}

void lehmer_ring_free(lehmer_ring* ring) { delete ring; }

void lehmer_number_free(lehmer_number* number) { delete number; }

lehmer_status lehmer_set(lehmer_number* x, const void* bytes, size_t size) {
  return in_ring_of({x}, [&](Ring& ring, const Call& /*call*/) {
    x->value = ring.load(integer_from(bytes, size));
  });
}

lehmer_status lehmer_get(const lehmer_number* x, void* bytes, size_t size) {
  return in_ring_of({x}, [&](Ring& ring, const Call& /*call*/) {
    char* const first = &required(static_cast<char*>(bytes), "bytes");
    if (const auto needed = Residue::byte_count(ring.exponent()); size < needed) {
      throw UsageError(fmt::format("a number needs {} bytes, not {}", needed, size));
    }
    const std::string value = ring.store(x->value).to_bytes();
    std::fill(std::ranges::copy(value, first).out, first + size, '\0');
  });
}

lehmer_status lehmer_add(lehmer_number* out, const lehmer_number* x, const lehmer_number* y) {
  return combine(&Ring::add, out, x, y);
}

lehmer_status lehmer_subtract(lehmer_number* out, const lehmer_number* x, const lehmer_number* y) {
  return combine(&Ring::subtract, out, x, y);
}

lehmer_status lehmer_multiply(lehmer_number* out, const lehmer_number* x, const lehmer_number* y) {
  return combine(&Ring::multiply, out, x, y);
}

lehmer_status lehmer_square(lehmer_number* out, const lehmer_number* x, int64_t count) {
  return in_ring_of({out, x}, [&](Ring& ring, const Call& call) {
    out->value = ring.square(x->value, count_from(count, "the count of squarings"), call);
  });
}

lehmer_status lehmer_power(lehmer_number* out, const lehmer_number* x, const void* power,
                           size_t size) {
  return in_ring_of({out, x}, [&](Ring& ring, const Call& call) {
    out->value = ring.raise(x->value, integer_from(power, size), call);
  });
}

}  // extern "C"

}  // namespace lehmer::library
