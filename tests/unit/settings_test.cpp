// The ini file, the flags over it, the keys, and CUDALucas's report lines.
#include "app/settings.hpp"
#include "app/commands.hpp"
#include "app/options.hpp"
#include "app/report_line.hpp"
#include "base/files.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"
#include "support/helpers.hpp"

namespace lehmer::settings_test {
namespace {

class Ini : public testing::Test {
 protected:
  Settings read(const std::string& text) {
    replace_file(file, text);
    return read_ini_file(file, warn);
  }

  ScratchFolder folder;
  std::filesystem::path file = folder / "my.ini";
  std::string warnings;
  Warn warn = [this](const std::string& text) { warnings += text + "\n"; };
};

TEST_F(Ini, EveryKey) {
  const Settings s = read(
      "WorkFile=w#1.txt\nResultsFile=\"my r.txt\"\nSaveAllCheckpoints=1\nSaveFolder=k # mine\n"
      "DeviceNumber=2, 0\nPrintDeviceInfo=yes\nInteractive=1\nCheckpointIterations=300\n"
      "ReportIterations=70\nErrorLimit=99\nErrorReset=5\nPolite=1\nPoliteValue=50\nFFTLength=4M\n"
      "OutputHInterval=-1\nOutputHeader=' a # b' # c\nOutputString=%p;\nErrorIterations=100\n"
      "RoundoffTest=0\nSleep=0\nSleepValue=100\nBigCarry=0\nThreads=256 128\n"
      "ProofPower=9\nProofDisk=0.5\nProofFolder=my points\n");
  EXPECT_EQ(warnings, "");
  EXPECT_EQ(s.work_file, "w#1.txt");
  EXPECT_EQ(s.results_file, "my r.txt");
  EXPECT_EQ(s.keep_folder, "k");
  EXPECT_TRUE(s.proof.power == 9U && s.proof.disk_gb == 0.5 && s.proof.folder == "my points");
  EXPECT_TRUE(s.keep_checkpoints && s.print_info && s.keys && s.polite);
  EXPECT_EQ(s.devices.listed, (std::vector{2, 0}));
  EXPECT_EQ((std::vector{s.test.checkpoint_interval, s.test.report_interval, s.error_limit(),
                         s.error_reset_percent, s.polite_interval, s.fft_length.value()}),
            (std::vector<std::uint32_t>{300, 70, 47, 5, 50, 4 << 20}));
  EXPECT_EQ(s.output->header_interval, -1);
  EXPECT_EQ(s.output->header + s.output->line, " a # b%p;");
  EXPECT_EQ(s.meaningless.size(), 6U);
}

TEST_F(Ini, TheSampleShowsEveryKeyAndItsDefault) {
  const auto sample = read_file(TEST_DATA "/../../deploy/CUDALucas.ini", 1 << 20);
  std::string uncommented;
  std::vector<std::string> keys;
  for (std::string_view rest = sample; !rest.empty();) {
    const auto line = visible_text(take_text_line(rest));
    ASSERT_TRUE(line.empty() || line.starts_with('#')) << line;
    if (line.size() < 2 || line[1] == ' ') continue;
    uncommented += line.substr(1) + "\n";
    keys.push_back(line.substr(1, line.find('=') - 1));
  }
  EXPECT_TRUE(std::ranges::is_permutation(keys, ini_key_names())) << testing::PrintToString(keys);

  const auto values = [](const Settings& s) {
    return std::tuple(s.work_file, s.results_file, s.keep_checkpoints, s.keep_folder, s.devices.all,
                      s.devices.listed, s.print_info, s.keys, s.test.checkpoint_interval,
                      s.test.report_interval, s.error_limit(), s.error_reset_percent,
                      s.test.paranoid, s.proof.disk_gb.value_or(ProofWishes::default_disk_gb),
                      s.polite, s.polite_interval, s.fft_length);
  };
  EXPECT_EQ(values(read(uncommented)), values(Settings{}));
  EXPECT_EQ(warnings, "");
}

TEST(Durations, AsPeopleTypeThem) {
  for (const auto& [text, seconds] : std::vector<std::pair<const char*, double>>{
           {"90", 90}, {"45M", 2700}, {"1h30m", 5400}, {"1.5d", 129'600}, {"24:00:01", 86'401}}) {
    EXPECT_EQ(parse_duration("it", text), seconds) << text;
  }
  for (const char* text : {"", "h", "1:30", "1h30", "5 years", "-5", "inf", "nan", "1e99"}) {
    EXPECT_THROW(parse_duration("it", text), UsageError) << text;
  }
}

TEST_F(Ini, AsPeopleSaveIt) {
  for (const char* text :
       {"ReportIterations=7\nWorkFile=w.txt",
        "\xEF\xBB\xBFReportIterations=7\r\nWorkFile=w.txt\r\n",
        "ReportIterations=\"7\"\nWorkFile=\"w.txt\" # a\n",
        "\n[main]\n; a\n  reportiterations = 7 # b\n\nWORKFILE\t=\tw.txt  \n",
        "ReportIterations\xC2\xA0=\u00A07\rWorkFile=\rWorkFile=w.txt\xC2\xA0\r"}) {
    const Settings s = read(text);
    EXPECT_EQ(s.test.report_interval, 7U) << text;
    EXPECT_EQ(s.work_file, "w.txt") << text;
  }
  EXPECT_EQ(warnings, "");
}

TEST_F(Ini, CommentsAndQuotesWorkAlikeForEveryKey) {
  for (const auto& [before, after] :
       std::vector<std::pair<std::string, std::string>>{{"", " ; a"},
                                                        {"", "\t#a"},
                                                        {"", " // a"},
                                                        {"", "\u00A0# a"},
                                                        {"", " # caf\xE9"},
                                                        {"'", "'"},
                                                        {" '", "' ; it's \"so\""},
                                                        {"\"", "\"#a"},
                                                        {"\u201C", "\u201D"},
                                                        {"\u2018", "\u2019 # a"}}) {
    std::string text = "# caf\xE9\nWorkFile= ; none\n";
    for (const char* key : {"ResultsFile", "ReportIterations", "OutputString", "DeviceNumber"}) {
      text.append(key).append("=").append(before).append("7").append(after).append("\r\n");
    }
    const Settings s = read(text);
    EXPECT_EQ(std::tuple(s.work_file, s.results_file, s.test.report_interval, s.output.value().line,
                         s.devices.listed),
              std::tuple("worktodo.txt", "7", 7U, "7", std::vector{7}))
        << text;
  }
  EXPECT_EQ(warnings, "");
}

TEST_F(Ini, ANameStaysAsItIsWritten) {
  for (const std::string name : {"a;b#c", "//server/share", "Bob\u2019s \u2013 e\u0301", "it's",
                                 "\U0001F468\u200D\U0001F52C\u2764\uFE0F", "\u0647\u200C\u0627"}) {
    EXPECT_EQ(read("SaveFolder=" + name).keep_folder, path_from(name));
  }
}

TEST_F(Ini, ALineWithoutEffectIsNamed) {
  EXPECT_EQ(read("WorkFile=a\nWorkFile=b\nWorkFlie=c\nPolite 1\n").work_file, "a");
  EXPECT_TRUE(contains(warnings, "line 2: WorkFile is set further up"));
  EXPECT_TRUE(contains(warnings, "line 3: there is no setting 'WorkFlie'"));
  EXPECT_TRUE(contains(warnings, "line 4: 'Polite 1' is not Key=value"));
}

TEST_F(Ini, ABadValueOrFileIsRefused) {
  EXPECT_TRUE(contains(message_of<UsageError>([&] { read("\nReportIterations=10,000"); }),
                       "my.ini, line 2: ReportIterations needs a whole number"));
  EXPECT_TRUE(contains(message_of<UsageError>([&] { read("WorkFile='a b"); }), "pair of quotes"));
  EXPECT_TRUE(contains(message_of<UsageError>([&] { read("WorkFile=a\xA0"); }), "not UTF-8"));
  EXPECT_TRUE(contains(message_of<FileError>([&] { read("\xFF\xFEW"); }), "UTF-16"));
  EXPECT_TRUE(contains(message_of<FileError>([&] { read(std::string(2 << 20, '#')); }), "1 MiB"));
}

TEST_F(Ini, FlagsOverrideIt) {
  read("ReportIterations=7\nCheckpointIterations=8\nDeviceNumber=3\nPolite=1\n");
  const auto options = parse_options({"-i", file.string(), "-x", "9", "-polite", "0", "-d", "1",
                                      "-e", "30", "-threads", "32", "64", "127"},
                                     warn);
  const Settings& s = std::get<TestCommand>(options.command).settings;
  EXPECT_EQ(s.test.report_interval, 9U);
  EXPECT_EQ(s.test.checkpoint_interval, 8U);
  EXPECT_EQ(s.test.round_off_limit, 0.3F);
  EXPECT_FALSE(s.polite);
  EXPECT_EQ(options.engine.device, 1);
}

// The answer to the last of them.
std::string press(Settings& settings, std::string_view keys) {
  std::string answer;
  for (const char key : keys) answer = apply_key(key, settings);
  return answer;
}

TEST_F(Ini, Keys) {
  Settings s = read("ReportIterations=3\nPoliteValue=50\n");
  EXPECT_EQ(press(s, "TT"), "CheckpointIterations=500000");
  EXPECT_EQ(press(s, std::string(40, 'T')), "CheckpointIterations=1000000000");
  EXPECT_EQ(press(s, "y"), "ReportIterations=2");
  EXPECT_EQ(press(s, "yy"), "ReportIterations=1");
  EXPECT_EQ(press(s, "IIIIIIIII"), "ErrorLimit=47");
  EXPECT_EQ(press(s, std::string(40, 'i')), "ErrorLimit=20");
  EXPECT_EQ(press(s, "RRRRr"), "ErrorReset=95");
  EXPECT_EQ(press(s, "pOO"), "Polite=1 PoliteValue=1");
  EXPECT_EQ(press(s, "op"), "Polite=0 PoliteValue=100");
  EXPECT_EQ(press(s, "s"), "SaveAllCheckpoints=1 SaveFolder=savefiles");
  for (const char key : std::string_view("bxUuWwEeQq")) {
    EXPECT_TRUE(contains(apply_key(key, s), "no effect")) << key;
  }
  EXPECT_EQ(press(s, "\n"), "");
  replace_file(file, "ReportIterations=9\nOutputString=%p");
  press(s, "m");
  EXPECT_EQ(s.output.value().line, "%p");
  EXPECT_TRUE(contains(press(s, "z"), "ReportIterations=1\n"));
}

ReportFacts sample_facts() {
  std::tm time{};
  time.tm_year = 126;
  time.tm_mon = 2;
  time.tm_mday = 4;
  time.tm_wday = 3;
  time.tm_hour = 9;
  time.tm_min = 15;
  time.tm_sec = 2;
  return {time,    77232917, 120000, 77232915, 617, 4320 << 10, 0x0123456789abcdef,
          0.21875, 1.25e-3,  12.5,   96391};
}

std::string line_of(const std::string& pattern) {
  return report_line({1, "", pattern}, sample_facts());
}

TEST(ReportLines, AreThoseOfCudalucas) {
  EXPECT_EQ(line_of("|  %M %D  %h%m%s  | %P %i  %r  | %f  %x5 %q4 %c2s  | %T%d2%%  |"),
            "|  Mar 04  09:15:02  |  M77232917    120000  0x0123456789abcdef  |  4320K  0.21875   "
            "1.2500   12.50s  |   1:02:46:31   0.15%  |");
  EXPECT_EQ(report_line({0, "", "unused"}, sample_facts()),
            "Iteration 120000 / 77232917, 0x0123456789abcdef, 4320K, lehmer v" +
                std::string(program_version) +
                ", error = 0.21875, real: 0:12, 1.2500 ms/iter, ETA: 26:46:31,  0.16%");
  EXPECT_EQ(line_of("%a %y|%p|%o|%F|%R|%C|%Q0"),
            "Wed 26| 77232917|      617| 4423680|0x0123456789ABCDEF|        0:12| 800");
  EXPECT_EQ(line_of("%x9a%?{}%x"), "0.21875a{}0.21875");
  EXPECT_EQ(line_of("a%"), "a");
}

TEST(ReportLines, TheHeaderRepeats) {
  for (const auto& [interval, expected] :
       {std::pair{4, "H..H..H"}, {1, "H......"}, {0, "......."}, {-1, "......."}}) {
    std::string due;
    for (std::uint32_t i = 0; i < 7; ++i)
      due += is_header_due({interval, "H", "%p"}, i) ? 'H' : '.';
    EXPECT_EQ(due, expected);
  }
}

}  // namespace
}  // namespace lehmer::settings_test
