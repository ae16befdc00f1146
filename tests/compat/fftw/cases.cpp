#include "compat/fftw/cases.hpp"

#include <dlfcn.h>
#include <fftw3.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <numeric>
#include <stdexcept>

#include "support/random.hpp"

namespace wingbeat::test {
namespace {

using Ints = std::vector<int>;

int between(Random& random, int low, int high) {
  return static_cast<int>(random.between(low, high));
}

bool halves(const PlannerCall& call) { return call.kind == Kind::r2c || call.kind == Kind::c2r; }

/// The lengths of a side's axes, and then of its loops.
Ints lengths_of(const PlannerCall& call, const CallSide& side) {
  Ints lengths = call.axes;
  if (halves(call) && side.complex && !lengths.empty()) lengths.back() = lengths.back() / 2 + 1;
  lengths.insert(lengths.end(), call.loops.begin(), call.loops.end());
  return lengths;
}

/// Row-major, as the basic and advanced interfaces have it.
void embed(const PlannerCall& call, CallSide& side, Random random) {
  const bool advanced = call.interface == Interface::advanced;
  // In place, the two sides must agree, and a real side has two numbers for each complex one.
  const bool padded = call.shared && halves(call);
  const int width = padded && !side.complex ? 2 : 1;
  Ints room = lengths_of(call, padded ? CallSide{.complex = true} : side);
  room.resize(call.axes.size());
  const bool embedded = advanced && (random.one_in(2) || call.fortran);  // Fortran has no NULL.
  if (embedded) {
    for (int& length : room) length += between(random, 0, 2);
  }
  if (!room.empty()) room.back() *= width;
  if (embedded) side.nembed = room;

  const bool strided = advanced && !padded;
  const bool interleaved = strided && random.one_in(3);
  if (strided && random.one_in(2)) side.stride = random.one_in(3) ? -1 : between(random, 2, 3);
  if (interleaved) side.stride *= std::max(call.loops.front(), 1);
  int stride = side.stride;
  side.strides.resize(room.size());
  for (std::size_t axis = room.size(); axis-- > 0; stride *= room[axis]) {
    side.strides[axis] = stride;
  }
  if (!advanced) return;
  side.distance = interleaved ? 1 : std::abs(stride) + width * between(random, 0, 2);
  if (room.empty() && padded) side.distance = 2 * width;
  if (!interleaved && random.one_in(4)) side.distance = -side.distance;
  side.strides.push_back(side.distance);
}

/// Any order of the dimensions, with gaps and either direction, and any way to split.
void scatter(const PlannerCall& call, CallSide& side, Random random) {
  const Ints lengths = lengths_of(call, side);
  Ints order(lengths.size());
  std::iota(order.rbegin(), order.rend(), 0);
  for (int i = static_cast<int>(order.size()); i > 1; --i) {
    std::swap(order.begin()[i - 1], order.begin()[between(random, 0, i - 1)]);
  }
  // Parts that are neighbours, in either order and at even or odd strides; or else far apart.
  const bool neighbours = call.split && side.complex && !random.one_in(3);
  int stride = neighbours ? (random.one_in(4) ? 3 : 2) : 1;
  side.strides.resize(lengths.size());
  for (const int i : order) {
    side.strides.begin()[i] = random.one_in(5) ? -stride : stride;
    stride *= std::max(lengths.begin()[i], 1) + (random.one_in(4) ? 1 : 0);
  }
  if (call.split) side.imaginary = (neighbours ? 1 : 2 * stride) * (random.one_in(2) ? 1 : -1);
}

void list_places(const PlannerCall& call, CallSide& side) {
  side.places = {side.real};
  if (side.complex) side.places.push_back(side.imaginary);
  const Ints lengths = lengths_of(call, side);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const Extent stride = side.strides[i] * (side.complex && !call.split ? 2 : 1);
    std::vector<Extent> more;
    for (int index = 0; index < lengths[i]; ++index) {
      for (const Extent place : side.places) more.push_back(place + index * stride);
    }
    side.places = std::move(more);
  }
}

void choose_sizes(PlannerCall& call, Random& random) {
  const int rank = between(random, call.interface == Interface::fixed_rank ? 1 : 0,
                           call.interface == Interface::fixed_rank ? 3 : 4);
  for (int axis = 0; axis < rank; ++axis) {
    const int longest = std::array{400, 24, 9, 5}.begin()[rank - 1];
    call.axes.push_back(between(random, 1, random.one_in(3) ? 4 : longest));
    call.r2r_kinds.push_back(between(random, FFTW_R2HC, FFTW_RODFT11));
    if (call.r2r_kinds.back() == FFTW_REDFT00) call.axes.back() += 1;
  }
  const int loops = call.interface < Interface::advanced    ? 0
                    : call.interface == Interface::advanced ? 1
                                                            : between(random, 0, 3);
  for (int loop = 0; loop < loops; ++loop) {
    call.loops.push_back(random.one_in(30) ? 0 : between(random, 1, loops > 1 ? 3 : 9));
  }
}

void lay_out_for_guru(PlannerCall& call, Random& random) {
  const Random first(random.bits());
  scatter(call, call.input, first);
  scatter(call, call.output, random.one_in(2) ? first : Random(random.bits()));
  if (call.kind != Kind::c2r && !call.input.strides.empty() && random.one_in(10)) {
    call.input.strides.back() = 0;
  }
  if (!call.shared || !random.one_in(5)) return;
  // Beyond the manual: the sides' parts cross, or the sides overlap out of step.
  if (call.split && call.output.complex && random.one_in(2)) {
    std::swap(call.output.real, call.output.imaginary);
  } else {
    call.output.real += 2;
    call.output.imaginary += 2;
  }
}

/// The arguments of one call. On the supported machines every integer and pointer takes one word,
/// and a function ignores words that it does not expect.
class Arguments {
 public:
  Arguments(const Library& library, const PlannerCall& call) : library_(library), call_(call) {}

  void add(const void* pointer) { words_.at(count_++) = reinterpret_cast<std::intptr_t>(pointer); }
  void add(int value) {
    if (call_.fortran) return add(Ints{value});
    words_.at(count_++) = value;
  }
  void add(const Ints& values) { add(kept_.emplace_back(values).data()); }
  void add_plan(void* const& plan) { add(call_.fortran ? &plan : plan); }

  /// Fortran lists the axes fastest first.
  void add_axes(Ints values, bool one_by_one) {
    if (call_.fortran) std::ranges::reverse(values);
    if (!one_by_one) return add(values);
    for (const int value : values) add(value);
  }

  void add_array(const CallSide& side, void* origin) {
    add(static_cast<char*>(origin) + side.real * library_.real_bytes);
    if (call_.split && side.complex) {
      add(static_cast<char*>(origin) + side.imaginary * library_.real_bytes);
    }
  }

  void add_dims(const Ints& lengths, std::size_t first) {
    add(static_cast<int>(lengths.size()));
    std::array<Ints, 3> columns;
    Ints narrow;
    auto& wide = kept_wide_.emplace_back();
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const std::array dim{lengths[i], call_.input.strides[first + i],
                           call_.output.strides[first + i]};
      for (std::size_t field = 0; field < 3; ++field) columns[field].push_back(dim[field]);
      narrow.insert(narrow.end(), dim.begin(), dim.end());
      wide.push_back({dim[0], dim[1], dim[2]});
    }
    if (call_.interface == Interface::guru64) return add(wide.data());
    if (!call_.fortran) return add(narrow);
    for (const Ints& column : columns) add(column);
  }

  void* call(const std::string& function) const {
    const std::string name =
        call_.fortran ? library_.fortran_prefix + function + "_" : library_.prefix + function;
    void* symbol = dlsym(RTLD_DEFAULT, name.c_str());
    if (symbol == nullptr) throw std::runtime_error("there is no " + name);
    return std::apply(
        [&](auto... word) {
          return reinterpret_cast<void* (*)(decltype(word)...)>(symbol)(word...);
        },
        words_);
  }

 private:
  const Library& library_;
  const PlannerCall& call_;
  std::array<std::intptr_t, 16> words_{};
  std::size_t count_ = 0;
  std::list<Ints> kept_;
  std::list<std::vector<fftw_iodim64>> kept_wide_;
};

std::string transform_name(const PlannerCall& call) {
  const char* name =
      std::array{"dft", "dft_r2c", "dft_c2r", "r2r"}[static_cast<unsigned>(call.kind)];
  return (call.split ? "split_" : "") + std::string(name);
}

}  // namespace

std::string PlannerCall::planner() const {
  const char* family =
      std::array{"", "", "many_", "guru_", "guru64_"}[static_cast<unsigned>(interface)];
  const std::string rank = "_" + std::to_string(axes.size()) + "d";
  return "plan_" + (family + transform_name(*this)) +
         (interface == Interface::fixed_rank ? rank : "");
}

PlannerCall random_call(std::uint64_t seed) {
  Random random(seed);
  PlannerCall call;
  call.kind = static_cast<Kind>(between(random, 0, 3));
  call.interface =
      static_cast<Interface>(random.one_in(2) ? between(random, 0, 2) : between(random, 3, 4));
  const bool guru = call.interface >= Interface::guru;
  call.fortran = call.interface != Interface::guru64 && random.one_in(3);
  call.split = guru && call.kind != Kind::r2r && random.one_in(2);
  call.shared = random.one_in(2);
  call.sign = random.one_in(2) ? FFTW_FORWARD : FFTW_BACKWARD;
  call.flags =
      (random.one_in(2) ? FFTW_ESTIMATE : FFTW_MEASURE) |
      std::array{0U, FFTW_PRESERVE_INPUT, FFTW_DESTROY_INPUT, FFTW_UNALIGNED}[random.bits() % 4];
  call.input.complex = call.kind == Kind::c2c || call.kind == Kind::c2r;
  call.output.complex = call.kind == Kind::c2c || call.kind == Kind::r2c;
  choose_sizes(call, random);
  if (guru) {
    lay_out_for_guru(call, random);
  } else {
    const Random first(random.bits());
    embed(call, call.input, first);
    embed(call, call.output, call.shared ? first : Random(random.bits()));
  }
  list_places(call, call.input);
  list_places(call, call.output);
  return call;
}

PlannerCall tamed(PlannerCall call) {
  call.shared = call.shared && halves(call) && call.interface < Interface::guru;
  call.flags = FFTW_ESTIMATE | (call.kind == Kind::c2r ? 0 : FFTW_PRESERVE_INPUT);
  for (CallSide* side : {&call.input, &call.output}) {
    for (int& stride : side->strides) stride = std::abs(stride);
    side->stride = std::abs(side->stride);
    side->distance = std::abs(side->distance);
    list_places(call, *side);
  }
  return call;
}

void* Library::plan(const PlannerCall& call, void* input_origin, void* output_origin) const {
  Arguments arguments(*this, call);
  const bool fixed = call.interface == Interface::fixed_rank;
  const bool advanced = call.interface == Interface::advanced;
  void* result = nullptr;
  if (call.fortran) arguments.add(&result);
  if (call.interface >= Interface::guru) {
    arguments.add_dims(call.axes, 0);
    arguments.add_dims(call.loops, call.axes.size());
  } else {
    if (!fixed) arguments.add(static_cast<int>(call.axes.size()));
    arguments.add_axes(call.axes, fixed);
    if (advanced) arguments.add(call.loops.front());
  }
  for (const CallSide* side : {&call.input, &call.output}) {
    arguments.add_array(*side, side == &call.input ? input_origin : output_origin);
    if (!advanced) continue;
    arguments.add_axes(side->nembed, false);
    arguments.add(side->stride);
    arguments.add(side->distance);
  }
  if (call.kind == Kind::c2c && !call.split) arguments.add(call.sign);
  if (call.kind == Kind::r2r) arguments.add_axes(call.r2r_kinds, fixed);
  arguments.add(static_cast<int>(call.flags));
  void* returned = arguments.call(call.planner());
  return call.fortran ? result : returned;
}

void Library::execute(const PlannerCall& call, void* plan) const {
  Arguments arguments(*this, call);
  arguments.add_plan(plan);
  arguments.call("execute");
}

void Library::execute_on(const PlannerCall& call, void* plan, void* input_origin,
                         void* output_origin) const {
  Arguments arguments(*this, call);
  arguments.add_plan(plan);
  arguments.add_array(call.input, input_origin);
  arguments.add_array(call.output, output_origin);
  arguments.call("execute_" + transform_name(call));
}

void Library::destroy(const PlannerCall& call, void* plan) const {
  Arguments arguments(*this, call);
  arguments.add_plan(plan);
  arguments.call("destroy_plan");
}

}  // namespace wingbeat::test
