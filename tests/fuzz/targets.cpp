#include "fuzz/targets.hpp"

#include <zlib.h>

#include <fstream>

#include "app/ini_file.hpp"
#include "app/report_line.hpp"
#include "base/user_text.hpp"
#include "engine/cudalucas_lengths.hpp"
#include "engine/timing_table.hpp"
#include "math/length_limits.hpp"
#include "support/scratch_folder.hpp"
#include "work/live_progress.hpp"
#include "work/peer_formats.hpp"
#include "work/result.hpp"
#include "work/work_line.hpp"

namespace lehmer::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr Exponent p = 521;

void require(bool law) {
  if (!law) throw std::logic_error("a parser has accepted nonsense");
}

fs::path as_file(const std::string& name, std::string_view input) {
  static const ScratchFolder folder;
  std::ofstream(folder / name, std::ios::binary) << input;
  return folder / name;
}

std::uint32_t zlib_crc(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// With its last four bytes put right, so that the fuzzer gets past the checksum.
std::string resealed(std::string_view input, std::uint32_t (*checksum)(std::string_view)) {
  std::string bytes(input.substr(0, input.size() - 4));
  const std::uint32_t crc = checksum(bytes);
  return bytes.append(reinterpret_cast<const char*>(&crc), 4);
}

void require_usable(const LlState& state) {
  require(state.shift < p && state.iteration <= p - 2 && state.seconds >= 0);
  require(decode_checkpoint(encode_checkpoint(state), p) == state);
}

void checkpoint(std::string_view input) {
  try {
    require_usable(decode_checkpoint(input, p));
  } catch (const CheckpointError&) {
    require_usable(decode_checkpoint(resealed(input, zlib_crc), p));
  }
}

void cudalucas_checkpoint(std::string_view input) {
  require_usable(decode_cudalucas(resealed(input, cudalucas_checksum), p));
}

void work_file(std::string_view input) {
  check_user_text("worktodo.txt", input, 1);
  std::size_t end = 0;
  for (const WorkLine& line : WorkList::parse(input).lines) {
    require(line.offset >= end && line.offset + line.size <= input.size());
    end = line.offset + line.size;
    require(least_factor(line.assignment.exponent) == line.assignment.exponent);
    require(line.assignment.aid.empty() || line.assignment.aid.size() == 32);
  }
}

void ini_file(std::string_view input) {
  const Settings settings = read_ini_file(as_file("ini", input), [](const std::string&) {});
  require(settings.test.checkpoint_interval > 0 && settings.test.report_interval > 0);
  require(settings.test.round_off_limit < 0.5F);
  if (settings.output) static_cast<void>(is_header_due(*settings.output, 7));
}

void report_template(std::string_view input) {
  const ReportFacts facts{{}, p, 100, 5, 32, 0xABCDEF, 0.25, 1e-4, 1.5, 1e6};
  static_cast<void>(report_line({1, "", std::string(input)}, facts));
}

void timing_table(std::string_view input) { require(!TimingTable::parse(input).to_text().empty()); }

void cudalucas_lengths(std::string_view input) {
  const auto length = listed_length(as_file("fft", input), 90'001, 0, 1 << 20);
  require(!length || length_limits(EngineKind::cufft).holds(*length, 90'001));
}

void progress_file(std::string_view input) {
  const auto progress = LiveProgress::read(as_file("M521.progress", input).parent_path(), p);
  require(!progress || (progress->iteration <= p - 2 && progress->seconds_per_iteration >= 0));
}

void results_file(std::string_view input) {
  require(recorded_results(as_file("results", input), p).size() <= input.size());
}

std::vector<Target> make_targets() {
  const LlState state{.residue = Residue::random(p, 1),
                      .shift = 77,
                      .iteration = p - 2,
                      .seconds = 1.25,
                      .errors = {.round_off = 3}};
  const std::string words = state.residue.to_bytes() + std::string(2, '\0');
  const std::uint32_t crc = zlib_crc(words);
  const std::string aid(32, 'A');
  return {
      {"checkpoint", {encode_checkpoint(state)}, checkpoint},
      {"cudalucas_checkpoint", {encode_cudalucas(state, 1024)}, cudalucas_checkpoint},
      {"prpll_save_file",
       {prpll_header(state) + std::string(reinterpret_cast<const char*>(&crc), 4) + words,
        "OWL LL 1 E=521 k=100 CRC=" + std::to_string(crc) + "\n" + words},
       [](std::string_view input) { require_usable(decode_prpll(input, p)); }},
      {"work_file",
       {"[Worker #1]\r\nDoubleCheck=" + aid + ",FFT2=4320K,77232917,76,1 # note\r\nTest=N/A,521\n",
        "\xEF\xBB\xBF test = 1,2,607,-1\nPRP=1,2,10007,-1,99,0,3,5,\"240169\"\nTest=4M,9973"},
       work_file},
      {"ini_file",
       {"CheckpointIterations=1000\r\nErrorLimit = 40 # note\nDeviceNumber=0,1\nFFTLength=4M\n",
        "WorkFile=\"a b\"\nPolite=yes\nOutputHInterval=-19\nOutputString=%p\nReportIterations=5"},
       ini_file},
      {"report_template",
       {"| %M %D %h%m%s | %P %i %r | %f %x5 %q4 %c2s | %T%d2%% %Q0 %C %z %N |"},
       report_template},
      {"timing_table",
       {"lehmer-timings\t1\ncard\tA Card\n# note\ncufft\t4096\t12.50\n"},
       timing_table},
      {"cudalucas_lengths", {"Device  A Card\r\n\r\n    5  107000  0.1\r\n"}, cudalucas_lengths},
      {"progress_file", {"lehmer-progress 1\t100\t0.5\tthe CPU\n"}, progress_file},
      {"results_file", {result_json(state, 32, 0, aid) + "\nM( 521 )P\n"}, results_file},
      {"exponent", {"136279841", "2"}, [](std::string_view input) { parse_exponent(input); }},
      {"fft_length",
       {"4096K", "4m", "96"},
       [](std::string_view input) { parse_fft_length(input); }},
      {"devices", {"all", "0,2,3"}, [](std::string_view input) { Devices::parse("-d", input); }},
  };
}

}  // namespace

bool Target::accepts(std::string_view input) const {
  try {
    parse(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all = make_targets();
  return all;
}

}  // namespace lehmer::fuzz
