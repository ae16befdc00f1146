// Makes each element of one array from those of another: it pads, crops, centres, weighs or
// converts, or along one axis sums two weighted numbers for each part.

// The values of `StoredType`.
enum { stored_native, stored_f16, stored_bf16 };

INLINE real read_number(global const char* data, long at) {
  if (INPUT_STORED == stored_f16) return vload_half(0, (global const half*)data + at);
  if (INPUT_STORED == stored_bf16) return as_float((uint)((global const ushort*)data)[at] << 16);
  return ((global const real*)data)[at];
}

INLINE void write_number(global char* data, long at, real value) {
  if (OUTPUT_STORED == stored_f16) {
    vstore_half_rte((float)value, 0, (global half*)data + at);
  } else if (OUTPUT_STORED == stored_bf16) {
    const uint bits = as_uint((float)value);
    ((global ushort*)data)[at] = value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  } else {
    ((global real*)data)[at] = value;
  }
}

INLINE real read_part(global const char* first, global const char* second, long at, uint part) {
  if (INPUT_FORMAT == format_interleaved) return read_number(first, 2 * at + part);
  if (INPUT_FORMAT == format_real && part == 1) return 0;
  return read_number(part == 0 ? first : second, at);
}

// An index below `low_end` moves by the first shift, and one from `high_start` on by the second.
// Those between have no source. So many after the first are halved, or doubled.
#define DIMENSION(size, input_stride, output_stride, low_end, high_start, low, high, halved, doubled, \
                  is_summed)                                                                          \
  index = (long)(rest % size);                                                                        \
  rest /= size;                                                                                       \
  has_source = has_source && (index < low_end || index >= high_start);                                \
  source += is_summed ? 0 : (index + (index < low_end ? low : high)) * input_stride;                  \
  target += index * output_stride;                                                                    \
  if (index > 0 && index <= halved + doubled) weight = halved > 0 ? 0.5f : 2;                         \
  row += is_summed ? index : 0;

KERNEL {
  ulong rest = (ulong)get_group_id(0) * THREADS + get_local_id(0);
  if (rest >= (ulong)numbers.s7) return;
  long index, source = 0, target = 0, row = 0;
  bool has_source = true;
  real weight = 1;
  DIMENSIONS

  input += numbers.s0;
  input_imaginary += numbers.s1;
  const uint parts = OUTPUT_FORMAT == format_real ? 1 : 2;
  for (uint part = 0; part < parts; ++part) {
    real value = 0;
    if (SUMS) {
      // A term is twice its index on the axis, plus its part.
      const uint2 terms = ((global const uint2*)(sequence + numbers.s6))[row * parts + part];
      const pair weights = ((global const pair*)(twiddles + numbers.s4))[row * parts + part];
#define TERM(t) read_part(input, input_imaginary, source + t / 2 * SUMMED_STRIDE, t % 2)
      if (weights.x != 0) value = weights.x * TERM(terms.x);
      if (weights.y != 0) value = fma(weights.y, TERM(terms.y), value);
    } else if (has_source) {
      value = weight * read_part(input, input_imaginary, source, part);
    }
    if (OUTPUT_FORMAT == format_interleaved) {
      write_number(output + numbers.s2, 2 * target + part, value);
    } else {
      write_number(part == 0 ? output + numbers.s2 : output_imaginary + numbers.s3, target, value);
    }
  }
}
