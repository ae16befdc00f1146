#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "gpu/opencl/driver/buffer_pool.hpp"
#include "gpu/opencl/driver/device_context.hpp"
#include "gpu/opencl/driver/devices.hpp"
#include "gpu/opencl/opencl.hpp"

namespace wingbeat::gpu::opencl {
namespace {

/// Some compilers print their warnings.
constexpr const char* build_options = "-cl-std=CL1.2 -w";

/// A kernel keeps its arguments from when they are set until it is queued.
struct LockedKernel {
  Held<abi::Kernel> kernel;
  std::mutex mutex;
};

/// Where an address lies. Null is no buffer.
struct Location {
  explicit Location(const void* address) {
    if (address == nullptr) return;
    buffer = buffer_at(address);
    if (!buffer) throw InvalidArgument("an OpenCL buffer has been freed while a plan was using it");
    memory = buffer->memory.get();
    offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - buffer->address);
  }

  BufferPool::Buffer buffer;
  abi::Memory memory = nullptr;
  std::size_t offset = 0;
};

void build(abi::Program program, abi::Device device) {
  const abi::Status status =
      cl().clBuildProgram(program, 1, &device, build_options, nullptr, nullptr);
  if (status == abi::success) return;
  throw DeviceError(
      core::concat("OpenCL could not build a kernel: error ", status, " of CL/cl.h\n",
                   info<std::string>(cl().clGetProgramBuildInfo, program, device, abi::build_log)));
}

/// A program has a place for each device of its context, and was built for one.
std::string binary_of(abi::Program program) {
  const char* action = "hand over a compiled kernel";
  std::vector<std::size_t> sizes(
      info<abi::Word>(cl().clGetProgramInfo, program, abi::program_device_count));
  check(cl().clGetProgramInfo(program, abi::binary_sizes, sizes.size() * sizeof(std::size_t),
                              sizes.data(), nullptr),
        action);
  const auto built = std::ranges::max_element(sizes);
  std::string image(*built, '\0');
  std::vector<char*> places(sizes.size());
  places.begin()[built - sizes.begin()] = image.data();
  check(cl().clGetProgramInfo(program, abi::binaries, places.size() * sizeof(char*), places.data(),
                              nullptr),
        action);
  return image;
}

class OpenClBackend final : public Backend {
 public:
  int device_count() override { return static_cast<int>(primaries_.size()); }
  Limits limits(int device) override { return limits_of(device); }

  ContextObject* current_context(int device) override {
    const DeviceContext* context = DeviceContext::current();
    return context != nullptr && context->index() == device ? context->handle() : nullptr;
  }
  ContextObject* retain_primary_context(int device) override {
    return (primaries_[static_cast<std::size_t>(device)] = DeviceContext::for_device(device))
        ->handle();
  }
  std::optional<std::uint64_t> context_id(ContextObject* handle) noexcept override {
    if (handle == nullptr && DeviceContext::current() != nullptr) return here().id();
    const auto context = handle == nullptr ? nullptr : DeviceContext::find(handle);
    return context ? std::optional(context->id()) : std::nullopt;
  }
  void push_context(ContextObject* handle) override {
    auto context = DeviceContext::find(handle);
    if (!context) throw DeviceError("the OpenCL context has been destroyed");
    DeviceContext::push(std::move(context));
  }
  void pop_context() noexcept override { DeviceContext::pop(); }

  const OwnKernels* own_kernels() const override { return &kernel_set; }

  // The driver and its version are in the device's `target`, and its name in the text.
  std::string compiler_identity() override { return core::concat("OpenCL ", build_options); }
  std::string compile(const std::string& text, int device,
                      const std::atomic<bool>& /*stop*/) override {
    const auto context = DeviceContext::any_on(device);
    const char* source = text.c_str();
    const auto program =
        create("read a kernel", cl().clReleaseProgram, cl().clCreateProgramWithSource,
               context->context(), 1U, &source, nullptr);
    build(program.get(), context->device());
    return binary_of(program.get());
  }

  LoadedKernel load(const std::string& image, int /*shared_bytes*/,
                    const Limits& /*limits*/) override {
    abi::Device device = here().device();
    const std::size_t size = image.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
    const auto program =
        create("load a kernel", cl().clReleaseProgram, cl().clCreateProgramWithBinary,
               here().context(), 1U, &device, &size, &bytes, nullptr);
    build(program.get(), device);
    const auto made = std::make_shared<LockedKernel>();
    made->kernel =
        create("find a kernel", cl().clReleaseKernel, cl().clCreateKernel, program.get(), "trip");
    return {here().keep(made.get(), made)};
  }

  /// Every kernel takes `TripArguments`, as kernels/common.cl has them.
  void launch(void* function, const Launch& launch, const void* arguments, std::size_t /*bytes*/,
              Stream stream) override {
    const char* action = "launch a kernel";
    const auto& call = *static_cast<const TripArguments*>(arguments);
    const std::array arrays{Location(call.input[0]),  Location(call.input[1]),
                            Location(call.output[0]), Location(call.output[1]),
                            Location(call.twiddles),  Location(call.filter),
                            Location(call.sequence)};
    std::array<std::int64_t, arrays.size() + 1> numbers{};
    numbers.back() = call.lines;
    const auto threads = static_cast<std::size_t>(launch.threads);
    const std::size_t all_threads = static_cast<std::size_t>(launch.blocks) * threads;
    abi::Queue queue = here().queue_of(stream);

    auto& [kernel, mutex] = *static_cast<LockedKernel*>(function);
    const std::scoped_lock lock(mutex);
    for (abi::Word i = 0; i < arrays.size(); ++i) {
      numbers[i] = static_cast<std::int64_t>(arrays[i].offset);
      check(cl().clSetKernelArg(kernel.get(), i, sizeof(void*), &arrays[i].memory), action);
    }
    check(cl().clSetKernelArg(kernel.get(), arrays.size(), sizeof numbers, numbers.data()), action);
    check(cl().clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &all_threads, &threads, 0,
                                      nullptr, nullptr),
          action);
  }

  Resource allocate(std::size_t bytes) override {
    const BufferPool::Buffer buffer = new_buffer(bytes);
    return buffer ? here().keep(buffer->address, buffer) : Resource{};
  }
  /// The most that one buffer could have. OpenCL does not tell what others have taken.
  std::size_t free_bytes() override {
    const auto bytes = [](abi::Word which) {
      return info<abi::Bits>(cl().clGetDeviceInfo, here().device(), which);
    };
    const abi::Bits all = bytes(abi::global_bytes);
    const abi::Bits taken = addressed_bytes(here().context());
    return std::min(all - std::min(all, taken), bytes(abi::largest_buffer));
  }
  Residence residence(const void* address) override {
    const auto buffer = buffer_at(address);
    if (!buffer) return {};
    if (buffer->context == here().context()) return {Residence::Kind::device, here().index()};
    throw InvalidArgument(
        "a buffer is of another OpenCL context than the plan; make the plan with "
        "opencl::Queue::plan");
  }
  /// It waits, since OpenCL would otherwise go on using the host's memory.
  void copy(const Copy& copy, Stream stream) override {
    abi::Queue queue = here().queue_of(stream);
    for (std::size_t row = 0; row < copy.rows; ++row) {
      void* target = static_cast<std::byte*>(copy.target) + row * copy.target_pitch;
      const void* source = static_cast<const std::byte*>(copy.source) + row * copy.source_pitch;
      const Location at(copy.to_device ? target : source);
      if (copy.to_device) {
        check(cl().clEnqueueWriteBuffer(queue, at.memory, abi::blocking, at.offset, copy.row_bytes,
                                        source, 0, nullptr, nullptr),
              "copy to the device");
      } else {
        check(cl().clEnqueueReadBuffer(queue, at.memory, abi::blocking, at.offset, copy.row_bytes,
                                       target, 0, nullptr, nullptr),
              "copy to the host");
      }
    }
  }
  void zero(void* target, std::size_t bytes, Stream stream) override {
    const Location at(target);
    const char pattern = 0;
    check(cl().clEnqueueFillBuffer(here().queue_of(stream), at.memory, &pattern, 1, at.offset,
                                   bytes, 0, nullptr, nullptr),
          "clear memory");
  }

  Resource create_stream() override {
    const auto queue =
        create("create a queue", cl().clReleaseCommandQueue, cl().clCreateCommandQueue,
               here().context(), here().device(), abi::Bits{abi::profiling});
    return here().keep(queue.get(), queue);
  }
  void synchronize(Stream stream) override {
    check(cl().clFinish(here().queue_of(stream)), "finish a queue's work");
  }
  Resource record(Stream stream) override {
    abi::Event event = nullptr;
    check(cl().clEnqueueMarkerWithWaitList(here().queue_of(stream), 0, nullptr, &event),
          "record an event");
    return here().keep(event, Held<abi::Event>(event, cl().clReleaseEvent));
  }
  double seconds_between(void* start, void* stop) override {
    const std::array events{static_cast<abi::Event>(start), static_cast<abi::Event>(stop)};
    check(cl().clWaitForEvents(events.size(), events.data()), "wait for an event");
    const auto end = [](abi::Event event) {
      return info<abi::Bits>(cl().clGetEventProfilingInfo, event, abi::command_end);
    };
    return start == stop ? 0 : 1e-9 * static_cast<double>(end(events[1]) - end(events[0]));
  }

  // A pool may outlive its context, which then only empties it.
  Resource create_pool(int /*device*/) override {
    const auto pool = std::make_shared<BufferPool>();
    const std::shared_ptr<const void> emptier(nullptr, [pool](const void*) { pool->limit(0); });
    return {pool.get(), [pool, kept = here().keep(pool.get(), emptier)] { kept.release(); }};
  }
  void limit_pool(void* pool, std::size_t bytes) override {
    static_cast<BufferPool*>(pool)->limit(bytes);
  }
  Resource borrow(void* handle, std::size_t bytes, Stream stream) override {
    auto* pool = static_cast<BufferPool*>(handle);
    const Held<abi::Queue> queue = hold(here().queue_of(stream));
    BufferPool::Buffer buffer = pool->take(bytes, queue.get());
    if (!buffer) buffer = new_buffer(bytes);
    if (!buffer) return {};
    return {buffer->address, [=] { pool->put(buffer, queue); }};
  }

 private:
  static DeviceContext& here() { return *DeviceContext::current(); }

  /// Null where there is no room.
  static BufferPool::Buffer new_buffer(std::size_t bytes) {
    abi::Status status = abi::success;
    abi::Memory memory =
        cl().clCreateBuffer(here().context(), abi::read_write, bytes, nullptr, &status);
    if (status == abi::allocation_failure || status == abi::invalid_buffer_size) return nullptr;
    check(status, "allocate memory");
    return give_addresses({memory, cl().clReleaseMemObject});
  }

  /// One for each device. No driver is started in a forked child that could not use it.
  std::vector<std::shared_ptr<DeviceContext>> primaries_{
      is_inherited() ? 0 : platform_devices().size()};
};

}  // namespace

std::unique_ptr<Backend> open_backend() { return std::make_unique<OpenClBackend>(); }

}  // namespace wingbeat::gpu::opencl
