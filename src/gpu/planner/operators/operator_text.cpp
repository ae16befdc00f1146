#include "gpu/planner/operators/operator_text.hpp"

#include "gpu/planner/trip_problem.hpp"

namespace wingbeat::gpu {
namespace {

using core::concat;

std::string shape_text(const BandShape& s) {
  return concat(
      "BandShape{",
      listed(s.size, s.low, s.high, s.low_start, s.high_start, s.paired, s.stride, s.inner, s.wide),
      "}");
}

std::string shape_text(const BlockShape& s) {
  return concat("BlockShape{",
                listed(s.length, s.inner, s.blocks, s.step, s.origin, s.extent, s.period,
                       s.negacyclic, s.right_angle, s.conjugated, s.repeats, s.array_items,
                       s.repeat_step, s.filter_step, s.halved, s.wide),
                "}");
}

std::string shape_text(const R2rShape& s) {
  return concat("R2rShape{",
                listed(s.type, s.sine, s.hartley, s.to_real, s.orthogonalized, s.table_start,
                       s.length, s.stride, s.elements, s.inner, s.wide),
                "}");
}

std::string shape_text(const DctTileShape& s) {
  return concat("DctTileShape{{", listed(s.lengths[0], s.lengths[1], s.lengths[2]), "}, {",
                listed(s.strides[0], s.strides[1], s.strides[2]), "}, ",
                listed(s.spectrum, s.table_start, s.wide), "}");
}

}  // namespace

std::string shape_text(const SegmentShape& s) {
  return concat(
      "SegmentShape{",
      listed(s.segment, s.hop, s.lead, s.stride, s.complex, s.detrend, s.boundary, s.type), "}");
}

std::string shape_text(const BinShape& s) {
  return concat("BinShape{", listed(s.fft_length, s.computed, s.bins, s.one_sided, s.products),
                "}");
}

std::string shape_text(const RowShape& s) {
  return concat("RowShape{",
                listed(shape_text(s.samples), shape_text(s.bins), s.length, s.distance, s.segments,
                       s.power, s.wide),
                "}");
}

OperatorText array_operator(Precision precision, core::Storage storage, StoredType stored,
                            const std::string& step) {
  OperatorText op{
      concat("Array<", real_name(precision), ", Format(", static_cast<int>(format_of(storage)),
             "), Stored(", static_cast<int>(stored), "), ", step.empty() ? "Unchanged" : step, ">"),
      include_line("operators/array.hpp"),
      {},
      stored != StoredType::native};
  if (step.empty())
    op.general = {.format = format_of(storage), .stored = static_cast<Stored>(stored)};
  return op;
}

OperatorText operator_over(const OperatorText& array, GeneralOperator op, std::string description) {
  using Kind = GeneralOperator::Kind;
  const auto text = [&](const char* name, const char* header, const auto& shape) {
    std::string type = concat(name, "<", array.type, ", ", shape_text(shape));
    for (int i = 0; i < op.loop_count; ++i)
      type += concat(", ", listed(op.loop_sizes[i], op.loop_strides[i]));
    return OperatorText{type + ">", include_line(header) + array.preamble, std::move(description)};
  };
  OperatorText made = op.kind == Kind::band     ? text("Banded", "operators/band.hpp", op.band)
                      : op.kind == Kind::blocks ? text("Blocks", "operators/blocks.hpp", op.block)
                      : op.kind == Kind::r2r    ? text("R2r", "operators/r2r.hpp", op.r2r)
                      : op.kind == Kind::dct_tile
                          ? text("DctTile", "operators/dct_tile.hpp", op.dct_tile)
                          : text(op.kind == Kind::segment_load ? "SegmentLoad" : "SpectrumStore",
                                 "operators/segments.hpp", op.row);
  if (!array.general) return made;
  op.format = array.general->format;
  op.stored = array.general->stored;
  made.general = op;
  return made;
}

core::Geometry dense_geometry(Kind kind, int sign, Precision precision, Extent outer, Extent length,
                              Extent inner, Extent pitch) {
  using core::Storage;
  if (pitch == 0) pitch = kind == Kind::c2c ? length : core::half_spectrum(length);
  core::Geometry geometry{.kind = kind,
                          .precision = precision,
                          .sign = sign,
                          .axes = {},
                          .loops = {},
                          .input = kind == Kind::r2c ? Storage::real : Storage::interleaved,
                          .output = kind == Kind::c2r ? Storage::real : Storage::interleaved};
  if (length > 1 || kind != Kind::c2c) geometry.axes.push_back({length, inner, inner});
  if (outer > 1) {
    geometry.loops.push_back(
        {outer, (sign < 0 ? length : pitch) * inner, (sign < 0 ? pitch : length) * inner});
  }
  if (inner > 1) geometry.loops.push_back({inner, 1, 1});
  return geometry;
}

}  // namespace wingbeat::gpu
