#include "engine/word_engine.hpp"

#include <algorithm>

#include "registers/linear.hpp"

namespace lehmer {

using kernels::Operation;

WordEngine::WordEngine(const WordLayout& layout, std::uint32_t fft_length,
                       std::size_t spectrum_bytes)
    : layout_(layout),
      fft_length_(fft_length),
      spectrum_bytes_(spectrum_bytes),
      check_weights_(layout.exponent(), fft_length),
      state_{{layout.exponent(), fft_length},
             check_weights_.constants(),
             audit_.data(),
             bits_.data()} {}

Reg WordEngine::new_reg() { return regs_.add<Reg>(zeros_and_tag(layout_.length())); }

Multiplicand WordEngine::new_multiplicand() {
  return spectra_.add<Multiplicand>({{stream(), spectrum_bytes_}, zeros_and_tag(0)});
}

void WordEngine::release_reg(Reg x) { regs_.release(x); }

void WordEngine::release_multiplicand(Multiplicand m) { spectra_.release(m); }

// CUDA hands out large buffers in pages of 2 MiB, and packs the small ones.
Room WordEngine::room() {
  const auto taken = [](std::size_t bytes) {
    const std::size_t page = bytes > (1U << 20) ? 2U << 20 : 512;
    return (bytes + page - 1) / page * page;
  };
  Room room{0, taken((layout_.length() + 1) * sizeof(Word)), taken(spectrum_bytes_) + taken(1),
            most_operands()};
  std::size_t total_bytes = 0;
  cuda::check(cudaMemGetInfo(&room.free_bytes, &total_bytes), "asking for the free memory");
  const std::size_t own =
      (spare_reg_ ? 0 : room.reg_bytes) + (ruler_ ? 0 : room.multiplicand_bytes);
  room.free_bytes -= std::min(own, room.free_bytes);
  return room;
}

// The words are converted back after they have been summed, so no change to them can escape both.
void WordEngine::load(Reg x, const Residue& value) {
  auto host = layout_.to_words(value);
  const Word its_tag = kernels::tag_of(check_weights_.sum(host));
  const Residue converted_back = layout_.to_residue(host);
  if (converted_back != value || !converted_back.is_intact()) copy_differed_ = true;
  host.push_back(its_tag);
  words(x).write(host);
}

// Here they are summed after they have been converted, for the same reason.
Residue WordEngine::store(Reg x) {
  staging_.resize(layout_.length() + 1);
  words(x).read(staging_);
  const auto host = std::span(staging_).first(layout_.length());
  Residue value = layout_.to_residue(host);
  if (kernels::tag_of(check_weights_.sum(host)) != staging_.back() || !value.is_intact()) {
    copy_differed_ = true;
  }
  return value;
}

std::uint64_t WordEngine::res64(Reg x, std::uint32_t shift) {
  const auto window = layout_.res64_window(shift);
  std::vector<Word> host(window.count);
  const auto before_wrap = std::min(window.count, layout_.length() - window.first_word);
  words(x).read(std::span(host).first(before_wrap), window.first_word);
  words(x).read(std::span(host).subspan(before_wrap));
  if (const auto bits = layout_.res64(host, shift)) return *bits;
  return store(x).res64(shift);
}

void WordEngine::copy(Reg x, Reg y) { words(x).copy_from(words(y)); }

void WordEngine::square(Reg x, std::uint32_t count, Step step) {
  if (count == 0) return;
  Operation operation{Operation::Kind::squarings, tag(x)};
  if (const auto shift = step.lucas_lehmer_shift) {
    operation.two = kernels::ShiftedTwo(*shift);
    operation.shift = check_weights_.of_shift(*shift);
  }
  open(operation);
  close(x, {count, run_squarings(words(x).data(), count, Tripling::never)});
}

// The digest is of the caller's bits, so that a change to any copy of them shows.
void WordEngine::square_and_triple(Reg x, const std::vector<bool>& bits) {
  for (auto first = bits.begin(); first != bits.end();) {
    const auto count = std::min<std::ptrdiff_t>(bits.end() - first, std::ssize(bits_));
    bits_.write(std::vector<std::uint8_t>(first, first + count));
    for (const auto end = first + count; first != end; ++first) {
      expected_counts_.note_multiplier(*first ? 3 : 1);
    }
    open({.kind = Operation::Kind::squarings, .tag = tag(x), .has_bits = true});
    const auto squarings = static_cast<std::uint32_t>(count);
    close(x, {squarings, run_squarings(words(x).data(), squarings, Tripling::by_bits)});
  }
}

void WordEngine::add(Reg x, Reg y) { add_signed(x, y, 1); }
void WordEngine::sub(Reg x, Reg y) { add_signed(x, y, -1); }

void WordEngine::add_signed(Reg x, Reg y, std::int32_t sign) {
  cuda::Buffer<Word>& sum = spare_reg();
  open({sign > 0 ? Operation::Kind::sum : Operation::Kind::difference, tag(x), tag(y)});
  cuda::check(kernels::launch_sum(stream(), {state_,
                                             check_weights_.root(),
                                             {layout_.exponent(), layout_.length()},
                                             words(x).data(),
                                             words(y).data(),
                                             sign,
                                             sum.data()}),
              "adding");
  std::swap(words(x), sum);
  close(x, {0, 1});
}

void* WordEngine::open_preparation(Multiplicand m, Reg y) {
  spectrum(m).tag.copy_from(words(y), layout_.length());
  return spectrum(m).points.data();
}

void* WordEngine::open_product(Reg x, Multiplicand m) {
  open({Operation::Kind::product, tag(x), spectrum(m).tag.data()});
  return spectrum(m).points.data();
}

void WordEngine::prepare(Multiplicand m, Reg y) {
  transform(words(y).data(), open_preparation(m, y));
}

void WordEngine::mul(Reg x, Multiplicand m) {
  run_product(words(x).data(), open_product(x, m));
  close(x, {1, 1});
}

void WordEngine::correlate(const Multiplicands& sums, const Multiplicands& weights,
                           const Multiplicands& series) {
  check_correlation(sums, weights, series);
  if (weights.size() + series.size() > most_operands()) {
    throw std::invalid_argument("a correlation has too many operands");
  }
  const auto set_operands = [&](auto Spectrum::*part) {
    std::vector<void*> starts;
    for (const Multiplicands* list : {&weights, &series, &sums}) {
      for (const Multiplicand m : *list) starts.push_back((spectrum(m).*part).data());
    }
    correlator_.set_operands(starts, weights.size(), sums.size());
  };
  set_operands(&Spectrum::tag);
  correlator_.launch(kernels::Tags{});
  set_operands(&Spectrum::points);
  run_correlation();
}

void WordEngine::unprepare(Reg x, Multiplicand m) {
  set_to_one(x);
  mul(x, m);
}

void WordEngine::set_to_one(Reg x) {
  cuda::check(kernels::launch_one(stream(), words(x).data(), layout_.length()), "writing a 1");
}

const void* WordEngine::ruler(std::uint32_t word) {
  if (!ruler_) {
    cuda::Buffer<Word>& unit = spare_reg();
    const Word one = 1;
    unit.clear();
    unit.write({&one, 1}, std::size_t{word} * (layout_.length() / fft_length_));
    transform(unit.data(), ruler_.emplace(stream(), spectrum_bytes_).data());
  }
  return ruler_->data();
}

cuda::Buffer<Word>& WordEngine::spare_reg() {
  if (!spare_reg_) spare_reg_ = zeros_and_tag(layout_.length());
  return *spare_reg_;
}

Health WordEngine::finish() {
  kernels::Audit audit{};
  audit_.read({&audit, 1});
  audit_.clear();
  const Health health{audit.round_off, damage_in(audit)};
  expected_counts_ = {};
  copy_differed_ = false;
  return health;
}

cuda::Buffer<Word> WordEngine::zeros_and_tag(std::uint32_t length) {
  const Word tag_of_zeros = kernels::tag_of({});
  cuda::Buffer<Word> buffer(stream(), length + 1);
  buffer.write({&tag_of_zeros, 1}, length);
  return buffer;
}

void WordEngine::open(const Operation& operation) {
  cuda::check(kernels::launch_open(stream(), state_, operation), "starting an operation");
}

void WordEngine::close(Word* result_tag, kernels::CheckCounts counts) {
  cuda::check(kernels::launch_close(stream(), state_, result_tag), "ending an operation");
  expected_counts_.products += counts.products;
  expected_counts_.audits_passed += counts.audits_passed;
}

std::string_view WordEngine::damage_in(const kernels::Audit& audit) const {
  if (audit.stalled != 0) return "the carries between blocks";
  if (audit.ledger.counts != expected_counts_) return "a product";
  return copy_differed_ ? "the stored residue" : "";
}

}  // namespace lehmer
