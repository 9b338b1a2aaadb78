#include "app/message.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/user_text.hpp"
#include "run/kind.hpp"

namespace lehmer {
namespace {

template <class News, class Visit>
void visit_news(News& news, Visit visit) {
  visit("what", news.what);
  visit("index", news.index);
  visit("name", news.name);
  visit("pci-bus-id", news.pci_bus_id);
  visit("exponent", news.exponent);
  visit("microseconds", news.microseconds);
  visit("round-off", news.round_off);
  visit("cause", news.cause);
}

Json with_fields(Json object, const Event& event) {
  for (const auto& field : event.fields) {
    std::visit([&](const auto& value) { object[std::string(field.first)] = value; }, field.second);
  }
  return object;
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

// JSON has null for a number that is not finite.
double number_in(const Json& value) { return value.is_null() ? NAN : value.get<double>(); }

Event::Value value_in(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  return number_in(value);
}

}  // namespace

std::string json_line(const Event& event) {
  return one_line(with_fields({{"event", event.kind}}, event));
}

std::string Message::encode() const {
  Json json{{"form", form},
            {"kind", event.kind},
            {"text", printable(event.text)},
            {"fraction", fraction},
            {"fields", with_fields(Json::object(), event)}};
  if (form == Form::news) visit_news(news, [&](auto key, const auto& value) { json[key] = value; });
  return one_line(json) + "\n";
}

void Message::decode(std::string_view line, const std::function<void(Message&)>& take) {
  Json json;  // it holds the names of the fields
  Message message{};
  try {
    json = Json::parse(line);
    message = {json.at("form"), {json.at("kind"), json.at("text")}, number_in(json.at("fraction"))};
    for (const auto& [key, value] : json.at("fields").get_ref<const Json::object_t&>()) {
      message.event.fields.emplace_back(key, value_in(value));
    }
    if (message.form == Form::news) {
      visit_news(message.news, [&](auto key, auto& value) { json.at(key).get_to(value); });
    }
  } catch (const Json::exception&) {
    return;  // a driver's own output, or the end of a process that was killed
  }
  take(message);
}

}  // namespace lehmer
