#pragma once

#include "complex.hpp"
#include "detail/split_index.hpp"

// Lazy expressions. Each is a function of an index and, in a store or a filter, of the transform's
// result at that index. Nothing is read or computed until a transform calls it.

namespace wingbeat::kernel {
namespace detail {

/// What a load has in place of a result.
struct NoResult {};

/// A value as expressions compute with it: float, double, or our complex of either.
template <class T>
WINGBEAT_INLINE auto computable(T value) {
  if constexpr (AnyComplex<T>) {
    return convert<kernel::Complex<Arithmetic<decltype(part_of(value, false))>>>(value);
  } else {
    return convert<Arithmetic<T>>(value);
  }
}

template <class T>
constexpr bool is_double = is_same<T, double> || is_same<T, kernel::Complex<double>>;

/// A computable value in double if `Other` is.
template <class Other, class T>
WINGBEAT_INLINE auto widened_for(T value) {
  using Wide = Select<AnyComplex<T>, kernel::Complex<double>, double>;
  return convert<Select<is_double<Other>, Wide, T>>(value);
}

}  // namespace detail

/// A load, as `expression(i)`, or a filter or store, as `expression(k, result)`.
template <class Node>
struct Expression {
  static constexpr bool lazy = true;

  Node node;

  template <class Result = detail::NoResult>
  WINGBEAT_DEVICE auto operator()(detail::SplitIndex i, Result result = {}) const {
    return node.at(i, result);
  }
};

namespace detail {

template <class T>
inline constexpr bool is_expression = false;
template <class Node>
inline constexpr bool is_expression<Expression<Node>> = true;

template <class A, class B>
concept Operands = is_expression<A> || is_expression<B>;

/// An operand is an expression, a constant, or any callable of an index.
template <class Operand, class Result>
WINGBEAT_DEVICE auto evaluate(const Operand& operand, SplitIndex i, Result result) {
  if constexpr (is_expression<Operand>) {
    return computable(operand.node.at(i, result));
  } else if constexpr (AnyComplex<Operand> || AnyReal<Operand>) {
    return computable(operand);
  } else {
    return computable(operand(i.value()));
  }
}

template <class T>
struct Read {
  const T* data;
  long long stride;

  WINGBEAT_DEVICE T at(SplitIndex i, auto /*result*/) const { return data[i.value() * stride]; }
};

struct TheResult {
  template <class Result>
  WINGBEAT_DEVICE auto at(SplitIndex /*i*/, Result result) const {
    static_assert(!is_same<Result, NoResult>, "a load has no result(); use it in a store");
    if constexpr (is_same<Result, NoResult>) {
      return 0.0F;
    } else {
      return result;
    }
  }
};

template <char Sign, class A, class B>
struct Binary {
  A a;
  B b;

  WINGBEAT_DEVICE auto at(SplitIndex i, auto result) const {
    auto left = evaluate(a, i, result);
    auto right = evaluate(b, i, result);
    const auto x = widened_for<decltype(right)>(left);
    const auto y = widened_for<decltype(left)>(right);
    if constexpr (Sign == '+') {
      return x + y;
    } else if constexpr (Sign == '-') {
      return x - y;
    } else if constexpr (Sign == '*') {
      return x * y;
    } else {
      return x / y;
    }
  }
};

template <class Operand, class Function>
struct Mapped {
  Operand operand;
  Function function;

  WINGBEAT_DEVICE auto at(SplitIndex i, auto result) const {
    return function(evaluate(operand, i, result));
  }
};

struct Negation {
  WINGBEAT_DEVICE auto operator()(auto value) const { return -value; }
};

struct Conjugation {
  template <class T>
  WINGBEAT_DEVICE T operator()(T value) const {
    if constexpr (AnyComplex<T>) value.im = -value.im;
    return value;
  }
};

struct Power {
  template <class T>
  WINGBEAT_DEVICE auto operator()(T value) const {
    if constexpr (AnyComplex<T>) {
      return kernel::norm(value);
    } else {
      return value * value;
    }
  }
};

template <class To>
struct Cast {
  template <class T>
  WINGBEAT_DEVICE auto operator()(T value) const {
    return convert<Select<AnyComplex<T> && !AnyComplex<To>, kernel::Complex<To>, To>>(value);
  }
};

template <class Operand>
struct ZeroPadded {
  Operand operand;
  int count;

  WINGBEAT_DEVICE auto at(SplitIndex i, auto result) const {
    return i.value() < count ? evaluate(operand, i, result)
                             : decltype(evaluate(operand, i, result)){};
  }
};

template <class Store>
struct Truncated {
  Store store;
  int count;

  WINGBEAT_DEVICE void at(SplitIndex i, auto result) const {
    if (i.value() < count) store(i.value(), result);
  }
};

enum class Update { write, add, atomic_add };

template <Update How, class T, class Operand>
struct Write {
  T* data;
  Operand operand;
  long long stride;

  WINGBEAT_DEVICE void at(SplitIndex i, auto result) const {
    T* target = data + i.value() * stride;
    const auto value = evaluate(operand, i, result);
    if constexpr (How == Update::write) {
      *target = convert<T>(value);
    } else if constexpr (How == Update::add) {
      const auto old = computable(*target);
      *target = convert<T>(old + convert<decltype(computable(*target))>(value));
    } else if constexpr (AnyComplex<T>) {
      using Part = decltype(part_of(*target, false));
      const auto parts = convert<kernel::Complex<Part>>(value);
      atomicAdd(reinterpret_cast<Part*>(target), parts.re);
      atomicAdd(reinterpret_cast<Part*>(target) + 1, parts.im);
    } else {
      atomicAdd(target, convert<T>(value));
    }
  }
};

template <class Value, class Operand>
struct AddToSlots {
  static constexpr bool by_slot = true;

  Value* sums;
  Operand operand;

  WINGBEAT_DEVICE void store(int slot, int i, auto result) const {
    sums[slot] += convert<Value>(evaluate(operand, i, result));
  }
};

template <class Node>
WINGBEAT_INLINE Expression<Node> lazy(Node node) {
  return {node};
}

}  // namespace detail

/// `data[i * stride]`, of any real or complex type.
template <class T>
WINGBEAT_INLINE auto read(const T* data, long long stride = 1) {
  return detail::lazy(detail::Read<T>{data, stride});
}

/// The transform's value at the index, in a store or a filter.
WINGBEAT_INLINE Expression<detail::TheResult> result() { return {}; }

template <class A, class B>
requires detail::Operands<A, B> WINGBEAT_INLINE auto operator+(A a, B b) {
  return detail::lazy(detail::Binary<'+', A, B>{a, b});
}
template <class A, class B>
requires detail::Operands<A, B> WINGBEAT_INLINE auto operator-(A a, B b) {
  return detail::lazy(detail::Binary<'-', A, B>{a, b});
}
template <class A, class B>
requires detail::Operands<A, B> WINGBEAT_INLINE auto operator*(A a, B b) {
  return detail::lazy(detail::Binary<'*', A, B>{a, b});
}
template <class A, class B>
requires detail::Operands<A, B> WINGBEAT_INLINE auto operator/(A a, B b) {
  return detail::lazy(detail::Binary<'/', A, B>{a, b});
}

/// `function(value)` at each index.
template <class Operand, class Function>
WINGBEAT_INLINE auto map(Operand operand, Function function) {
  return detail::lazy(detail::Mapped<Operand, Function>{operand, function});
}

template <class Node>
WINGBEAT_INLINE auto operator-(Expression<Node> operand) {
  return kernel::map(operand, detail::Negation{});
}

template <class Node>
WINGBEAT_INLINE auto conj(Expression<Node> operand) {
  return kernel::map(operand, detail::Conjugation{});
}

/// The squared magnitude.
template <class Operand>
WINGBEAT_INLINE auto power(Operand operand) {
  return kernel::map(operand, detail::Power{});
}

/// The value in another type. A complex value stays complex.
template <class To, class Operand>
WINGBEAT_INLINE auto cast(Operand operand) {
  return kernel::map(operand, detail::Cast<To>{});
}

/// Zero from index `count` on, where the operand is not evaluated.
template <class Operand>
WINGBEAT_INLINE auto zero_pad(Operand operand, int count) {
  return detail::lazy(detail::ZeroPadded<Operand>{operand, count});
}

/// A store that drops the indices from `count` on.
template <class Store>
WINGBEAT_INLINE auto truncate(Store store, int count) {
  return detail::lazy(detail::Truncated<Store>{store, count});
}

/// The store `data[k * stride] = value`.
template <class T, class Operand = Expression<detail::TheResult>>
WINGBEAT_INLINE auto write(T* data, Operand value = {}, long long stride = 1) {
  return detail::lazy(detail::Write<detail::Update::write, T, Operand>{data, value, stride});
}

/// The store `data[k * stride] += value`, where no other transform adds at the same time.
template <class T, class Operand = Expression<detail::TheResult>>
WINGBEAT_INLINE auto accumulate(T* data, Operand value = {}, long long stride = 1) {
  return detail::lazy(detail::Write<detail::Update::add, T, Operand>{data, value, stride});
}

/// The same with `atomicAdd`, where others do.
template <class T, class Operand = Expression<detail::TheResult>>
WINGBEAT_INLINE auto atomic_accumulate(T* data, Operand value = {}, long long stride = 1) {
  return detail::lazy(detail::Write<detail::Update::atomic_add, T, Operand>{data, value, stride});
}

/// A sum for each output of `Transform`, over many runs, that stays in registers.
template <class Transform, class Value = detail::Arithmetic<typename Transform::Real>>
class Sum {
 public:
  /// The store that adds `value` to the sums.
  template <class Operand = Expression<detail::TheResult>>
  WINGBEAT_DEVICE auto add(Operand value = {}) {
    return detail::AddToSlots<Value, Operand>{sums_, value};
  }

  /// Calls `store(k, sum)` for each of this thread's outputs.
  template <class Store>
  WINGBEAT_DEVICE void flush(Store&& store) const {
    WINGBEAT_UNROLL
    for (int slot = 0; slot < Transform::elements_per_thread; ++slot) {
      const int k = Transform::output_index(slot);
      if (k >= 0) store(k, sums_[slot]);
    }
  }

 private:
  Value sums_[Transform::elements_per_thread] = {};
};

}  // namespace wingbeat::kernel
