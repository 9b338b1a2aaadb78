#include "engine/word_engine.hpp"

#include <algorithm>

namespace lehmer {

WordEngine::WordEngine(const WordLayout& layout) : layout_(layout) {}

Reg WordEngine::new_reg() {
  regs_.emplace_back(stream(), layout_.length());
  return static_cast<Reg>(regs_.size() - 1);
}

void WordEngine::load(Reg x, const Residue& value) { words(x).write(layout_.to_words(value)); }

Residue WordEngine::store(Reg x) {
  std::vector<Word> host(layout_.length());
  words(x).read(host);
  return layout_.to_residue(host);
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

RoundOff WordEngine::finish() {
  RoundOff round_off;
  round_off_.read({&round_off.max, 1});
  round_off_.clear();
  return round_off;
}

kernels::IterationState WordEngine::iteration_state() {
  return {kernels::WordGrid(layout_.exponent(), layout_.length()), subtrahend_.data(),
          round_off_.data()};
}

void WordEngine::set_step(Step step) {
  const kernels::Subtrahend subtrahend{.shift = step.lucas_lehmer_shift.value_or(0),
                                       .unit = step.lucas_lehmer_shift ? 1 : 0};
  subtrahend_.write({&subtrahend, 1});
}

}  // namespace lehmer
