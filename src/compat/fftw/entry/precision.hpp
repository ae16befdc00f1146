#pragma once

// The files of this folder define FFTW's functions, and are compiled once for each precision.

#include <fftw3.h>

#include <wingbeat/types.hpp>

#ifdef WINGBEAT_FFTW_FLOAT
#define FFTW(name) fftwf_##name
#define FORTRAN_FFTW(name) sfftw_##name
#else
#define FFTW(name) fftw_##name
#define FORTRAN_FFTW(name) dfftw_##name
#endif

#define UNBRACKETED(...) __VA_ARGS__

namespace {

#ifdef WINGBEAT_FFTW_FLOAT
using Scalar = float;
constexpr auto precision = wingbeat::Precision::f32;
#else
using Scalar = double;
constexpr auto precision = wingbeat::Precision::f64;
#endif

using Complex = FFTW(complex);
using PlanPointer = FFTW(plan);
using R2rKind = FFTW(r2r_kind);

}  // namespace
