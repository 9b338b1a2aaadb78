// lehmer._native: lehmer.h for Python, one function for each. lehmer/ has the interface for people.
#include <lehmer.h>
#include <nanobind/nanobind.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <thread>
#include <vector>

namespace nb = nanobind;

namespace {

template <class Object, void (*Free)(Object*)>
struct Owner {
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { Free(object); }

  Object* object = nullptr;
};
using Result = Owner<lehmer_result, lehmer_result_free>;
using Ring = Owner<lehmer_ring, lehmer_ring_free>;
using Number = Owner<lehmer_number, lehmer_number_free>;

// A file's name may be in any encoding, and a message may quote one.
nb::object text_of(const char* text) {
  return nb::bytes(text).attr("decode")("utf-8", "surrogateescape");
}

// Python kills a daemon thread that asks for the GIL after its end, and C++ frames do not survive
// that. So the end cancels the other threads' calls, and waits for them.
class Ending {
 public:
  static void begin() {
    thread = std::this_thread::get_id();
    const nb::gil_scoped_release released;
    while (calls > 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  static bool stops_this_thread() {
    const std::thread::id ender = thread;
    return ender != std::thread::id() && ender != std::this_thread::get_id();
  }

  static inline std::atomic<int> calls = 0;

 private:
  static inline std::atomic<std::thread::id> thread{};
};

// One call of the library, without the GIL. A ring outlives its calls, so the callbacks find theirs
// by the thread.
class Call {
 public:
  explicit Call(nb::handle progress = nb::none()) : progress_(progress) {
    current = this;
    ++Ending::calls;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    current = outer_;
    --Ending::calls;
  }

  static lehmer_options options(const char* device, const char* engine, const char* folder) {
    return {sizeof(lehmer_options), device, engine, folder, on_progress, on_message, nullptr};
  }

  template <class Function, class... Arguments>
  void operator()(Function function, Arguments... arguments) {
    lehmer_status status = LEHMER_CANCELLED;
    if (!Ending::stops_this_thread()) {
      const nb::gil_scoped_release released;
      status = function(arguments...);
    }
    if (failure_) std::rethrow_exception(failure_);
    if (status == LEHMER_OK) return;
    hooks().attr("fail")(static_cast<int>(status), text_of(lehmer_last_error()));
  }

 private:
  static nb::module_ hooks() { return nb::module_::import_("lehmer._hooks"); }

  // What Python raises cancels the call, and is raised again at its end.
  template <class Work>
  void in_python(const Work& work) {
    if (failure_) return;
    const nb::gil_scoped_acquire held;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  static int on_progress(double fraction, void* /*user*/) {
    current->in_python([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!current->progress_.is_none()) current->progress_(fraction);
    });
    return current->failure_ || Ending::stops_this_thread() ? 1 : 0;
  }

  static void on_message(int is_warning, const char* text, void* /*user*/) {
    current->in_python([&] { hooks().attr("log")(is_warning != 0, text_of(text)); });
  }

  static inline thread_local Call* current = nullptr;

  nb::handle progress_;
  Call* outer_ = current;
  std::exception_ptr failure_;
};

// The settings are (device, engine, folder or None, progress or None), with the first three as
// bytes.
template <class Function, class... Arguments>
nb::dict test(Function function, const nb::tuple& settings, Arguments... arguments) {
  const auto text = [&](std::size_t index) {
    return settings[index].is_none() ? nullptr : nb::cast<nb::bytes>(settings[index]).c_str();
  };
  const lehmer_options options = Call::options(text(0), text(1), text(2));
  Result owner;
  Call call(settings[3]);
  call(function, arguments..., &options, &owner.object);

  const lehmer_result& result = *owner.object;
  nb::list factors;
  for (std::size_t i = 0; i < result.factor_count; ++i) factors.append(result.factors[i]);
  nb::dict fields;
  fields["exponent"] = result.exponent;
  fields["is_prime"] = result.is_prime != 0;
  fields["res64"] = result.res64;
  fields["factors"] = factors;
  fields["b1"] = result.b1;
  fields["b2"] = result.b2;
  fields["proof_file"] = result.proof_file != nullptr ? text_of(result.proof_file) : nb::none();
  return fields;
}

nb::list devices() {
  std::size_t count = 0;
  Call()(lehmer_devices, nullptr, 0, &count);
  std::vector<lehmer_device> all(count);
  Call()(lehmer_devices, all.data(), all.size(), &count);
  nb::list rows;
  for (const auto& [id, name, bytes] : all) {
    rows.append(nb::make_tuple(text_of(id), text_of(name), bytes));
  }
  return rows;
}

// A new number, which function(number, arguments...) sets.
template <class Function, class... Arguments>
Number* computed(const Ring& ring, nb::handle progress, Function function, Arguments... arguments) {
  auto number = std::make_unique<Number>();
  Call()(lehmer_number_new, ring.object, &number->object);
  Call{progress}(function, number->object, arguments...);
  return number.release();
}

template <auto Function>
Number* combined(const Ring& ring, const Number& x, const Number& y) {
  return computed(ring, nb::none(), Function, x.object, y.object);
}

void bind_tests(nb::module_& module) {
  using Int = std::int64_t;
  module.def("lucas_lehmer", [](const nb::tuple& settings, Int exponent) {
    return test(lehmer_lucas_lehmer, settings, exponent);
  });
  module.def("prp", [](const nb::tuple& settings, Int exponent, Int proof_power) {
    return test(lehmer_prp, settings, exponent, proof_power);
  });
  module.def("pm1", [](const nb::tuple& settings, Int exponent, Int b1, Int b2) {
    return test(lehmer_pm1, settings, exponent, b1, b2);
  });
  module.def("verify", [](const nb::tuple& settings, const nb::bytes& file) {
    return test(lehmer_verify, settings, file.c_str());
  });
}

void bind_ring(nb::module_& module) {
  const nb::class_<Number> number(module, "Number");
  nb::class_<Ring>(module, "Ring")
      .def_static("new",
                  [](std::int64_t exponent, const nb::bytes& device, const nb::bytes& engine) {
                    const auto options = Call::options(device.c_str(), engine.c_str(), nullptr);
                    auto ring = std::make_unique<Ring>();
                    Call()(lehmer_ring_new, exponent, &options, &ring->object);
                    return ring.release();
                  })
      .def("engine", [](const Ring& ring) { return lehmer_ring_engine(ring.object); })
      .def("set",
           [](const Ring& ring, const nb::bytes& value) {
             return computed(ring, nb::none(), lehmer_set, value.data(), value.size());
           })
      .def_static("get",
                  [](const Number& x, std::size_t size) {
                    std::vector<char> bytes(size);
                    Call()(lehmer_get, x.object, bytes.data(), size);
                    return nb::bytes(bytes.data(), size);
                  })
      .def("add", combined<lehmer_add>)
      .def("subtract", combined<lehmer_subtract>)
      .def("multiply", combined<lehmer_multiply>)
      .def(
          "square",
          [](const Ring& ring, const Number& x, std::int64_t count, nb::handle progress) {
            return computed(ring, progress, lehmer_square, x.object, count);
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("power", [](const Ring& ring, const Number& x, const nb::bytes& power) {
        return computed(ring, nb::none(), lehmer_power, x.object, power.data(), power.size());
      });
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT: the macro's own code
  // A daemon thread's numbers are never freed, and the library must print nothing.
  nb::set_leak_warnings(false);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(Ending::begin));
  pthread_atfork(nullptr, nullptr, [] { Ending::calls = 0; });  // a child has no other thread
  module.def("version", lehmer_version);
  module.def("devices", devices);
  bind_tests(module);
  bind_ring(module);
}
