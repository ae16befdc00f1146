#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::cli {

/// A JSON value for a report. It keeps nlohmann-json, which is slow to compile, in one file.
class Json {
 public:
  using Members = std::initializer_list<std::pair<const char*, Json>>;

  /// null
  Json();
  Json(bool value);
  Json(Extent value);
  Json(int value) : Json(Extent{value}) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <class T>
  Json(const std::vector<T>& values) : Json(array()) {
    for (const T& value : values) push(value);
  }
  Json(const Json& other);
  Json& operator=(const Json& other);
  ~Json();

  static Json unless_empty(std::string_view text) { return text.empty() ? Json() : Json(text); }
  static Json array();
  static Json object(Members members = {});

  void push(const Json& value);
  void set(const std::string& key, const Json& value);
  /// Indented, with a line end.
  std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace wingbeat::cli
