// __lehmer__(FUNCTION, ...): lehmer.h for Octave. +lehmer/ has the interface for people.
#include <lehmer.h>
#include <octave/interpreter.h>
#include <octave/oct.h>
#include <octave/parse.h>

#include <array>
#include <cmath>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

using Arguments = octave_value_list;

// A ring or a number as an Octave value, which frees it when the last variable goes.
template <class Object>
class Handle final : public octave_base_value {
 public:
  Handle(Object* object, void (*free)(Object*)) : object_(object, free) {}

  static Object* in(const octave_value& value) {
    const auto* const handle = dynamic_cast<const Handle*>(&value.get_rep());
    if (handle == nullptr) error_with_id("lehmer:bad-argument", "lehmer: not a ring or a number");
    return handle->object_.get();
  }

  [[nodiscard]] bool is_defined() const override { return true; }
  [[nodiscard]] bool is_constant() const override { return true; }
  [[nodiscard]] dim_vector dims() const override { return {1, 1}; }

 private:
  std::unique_ptr<Object, void (*)(Object*)> object_;
};
using Ring = Handle<lehmer_ring>;
using Number = Handle<lehmer_number>;

// One call of the library. What Octave throws in a callback, as it does for Ctrl-C, cancels the
// call and is thrown again at its end.
class Call {
 public:
  Call() : outer_(std::exchange(current, this)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { current = outer_; }

  // From pairs of a name and a value. They last as long as this call.
  const lehmer_options* options(const Cell& pairs) {
    if (pairs.numel() % 2 != 0) refuse("each option needs a name and a value");
    for (octave_idx_type i = 0; i < pairs.numel(); i += 2) {
      const std::string name = text(pairs(i), "an option's name");
      if (name == "progress") {
        if (!pairs(i + 1).is_function_handle()) refuse("progress must be a function handle");
        progress_ = pairs(i + 1);
      } else if (name == "device" || name == "engine" || name == "folder") {
        texts_[name] = text(pairs(i + 1), name);
      } else {
        refuse("there is no option " + name + "; there are device, engine, folder and progress");
      }
    }
    const auto given = [&](const char* name) {
      return texts_.count(name) != 0 ? texts_[name].c_str() : nullptr;
    };
    options_ = {sizeof options_, given("device"), given("engine"), given("folder"),
                on_progress,     on_message,      nullptr};
    return &options_;
  }

  void check(lehmer_status status) const {
    constexpr std::array ids{"ok",        "bad-argument", "cancelled",  "file",   "invalid-proof",
                             "no-device", "device",       "arithmetic", "memory", "internal"};
    if (failure_) std::rethrow_exception(failure_);
    if (status == LEHMER_OK) return;
    const std::string id = std::string("lehmer:") + ids.at(status);
    error_with_id(id.c_str(), "lehmer: %s", lehmer_last_error());
  }

  [[noreturn]] static void refuse(const std::string& cause) {
    error_with_id("lehmer:bad-argument", "lehmer: %s", cause.c_str());
  }

  static std::string text(const octave_value& value, const std::string& name) {
    if (!value.is_string() || value.rows() > 1) refuse(name + " must be a string");
    return value.string_value();
  }

 private:
  template <class Work>
  void in_octave(const Work& work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  static int on_progress(double fraction, void* /*user*/) {
    current->in_octave([&] {
      octave_quit();
      if (current->progress_.is_defined()) octave::feval(current->progress_, ovl(fraction), 0);
    });
    return current->failure_ ? 1 : 0;
  }

  static void on_message(int is_warning, const char* message, void* /*user*/) {
    if (is_warning == 0) return;
    current->in_octave([&] { warning_with_id("lehmer:warning", "lehmer: %s", message); });
  }

  static inline Call* current = nullptr;  // a ring outlives its calls, so `user` will not do

  Call* outer_;
  std::map<std::string, std::string> texts_;
  octave_value progress_;
  lehmer_options options_{};
  std::exception_ptr failure_;
};

std::int64_t integer(const octave_value& value, const std::string& name) {
  const bool is_real = value.isnumeric() && value.isreal() && value.numel() == 1;
  const double number = is_real ? value.double_value() : NAN;
  if (number != std::round(number) || std::abs(number) > 0x1p53) {
    Call::refuse(name + " must be one whole number, of 2^53 at most");
  }
  return static_cast<std::int64_t>(number);
}

octave_scalar_map fields_of(const std::string& function, const lehmer_result& result) {
  Cell factors(1, static_cast<octave_idx_type>(result.factor_count));
  for (octave_idx_type i = 0; i < factors.numel(); ++i) factors(i) = result.factors[i];
  octave_scalar_map fields;
  fields.assign("exponent", static_cast<double>(result.exponent));
  if (function == "pm1" || function == "verify") fields.assign("factors", factors);
  if (function == "pm1") {
    fields.assign("b1", static_cast<double>(result.b1));
    fields.assign("b2", static_cast<double>(result.b2));
  } else {
    fields.assign("is_prime", result.is_prime != 0);
    fields.assign("res64", octave_uint64(result.res64));
  }
  if (function == "prp") {
    fields.assign("proof_file", result.proof_file != nullptr ? result.proof_file : "");
  }
  return fields;
}

// (options, ...)
octave_value test(const std::string& function, const Arguments& a) {
  Call call;
  const lehmer_options* const options = call.options(a(0).cell_value());
  lehmer_result* result = nullptr;
  const auto run = [&] {
    if (function == "verify") {
      return lehmer_verify(Call::text(a(1), "the proof's name").c_str(), options, &result);
    }
    const auto p = integer(a(1), "the exponent");
    if (function == "prp") return lehmer_prp(p, integer(a(2), "the proof power"), options, &result);
    if (function == "lucas_lehmer") return lehmer_lucas_lehmer(p, options, &result);
    return lehmer_pm1(p, integer(a(2), "B1"), integer(a(3), "B2"), options, &result);
  };
  const lehmer_status status = run();
  const std::unique_ptr<lehmer_result, void (*)(lehmer_result*)> owner(result, lehmer_result_free);
  call.check(status);
  return fields_of(function, *result);
}

octave_value devices(const std::string& /*function*/, const Arguments& /*a*/) {
  std::size_t count = 0;
  Call().check(lehmer_devices(nullptr, 0, &count));
  std::vector<lehmer_device> all(count);
  Call().check(lehmer_devices(all.data(), all.size(), &count));
  Cell rows(static_cast<octave_idx_type>(all.size()), 3);
  octave_idx_type i = 0;
  for (const auto& [id, name, bytes] : all) {
    rows(i, 0) = id;
    rows(i, 1) = name;
    rows(i++, 2) = static_cast<double>(bytes);
  }
  return rows;
}

// (options, exponent) -> {ring, engine}
octave_value new_ring(const std::string& /*function*/, const Arguments& a) {
  Call call;
  lehmer_ring* ring = nullptr;
  const auto status =
      lehmer_ring_new(integer(a(1), "the exponent"), call.options(a(0).cell_value()), &ring);
  const octave_value owner(new Ring(ring, lehmer_ring_free));
  call.check(status);
  return Cell(ovl(owner, lehmer_ring_engine(ring)));
}

// (number, size) -> its bytes
octave_value get(const std::string& /*function*/, const Arguments& a) {
  uint8NDArray bytes(dim_vector(1, integer(a(1), "the size")));
  const Call call;
  call.check(lehmer_get(Number::in(a(0)), bytes.fortran_vec(), bytes.byte_size()));
  return bytes;
}

// (ring, ...) -> a new number
octave_value compute(const std::string& function, const Arguments& a) {
  const Call call;
  lehmer_number* out = nullptr;
  call.check(lehmer_number_new(Ring::in(a(0)), &out));
  octave_value owner(new Number(out, lehmer_number_free));
  if (function == "set") {
    const uint8NDArray bytes = a(1).uint8_array_value();
    call.check(lehmer_set(out, bytes.data(), bytes.byte_size()));
  } else if (function == "power") {
    const uint8NDArray bytes = a(2).uint8_array_value();
    call.check(lehmer_power(out, Number::in(a(1)), bytes.data(), bytes.byte_size()));
  } else if (function == "square") {
    call.check(lehmer_square(out, Number::in(a(1)), integer(a(2), "the count of squarings")));
  } else {
    const auto operation = function == "add"        ? lehmer_add
                           : function == "subtract" ? lehmer_subtract
                                                    : lehmer_multiply;
    call.check(operation(out, Number::in(a(1)), Number::in(a(2))));
  }
  return owner;
}

struct Function {
  octave_value (*run)(const std::string& function, const Arguments& a);
  octave_idx_type arguments;
};

const std::map<std::string, Function> functions{
    {"lucas_lehmer", {test, 2}}, {"prp", {test, 3}},        {"pm1", {test, 4}},
    {"verify", {test, 2}},       {"devices", {devices, 0}}, {"ring", {new_ring, 2}},
    {"get", {get, 2}},           {"set", {compute, 2}},     {"power", {compute, 3}},
    {"square", {compute, 3}},    {"add", {compute, 3}},     {"subtract", {compute, 3}},
    {"multiply", {compute, 3}}};

}  // namespace

// NOLINTNEXTLINE: Octave's names
DEFMETHOD_DLD(__lehmer__, interpreter, arguments, , "Internal to the package lehmer.") {
  interpreter.mlock();  // `clear all` would unload the code of the handles that are left
  const auto found =
      functions.find(arguments.empty() ? "" : Call::text(arguments(0), "the function"));
  if (found == functions.end() || arguments.length() != found->second.arguments + 1) {
    Call::refuse("__lehmer__ is internal");
  }
  return ovl(found->second.run(found->first, arguments.slice(1, found->second.arguments)));
}
