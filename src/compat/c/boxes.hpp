#pragma once

#include <wingbeat/wingbeat.h>
#include <wingbeat/mpi/box.hpp>

namespace wingbeat::c {

mpi::Box box_of(const wingbeat_mpi_box& box);

}  // namespace wingbeat::c
