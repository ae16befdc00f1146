// ducc, whose only package is the Python module ducc0. So this client embeds Python, and an
// execution is one call of the module's compiled function, with arguments that were made before.

#include <Python.h>

#include <cstdlib>

#include "bench/worker/client.hpp"

namespace wingbeat::bench {
namespace {

constexpr const char* glue = R"(
import functools, sys
sys.path.append(folder)
import ducc0, numpy

def describe():
    bits = 32 * max(ducc0.misc.native_vector_lengths())
    return f"{ducc0.__version__}\n{ducc0.__file__}\n{bits}-bit vectors"

def plan(name, forward, length, loops, threads, overwrite, source, target):
    a, out = (numpy.ndarray(shape, type, memory, 0, strides)
              for memory, type, shape, strides in (source, target))
    axes = tuple(range(loops, a.ndim))
    if name == "c2r":
        return functools.partial(ducc0.fft.c2r, a, axes, length, False, 0, out, threads, bool(overwrite))
    return functools.partial(getattr(ducc0.fft, name), a, axes, bool(forward), 0, out, threads)
)";

struct Release {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

std::string text_of(PyObject* object) {
  const Object text(PyObject_Str(object));
  const char* characters = text ? PyUnicode_AsUTF8(text.get()) : nullptr;
  return characters != nullptr ? characters : "an error in Python";
}

/// Owns a new reference, or throws Python's error where there is none.
Object own(PyObject* object) {
  if (object != nullptr) return Object(object);
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  const Object held_type(type);
  const Object held_value(value);
  const Object held_traceback(traceback);
  throw std::runtime_error(text_of(value));
}

/// The memory, type, shape and strides of one side, with the loops as its first axes.
Object view(void* data, const Array& array, const std::vector<Dimension>& dimensions,
            Index Dimension::*stride) {
  const auto rank = std::ssize(dimensions);
  const Object shape = own(PyTuple_New(rank));
  const Object strides = own(PyTuple_New(rank));
  const auto bytes = static_cast<Index>(array.element_bytes());
  for (Index i = 0; i < rank; ++i) {
    const Index length = i + 1 == rank ? array.columns() : dimensions[i].length;
    PyTuple_SetItem(shape.get(), i, own(PyLong_FromLongLong(length)).release());
    PyTuple_SetItem(strides.get(), i,
                    own(PyLong_FromLongLong(dimensions[i].*stride * bytes)).release());
  }
  const Object memory = own(PyMemoryView_FromMemory(
      static_cast<char*>(data), static_cast<Py_ssize_t>(array.bytes()), PyBUF_WRITE));
  const std::string type = (array.scalars_per_element() == 1 ? "f" : "c") + std::to_string(bytes);
  return own(Py_BuildValue("OsOO", memory.get(), type.c_str(), shape.get(), strides.get()));
}

class DuccPlan final : public ClientPlan {
 public:
  explicit DuccPlan(Object call) : call_(std::move(call)) {}
  void execute() override { own(PyObject_CallNoArgs(call_.get())); }

 private:
  Object call_;
};

class DuccClient final : public Client {
 public:
  explicit DuccClient(const Fields& options)
      : threads_(static_cast<int>(options.integer("threads", 1))) {
    // Level 3 of x86-64 ends at AVX2. NumPy's BLAS would start threads that have no work.
    if (options.has("isa")) setenv("DUCC0_MAX_PSABI_LEVEL", "3", 1);
    setenv("DUCC0_NUM_THREADS", std::to_string(threads_).c_str(), 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);

    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    PyStatus status = PyConfig_SetBytesString(&config, &config.executable, DUCC_PYTHON);
    if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status) != 0) throw std::runtime_error("cannot start " DUCC_PYTHON);

    module_ = PyImport_AddModule("__main__");
    PyModule_AddStringConstant(module_, "folder", DUCC_FOLDER);
    PyObject* names = PyModule_GetDict(module_);
    own(PyRun_String(glue, Py_file_input, names, names));
  }

  bool knows_layouts() const override { return true; }

  Fields describe() const override {
    const auto lines =
        split(text_of(own(PyObject_CallMethod(module_, "describe", nullptr)).get()), "\n");
    return Fields()
        .set("library", "Ducc")
        .set("version", lines.at(0))
        .set("file", lines.at(1))
        .set("instruction_set", lines.back())
        .set("threads", std::to_string(threads_));
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    if (transform.in_place && !transform.sides_coincide()) {
      throw Unsupported("in place, ducc needs the same layout on both sides");
    }
    auto dimensions = transform.loops();
    const auto loops = static_cast<int>(dimensions.size());
    for (const Dimension& axis : transform.axes()) dimensions.push_back(axis);
    const char* name = transform.halfcomplex         ? "r2r_fftw"
                       : transform.kind == Kind::c2c ? "c2c"
                       : transform.kind == Kind::r2c ? "r2c"
                                                     : "c2r";
    const Object source = view(input, transform.input(), dimensions, &Dimension::input_stride);
    const Object target = view(output, transform.output(), dimensions, &Dimension::output_stride);
    return std::make_unique<DuccPlan>(own(PyObject_CallMethod(
        module_, "plan", "siliiiOO", name, transform.inverse ? 0 : 1, transform.shape.back(), loops,
        threads_, transform.may_overwrite_input || transform.in_place ? 1 : 0, source.get(),
        target.get())));
  }

 private:
  int threads_;
  PyObject* module_ = nullptr;
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<DuccClient>(options);
}

}  // namespace wingbeat::bench
