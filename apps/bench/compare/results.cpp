#include "bench/compare/results.hpp"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace wingbeat::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "wingbeat-bench compare";
// Version 2 added strides, axes and the halfcomplex kinds to the spelling of a problem.
constexpr int format_version = 2;

constexpr std::array<std::pair<const char*, double Measurement::*>, 12> figures{{
    {"seconds", &Measurement::seconds},
    {"best_seconds", &Measurement::best_seconds},
    {"spread", &Measurement::spread},
    {"floor_seconds", &Measurement::floor_seconds},
    {"bare_seconds", &Measurement::bare_seconds},
    {"error", &Measurement::error},
    {"cold_plan_seconds", &Measurement::cold_plan_seconds},
    {"cached_plan_seconds", &Measurement::cached_plan_seconds},
    {"warm_plan_seconds", &Measurement::warm_plan_seconds},
    {"workspace_bytes", &Measurement::workspace_bytes},
    {"table_bytes", &Measurement::table_bytes},
    {"joules", &Measurement::joules},
}};

Fields fields_of(const Json& object) { return Fields(object.get<Fields::Map>()); }

Json json_of(const Measurement& measurement, const Row& row) {
  Json object;
  object["status"] = status_name(measurement.status);
  if (!measurement.message.empty()) object["message"] = measurement.message;
  const auto put = [&](const char* key, double value) {
    if (std::isfinite(value)) object[key] = value;
  };
  for (const auto& [key, member] : figures) put(key, measurement.*member);
  // For other readers: these follow from the rest.
  put("gflops", row.gflops(measurement));
  put("over_floor", measurement.over_floor());
  put("over_subject", row.over_subject(measurement));
  if (measurement.overwrote_input) object["overwrote_input"] = true;
  if (!measurement.explain.empty()) object["explain"] = measurement.explain;
  return object;
}

Measurement measurement_of(const Json& object) {
  Measurement measurement{.status = Status::failed};
  for (const Status status : {Status::ok, Status::wrong, Status::unsupported}) {
    if (object.at("status").get<std::string>() == status_name(status)) measurement.status = status;
  }
  measurement.message = object.value("message", "");
  for (const auto& [key, member] : figures) {
    if (object.contains(key)) measurement.*member = object.at(key).get<double>();
  }
  if (measurement.status != Status::ok) measurement.seconds = measurement.best_seconds = absent;
  measurement.overwrote_input = object.value("overwrote_input", false);
  measurement.explain = object.value("explain", "");
  return measurement;
}

Results results_of(const Json& root) {
  if (root.value("format", "") != format_name) {
    throw std::runtime_error("it was not written by wingbeat-bench compare");
  }
  if (root.at("version").get<int>() > format_version) {
    throw std::runtime_error("it was written by a later release");
  }
  Results results{fields_of(root.at("machine")), fields_of(root.at("settings")), {}, {}};
  for (const auto& library : root.at("libraries")) results.libraries.push_back(fields_of(library));
  if (results.libraries.empty()) throw std::runtime_error("it names no library");
  for (const auto& object : root.at("problems")) {
    Row row{.problem = {object.at("group").get<std::string>(),
                        Transform::parse(object.at("problem").get<std::string>())},
            .rounds = object.at("rounds").get<int>(),
            .steady = object.at("steady").get<bool>()};
    for (const auto& library : results.libraries) {
      row.measurements.push_back(measurement_of(object.at("results").at(library.text("label"))));
    }
    results.rows.push_back(std::move(row));
  }
  return results;
}

}  // namespace

const char* status_name(Status status) {
  constexpr std::array names{"ok", "wrong", "unsupported", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

std::string to_json(const Results& results) {
  Json root;
  root["format"] = format_name;
  root["version"] = format_version;
  root["machine"] = results.machine.entries();
  root["settings"] = results.settings.entries();
  root["libraries"] = Json::array();
  for (const auto& library : results.libraries) root["libraries"].push_back(library.entries());
  Json& problems = root["problems"] = Json::array();
  for (const auto& row : results.rows) {
    Json object;
    object["group"] = row.problem.group;
    object["problem"] = row.problem.transform.to_string();
    object["rounds"] = row.rounds;
    object["steady"] = row.steady;
    for (std::size_t i = 0; i < results.libraries.size(); ++i) {
      object["results"][results.libraries[i].text("label")] = json_of(row.measurements[i], row);
    }
    problems.push_back(std::move(object));
  }
  return root.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results results_from_json(const std::string& text, const std::string& source) {
  try {
    return results_of(Json::parse(text));
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read " + source + ": " + error.what());
  }
}

}  // namespace wingbeat::bench
