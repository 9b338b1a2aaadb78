// lehmer without an exponent: the assignments of the work files.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "app/card_processes.hpp"
#include "app/commands.hpp"
#include "app/run_display.hpp"
#include "base/errors.hpp"
#include "base/version.hpp"
#include "platform/process.hpp"
#include "queue/assignment_run.hpp"
#include "queue/status.hpp"
#include "queue/workers.hpp"

namespace lehmer {
namespace {

void name_leftovers(const ServedFiles& files, Console& console, Exponent claimed = 0) {
  for (const auto& leftover : find_leftovers(files, claimed).unneeded) {
    console.notice(leftover_text(leftover));
  }
}

// A long wait for one file's lock would keep the workers from the others, and the next run can do
// this just as well.
bool is_surely_unlisted(const ServedFiles& files, Exponent exponent, RunContext context) {
  context.stop = [] { return true; };
  std::set<Exponent> unlisted{exponent};
  try {
    rule_out_listed(files, unlisted, &context);
  } catch (const Interrupted&) {
    return false;
  }
  return !unlisted.empty();
}

void remove_recorded_tests(const ServedFiles& files, const RunServices& services,
                           const RunContext& context) {
  auto unlisted = exponents_with_files(context.folder);
  rule_out_listed(files, unlisted);
  for (const Exponent exponent : unlisted) {
    for (const Kind* kind : all_kinds()) {
      remove_if_recorded(services.settings.plan_for({{exponent, kind}}, {}, {}), context,
                         [&] { return is_surely_unlisted(files, exponent, context); });
    }
  }
}

// `requests` are by the workers' numbers.
void run_queue(const QueueCommand& command, const std::map<std::size_t, EngineRequest>& requests,
               std::size_t all_workers, RunServices& services, Console& console) {
  const RunContext context = program_context(console);
  remove_recorded_tests(command.files(), services, context);
  WorkQueues queues(command.files(), context);
  std::vector<Worker> workers;
  for (const auto& numbered : requests) {
    const EngineRequest& request = numbered.second;
    const auto index = static_cast<std::int64_t>(numbered.first);
    auto name = fmt::format("worker {}", index);
    if (request.device) name += fmt::format(" (GPU {})", *request.device);
    const auto open = [&] {
      const auto factory = make_factory(request, console);
      if (!request.device && !request.kind) return;  // it has not looked for a card yet
      console.tell(CardNews::of(CardNews::What::present, factory->gpu()));
    };
    const auto run = [&, name, index](const Job& job, const std::function<void()>& free_gpu) {
      const Assignment& work = job.assignment;
      const fs::path& file = job.queue->work_file();
      if (!job.is_retry) {
        console.report({"assignment",
                        fmt::format("M{} from {} goes to {}.", work.exponent, file.string(), name),
                        {{"exponent", work.exponent}, {"aid", work.aid}, {"worker", index}}});
      }
      RunDisplay display(console, services.settings, work);
      TestPlan plan = services.plan_for(work, request, file);
      plan.workers = all_workers;
      plan.other_results_files = command.results_files();
      plan.on_gpu_free = [&] {
        display.left_card();
        free_gpu();
      };
      run_assignment(job, std::move(plan), context, display);
      if (!job.yield->reason().empty()) name_leftovers(command.files(), console, work.exponent);
    };
    const auto on_failure = [&](const std::exception& cause) {
      note_failure(cause, request, console);
    };
    workers.push_back({name, open, run, numbered.first, on_failure});
  }
  WorkerRules rules{command.wait ? WhenIdle::wait : WhenIdle::exit,
                    [&] { return services.requests.is_finishing(); }};
  rules.on_skip = [&](const TestSpec& test, const std::string& cause) {
    console.tell({.what = CardNews::What::skipped, .exponent = test.exponent, .cause = cause});
  };
  // The card's other workers save, and all go on in a new process.
  if (console.format() == Console::Format::relay) rules.on_workers_end = platform::request_stop;
  run_workers(queues, workers, rules, context);
}

std::vector<CardOrder> orders_for(const std::vector<EngineRequest>& requests,
                                  const std::vector<Gpu>& gpus, const RunServices& services) {
  std::vector<CardOrder> orders;
  for (std::size_t worker = 0; worker < requests.size(); ++worker) {
    const int index = requests[worker].device.value_or(0);
    auto order = std::ranges::find(orders, index, [](const auto& one) { return one.gpu.index; });
    if (order == orders.end()) {
      const auto gpu = std::ranges::find(gpus, index, &Gpu::index);
      order = orders.insert(order, {gpu != gpus.end() ? *gpu : Gpu{index, ""},
                                    {},
                                    requests.size(),
                                    services.requests.earlier_stamp(),
                                    *services.settings.get().ini_values});
    }
    order->workers.push_back(worker);
  }
  return orders;
}

void say_there_is_no_work(const QueueCommand& command, Console& console) {
  const auto others = unserved_work(command.files(), ".");
  for (const auto& sentence : others) console.notice(sentence);
  if (!others.empty()) return;
  console.notice(fmt::format(
      "There is no {}, and so no work. To test one exponent: lehmer 86243. For a list on standard "
      "input: lehmer - (-h for help)",
      command.settings.work_file.string()));
}

}  // namespace

void run_for_card(const CardOrder& order, const QueueCommand& command, EngineRequest request,
                  Console& console) {
  platform::take_name(program_name);
  const auto services = std::make_shared<RunServices>(command.settings, console,
                                                      RunServices::Scope::card, order.finish_stamp);
  run_detached([services] {
    while (const auto key = platform::next_input_byte()) {
      Settings changed = services->settings.get();
      apply_key(*key, changed);
      services->settings.set(std::move(changed));
    }
    platform::request_stop();
  });
  const Gpu card = order.proven_card(supervision_of(request));
  console.tell(CardNews::of(CardNews::What::proven, &card));
  request.device = card.index;
  std::map<std::size_t, EngineRequest> requests;
  for (const std::size_t worker : order.workers) requests.emplace(worker, request);
  run_queue(command, requests, order.all_workers, *services, console);
}

std::vector<Gpu> gpus_if_any(const EngineRequest& request) {
  if (request.kind == EngineKind::gmp) return {};
  try {
    return list_gpus_within(supervision_of(request));
  } catch (const DeviceUnavailable&) {
    return {};
  }
}

// AutoPrimeNet expects each of its workers to get on, so each has one here.
std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request) {
  const auto numbered = std::min<std::size_t>(command.files().list().size() - 1, max_workers);
  std::vector<int> devices = command.settings.devices.listed;
  if (command.settings.devices.all && request.kind == EngineKind::gmp) {
    devices = {0};
  } else if (command.settings.devices.all) {
    try {
      for (const Gpu& gpu : list_gpus_within(supervision_of(request))) devices.push_back(gpu.index);
    } catch (const DeviceUnavailable& cause) {
      throw DeviceUnavailable(fmt::format("cannot use any GPU: {}", cause.what()));
    }
  } else if (devices.empty() && numbered > 1) {
    for (const Gpu& gpu : gpus_if_any(request)) {
      if (devices.size() < numbered) devices.push_back(gpu.index);
    }
  }
  std::vector<EngineRequest> requests(
      command.workers.value_or(std::max<std::size_t>({devices.size(), numbered, 1})), request);
  for (std::size_t i = 0; i < requests.size() && !devices.empty(); ++i) {
    requests[i].device = devices[i % devices.size()];
  }
  return requests;
}

void run_command(const QueueCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  const auto is_there = [](const fs::path& file) { return Intake(file).has_any_file(); };
  if (!command.wait && std::ranges::none_of(command.files().list(), is_there)) {
    return say_there_is_no_work(command, console);
  }
  const auto requests = worker_requests(command, request);
  RunServices services(command.settings, console);
  name_leftovers(command.files(), console);
  if (const auto gpus = command.wait ? gpus_if_any(request) : std::vector<Gpu>{}; !gpus.empty()) {
    return run_card_processes(orders_for(requests, gpus, services), services, console);
  }
  services.listen_for_keys();
  std::map<std::size_t, EngineRequest> numbered;
  for (const EngineRequest& one : requests) numbered.emplace(numbered.size(), one);
  run_queue(command, numbered, requests.size(), services, console);
}

}  // namespace lehmer
